"""A board's rows, with every cell worked out here: a template is slow to do it fifty times."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from ratings.engine.tiers import shown
from ratings.pages.wording import finish_mark, finish_text, player_address
from ratings.public.leaderboard import Row
from ratings.templatetags.figures import badge


class RankedRow(NamedTuple):
    rank: str
    movement: str
    url: str
    name: str
    inactive: bool
    tier: str
    rating: str
    deviation: str
    matches: str
    form: str


def ranked_rows(rows: Sequence[Row], *, with_movement: bool) -> list[RankedRow]:
    # Remembered for one page only, since they are in its language.
    square, tier_badge, arrow = cache(_square), cache(badge), cache(_arrow)
    return [
        RankedRow(
            rank=str(standing.rank),
            movement=arrow(row.movement) if with_movement else "",
            url=player_address(row.player.slug),
            name=row.player.name,
            inactive=not standing.active,
            tier=tier_badge(standing.tier),
            rating=str(shown(standing.rating)),
            deviation=f"±{shown(standing.deviation)}" if standing.deviation else "",
            matches=str(standing.matches),
            form=SafeString("".join(square(f.outcome, f.place, f.sides) for f in row.finishes)),
        )
        for row in rows
        if (standing := row.standing).rating is not None
    ]


def _square(outcome: int, place: int, sides: int) -> str:
    letter, style = finish_mark(outcome, place, sides)
    title = finish_text(outcome, place, sides)
    return format_html('<b class="mark {}" title="{}">{}</b>', style, title, letter)


def _arrow(movement: int | None) -> str:
    if movement is None:
        return format_html('<span class="new">{}</span>', _("new"))
    if not movement:
        return ""
    places = abs(movement)
    if movement > 0:
        style, arrow, label = "up", "▲", ngettext("Up %d place", "Up %d places", places)
    else:
        style, arrow, label = "down", "▼", ngettext("Down %d place", "Down %d places", places)
    markup = '<span class="{}" role="img" aria-label="{}">{}{}</span>'
    return format_html(markup, style, label % places, arrow, places)
