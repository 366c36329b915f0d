"""The registry of contest formats. Entrants are plain integers here, and nothing needs Django."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from contests.formats.base import Format, Plan, TournamentFormat, gettext_noop
from contests.formats.double_elimination import DoubleElimination
from contests.formats.groups import GroupsThenKnockout
from contests.formats.knockout import Knockout
from contests.formats.round_robin import DoubleRoundRobin, RoundRobin
from contests.formats.scoring import FinalStandings, Icpc, PointsScoring, Royale, Undecided
from contests.formats.series import SeriesFormat
from contests.formats.swiss import Swiss

# By the name that contests store, in the order that organisers see.
FORMATS: dict[str, type[Format]] = {
    each.name: each
    for each in (
        Swiss,
        Knockout,
        DoubleElimination,
        RoundRobin,
        DoubleRoundRobin,
        GroupsThenKnockout,
        SeriesFormat,
        Royale,
        Icpc,
        PointsScoring,
        FinalStandings,
    )
}


def format_named(name: str) -> type[Format]:
    return FORMATS[name] if name else Undecided


def setting_faults(settings: Mapping[str, Any]) -> dict[str, str]:
    """By setting, what any format would refuse, since a draft may still change its format."""
    known = {name for each in FORMATS.values() for name in each.model_fields}
    unknown = gettext_noop("There is no such setting.")
    faults = {name: unknown for name in settings if name not in known}
    for each in FORMATS.values():
        try:
            # As JSON, where a strict reading still takes a list for a tuple.
            each.model_validate_json(json.dumps(settings), strict=True)
        except ValidationError as error:
            for fault in error.errors():
                name = str(fault["loc"][0]) if fault["loc"] else each.name
                faults[name] = str(fault.get("ctx", {}).get("error", fault["msg"]))
    return faults


def plans(entrants: int, settings: Mapping[str, Any]) -> list[Plan]:
    """What each tournament format with room for this field would take, the suggested first."""
    offered = (each.model_validate(settings) for each in FORMATS.values() if each.fits(entrants))
    found = [each.plan(entrants) for each in offered if isinstance(each, TournamentFormat)]
    return sorted(found, key=lambda plan: not plan.suggested)
