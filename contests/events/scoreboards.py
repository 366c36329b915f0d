"""Contests that are rated as one match: their ranks, and the match that follows from them."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby, islice
from operator import itemgetter
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from contests.bulk import insert_rows
from contests.events.tallies import stored_keys, update_entrants, update_lines, update_problems
from contests.formats.ranks import SortKey, shared_ranks
from contests.formats.royale import royale_key
from contests.models import Participant, Player
from contests.models.events import JUDGED, Contest, Format, State
from contests.names import clean_name
from contests.results import (
    MAX_PARTICIPANTS,
    Result,
    SideResult,
    correct_match,
    record_match,
    result_of,
)
from contests.transactions import announce_matches

Lines = set[tuple[frozenset[int], int]]  # each side's players, and its place


def rescore(contest: Contest) -> None:
    """Rank the entrants again, and make the contest's match say the same. Call it in a write."""
    if contest.format in JUDGED:
        update_lines(contest)
        update_problems(contest)
    keys = stored_keys(contest) if contest.format in JUDGED else _given_keys(contest)
    entrants = list(contest.entrants.values_list("pk", "rank", "withdrawn", "disqualified"))
    out = {pk for pk, _rank, withdrawn, disqualified in entrants if withdrawn or disqualified}
    ranks = shared_ranks({pk: key for pk, key in keys.items() if pk not in out})
    moved = [(ranks.get(pk), pk) for pk, rank, *_flags in entrants if ranks.get(pk) != rank]
    update_entrants(["rank"], moved)
    _rate(contest)


def scoreboard_lines(contest: Contest) -> Lines:
    ranked = contest.members.exclude(entrant__rank=None).order_by("entrant_id")
    return _lines(ranked.values_list("entrant_id", "entrant__rank", "player_id"))


def match_lines(match_id: int) -> Lines:
    participants = Participant.objects.filter(match_id=match_id).order_by("side")
    return _lines(participants.values_list("side", "place", "player_id"))


def _lines(rows: Iterable[tuple[int, Any, int]]) -> Lines:
    return {
        (frozenset(player for *_key, player in side), place)
        for (_side, place), side in groupby(rows, itemgetter(0, 1))
    }


def _given_keys(contest: Contest) -> dict[int, SortKey]:
    if contest.format == Format.ROYALE:
        return {pk: royale_key(out) for pk, out in contest.entrants.values_list("pk", "out_in")}
    return {pk: (place,) for pk, place in contest.entrants.values_list("pk", "place") if place}


def _rate(contest: Contest) -> None:
    match = contest.match
    lines = scoreboard_lines(contest) if contest.state == State.FINISHED else set()
    if len(lines) < 2:
        if match:
            contest.match = None
            contest.save(update_fields=["match"])
            match.delete()
        return
    details: dict[str, Any] = {
        "category": contest.category,
        "played": contest.began,
        "title": clean_name(contest.name),
    }
    if match is None:
        # It is recorded with two sides, so that the rest can be inserted as plain rows.
        some = [
            SideResult([Player(pk=pk) for pk in players], place)
            for players, place in islice(lines, 2)
        ]
        contest.match = match = record_match(Result(sides=some, **details))
        contest.save(update_fields=["match"])
    if lines != match_lines(match.pk):
        _replace_participants(match.pk, lines)
    if any(getattr(match, name) != value for name, value in details.items()):
        correct_match(match, replace(result_of(match), **details))


def _replace_participants(match_id: int, lines: Lines) -> None:
    """Without a model instance for each, which would triple the time that the lock is held."""
    if sum(len(players) for players, _place in lines) > MAX_PARTICIPANTS:
        raise ValidationError(_("A contest rates at most %d players.") % MAX_PARTICIPANTS)
    announce_matches([match_id], before=True)
    QuerySet(Participant).filter(match_id=match_id).delete()
    sides = sorted((place, sorted(players)) for players, place in lines)
    rows = (
        (match_id, player, side, place)
        for side, (place, players) in enumerate(sides, start=1)
        for player in players
    )
    insert_rows(Participant, ["match", "player", "side", "place"], rows)
