"""The registry of contest formats. Entrants are plain integers here, and nothing needs Django."""

from collections.abc import Mapping
from typing import Any

from contests.formats.base import Format, Plan, TournamentFormat
from contests.formats.knockout import Knockout
from contests.formats.round_robin import DoubleRoundRobin, RoundRobin
from contests.formats.scoring import FinalStandings, Icpc, PointsScoring, Royale, Undecided
from contests.formats.swiss import Swiss

# By the name that contests store, in the order that organisers see.
FORMATS: dict[str, type[Format]] = {
    each.name: each
    for each in (
        Swiss,
        Knockout,
        RoundRobin,
        DoubleRoundRobin,
        Royale,
        Icpc,
        PointsScoring,
        FinalStandings,
    )
}


def format_named(name: str) -> type[Format]:
    return FORMATS[name] if name else Undecided


def plans(entrants: int, settings: Mapping[str, Any]) -> list[Plan]:
    """What each tournament format with room for this field would take, the suggested first."""
    offered = (each.model_validate(settings) for each in FORMATS.values() if each.fits(entrants))
    found = [each.plan(entrants) for each in offered if isinstance(each, TournamentFormat)]
    return sorted(found, key=lambda plan: not plan.suggested)
