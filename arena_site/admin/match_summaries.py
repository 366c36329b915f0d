"""A match in one line, as lists and confirmations show it."""

from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any

from django.db.models import Count, F, Window
from django.db.models.functions import RowNumber
from django.utils.translation import gettext as _

from arena_site.admin.fields import plain_number
from contests.models import Match, Participant
from contests.models.matches import GUEST_NAME
from contests.set_scores import Sets, shown_sets, stored_sets, turned

MOST_NAMED = 12


def one_line_summaries(matches: Sequence[Match]) -> dict[int, str]:
    """By match id, in one query, which reads only the leaders of a large field."""
    leaders = (
        Participant.objects.filter(match__in=[match.pk for match in matches])
        .annotate(
            position=Window(RowNumber(), partition_by="match", order_by=["place", "side", "pk"]),
            players=Window(Count("pk"), partition_by="match"),
            name=F("player__name"),
        )
        .filter(position__lte=MOST_NAMED)
        .order_by("match", "position")
        .values_list("match", "side", "place", "score", "name", "players", named=True)
    )
    lines = {match.pk: str(match) for match in matches}
    sets = {match.pk: stored_sets(match.sets) for match in matches}
    for match_id, group in groupby(leaders, attrgetter("match")):
        lines[match_id] = _line(list(group), sets[match_id])
    return lines


def _line(rows: list[Any], sets: Sets) -> str:
    sides = [list(side) for _number, side in groupby(rows, attrgetter("side"))]
    teams = [" & ".join(_isolated(row.name or str(GUEST_NAME)) for row in side) for side in sides]
    players, leader = rows[0].players, rows[0]
    if len(sides) == 2 and players == len(rows):
        other = sides[1][0]
        line = _duel(teams, leader.place == other.place, [leader.score, other.score])
        points = shown_sets(sets if leader.side < other.side else turned(sets))
        return f"{line} ({points})" if points else line
    if len(sides) == 1 and players > len(rows):
        teams[0] += "…"
    tied = len(sides) > 1 and sides[1][0].place == leader.place
    sentence = (
        _("%(team)s shared first place, among %(count)d players")
        if tied
        else _("%(team)s won, among %(count)d players")
    )
    return sentence % {"team": teams[0], "count": players}


def _duel(teams: list[str], drawn: bool, scores: list[float | None]) -> str:
    sentence = _("%(one)s drew with %(other)s") if drawn else _("%(one)s beat %(other)s")
    line = sentence % {"one": teams[0], "other": teams[1]}
    return line if None in scores else f"{line}, {'–'.join(map(plain_number, scores))}"


def _isolated(name: str) -> str:
    # Or a right-to-left name would carry the numbers beside it along.
    return name if name.isascii() else f"\u2068{name}\u2069"
