"""Podiums, medals and links to seasons, drawn the same way on every page."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from django import template
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from arena_site.pages.formatting import player_address
from contests.models import Category
from ratings.queries.affiliations import Face
from ratings.queries.honours import (
    PLACES,
    Period,
    Placed,
    Podium,
    Trophy,
    contest_podium,
    latest_season_podium,
    season_address,
)
from ratings.queries.seasons import current_period

register = template.Library()
register.filter(current_period)
register.simple_tag(latest_season_podium)
register.simple_tag(contest_podium)

# Of those who share a place, only so many are named.
MOST_NAMED = 4


@register.filter
def season_url(period: Period, category: Category) -> str:
    return season_address(category, period)


@register.filter
def medal(place: int) -> str:
    label = (_("First place"), _("Second place"), _("Third place"))[place - 1]
    markup = '<span class="medal place-{0}" role="img" aria-label="{1}" title="{1}">{0}</span>'
    return format_html(markup, place, label)


@register.filter
def medal_counts(trophies: Sequence[Trophy]) -> list[tuple[int, int]]:
    return sorted(Counter(trophy.place for trophy in trophies).items())


@register.filter
def listed(players: Sequence[Face], category: Category, glue: str = ", ") -> str:
    links = ((player_address(player.slug, category), player.name) for player in players)
    return format_html_join(glue, '<a class="name" href="{}">{}</a>', links)


@register.filter
def linked(team: Sequence[Face], category: Category) -> str:
    return listed(team, category, " & " if len(team) == 2 else ", ")


@register.filter
def and_others(count: int) -> str:
    text = ngettext("and %(count)d other", "and %(count)d others", count)
    return text % {"count": count} if count else ""


class Step(NamedTuple):
    place: int
    placed: list[Placed]
    others: int


def _steps(podium: Podium) -> list[Step]:
    sharing = {place: [each for each in podium if each.place == place] for place in PLACES}
    return [Step(n, all_[:MOST_NAMED], len(all_[MOST_NAMED:])) for n, all_ in sharing.items()]


@register.inclusion_tag("pages/seasons/podium.html")
def podium(placed: Podium, category: Category) -> dict[str, Any]:
    return {"steps": [step for step in _steps(placed) if step.placed], "category": category}


def podium_cells(placed: Podium, category: Category) -> list[tuple[int, str]]:
    """Each place and its markup, for a table. A template is slow at a hundred of them."""
    return [(step.place, _cell(step, category)) for step in _steps(placed)]


def _cell(step: Step, category: Category) -> str:
    lines = [
        format_html(
            "<span>{}{}</span>",
            format_html('<span class="name">{}</span>', each.team)
            if each.team
            else linked(each.players, category),
            "" if each.rating is None else format_html(" <small>{}</small>", each.rating),
        )
        for each in step.placed
    ]
    if step.others:
        lines.append(format_html("<small>{}</small>", and_others(step.others)))
    return SafeString("".join(lines))
