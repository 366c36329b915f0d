"""A match as one line of a list: told neutrally, or from one player's side."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import unescape

from django.utils.html import format_html, format_html_join, strip_tags
from django.utils.http import urlencode
from django.utils.translation import gettext as _

from arena_site.pages.formatting import (
    day_text,
    direction,
    finish_mark,
    finish_text,
    match_address,
    plain_number,
    signed,
)
from arena_site.pages.query_params import PAGE_SIZE
from contests.models.matches import GUEST_NAME, Status
from contests.set_scores import Sets, shown_sets
from ratings.engine.rater import DRAW, LOSS, WIN
from ratings.engine.tiers import shown
from ratings.queries.matches import Summary, SummarySide

MOST_NAMES = 3


@dataclass(slots=True)
class MatchLine:
    """For `pages/match_lines.html`."""

    url: str
    text: str
    detail: str
    status: str
    score: str = ""
    sets: str = ""
    mark: tuple[str, str] | None = None
    finish: str = ""
    rating: str = ""
    change: str = ""
    direction: str = ""


def as_plain_text(markup: str) -> str:
    return " ".join(unescape(strip_tags(markup)).split())


def joined(names: Sequence[str]) -> str:
    """Each name is isolated, or one written right to left would reorder the words around it."""
    listed = names if len(names) <= MOST_NAMES else names[:2]
    markup = format_html_join(" & " if len(names) == 2 else ", ", "<bdi>{}</bdi>", zip(listed))
    if listed is names:
        return markup
    return format_html(_("{names} and {count} others"), names=markup, count=len(names) - 2)


def headline(summary: Summary) -> str:
    sides = summary.sides
    if not summary.is_whole or len(sides) < 2:
        return format_html(_("{count} players took part"), count=summary.size)
    if len(sides) == 2:
        drawn = sides[0].place == sides[1].place
        wording = _("{one} drew with {other}") if drawn else _("<b>{one}</b> beat {other}")
        return format_html(wording, one=_names(sides[:1]), other=_names(sides[1:]))
    winners = [side for side in sides if side.place == 1]
    wording = (
        _("<b>{names}</b> came first of {count}")
        if len(winners) == 1
        else _("<b>{names}</b> tied for first of {count}")
    )
    return format_html(wording, names=_names(winners), count=len(sides))


def neutral_line(summary: Summary) -> MatchLine:
    line = _line(summary, headline(summary), summary.match.title)
    line.score = score_text(summary.sides) if summary.is_whole else ""
    line.sets = shown_sets(summary.sets_of(summary.sides[0])) if line.score else ""
    return line


def own_line(summary: Summary, player_id: int) -> MatchLine:
    own = next((side for side in summary.sides if player_id in side.players), None)
    if own is None:
        return neutral_line(summary)
    others, title = [side for side in summary.sides if side is not own], summary.match.title
    mates = joined(_members(own, but=player_id))
    with_mates = format_html(_("with {names}"), names=mates) if mates else ""
    if own.team and own.team != own.players[player_id].name:
        with_mates = format_html(_("for {team}"), team=joined([own.team]))
    finish = _finish(summary, own, others)
    if len(others) == 1:
        line = _line(summary, format_html(_("v {names}"), names=_names(others)), with_mates, title)
        line.score, line.sets = score_text([own, *others]), shown_sets(summary.sets_of(own))
    else:
        text = finish_text(*finish) if finish else headline(summary)
        line = _line(summary, text, with_mates, title)
    if summary.size > PAGE_SIZE:
        line.url += f"?{urlencode({'player': own.players[player_id].slug})}"
    if finish:
        letter, style = finish_mark(*finish)
        line.mark = letter, "draw" if summary.match.status == Status.VOID else style
        line.finish = finish_text(*finish)
    if summary.change and summary.change.after is not None:
        line.rating, change = str(shown(summary.change.after)), summary.change.shown_change
        if change is not None:
            line.change, line.direction = signed(change), direction(change)
    return line


def score_text(sides: Sequence[SummarySide]) -> str:
    scores = [plain_number(side.score) for side in sides if side.score is not None]
    return "–".join(scores) if len(sides) == len(scores) == 2 else ""


def set_rows(summary: Summary) -> list[tuple[str, Sets]]:
    """Each side's name, and the sets with its points first."""
    return [(_names([side]), summary.sets_of(side)) for side in summary.sides]


def _finish(
    summary: Summary, own: SummarySide, others: Sequence[SummarySide]
) -> tuple[int, int, int] | None:
    """The outcome, the place and the number of sides."""
    if not summary.is_whole:
        return summary.finish
    shared = any(side.place == own.place for side in others)
    outcome = LOSS if own.place > 1 else DRAW if shared else WIN
    return outcome, own.place, len(others) + 1


def _members(side: SummarySide, but: int | None = None) -> list[str]:
    names = [named.name for pk, named in side.players.items() if pk != but]
    return names + [str(GUEST_NAME)] * side.guests


def _names(sides: Iterable[SummarySide]) -> str:
    names: list[str] = []
    for side in sides:
        names += [side.team] if side.team else _members(side)
    return joined(names)


def _line(summary: Summary, text: str, *details: str) -> MatchLine:
    match = summary.match
    parts = filter(None, [*details, match.category.name, day_text(match.played)])
    detail = format_html_join(" · ", "{}", zip(parts))
    status = "" if match.status == Status.PLAYED else str(Status(match.status).label)
    return MatchLine(match_address(match.pk), text, detail, status)
