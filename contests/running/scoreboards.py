"""Contests that are rated as one match: their ranks, and the match that follows from them."""

import json
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby, islice
from operator import itemgetter
from typing import Any, NamedTuple

from django.core.exceptions import ValidationError
from django.db import connection
from django.db.models import Func, QuerySet
from django.utils.translation import gettext as _

from contests.core.bulk import insert_rows
from contests.formats.ranks import shared_ranks
from contests.formats.scoring import JudgedFormat, Run, ScoreboardFormat, problem_order
from contests.models import Contest, Match, Participant, Player, Submission
from contests.models.contests import State
from contests.names import clean_name
from contests.results import (
    MAX_PARTICIPANTS,
    Result,
    SideResult,
    correct_match,
    record_match,
    result_of,
)
from contests.transactions import announce_matches, current_write, id_batches

Placings = set[tuple[frozenset[int], int]]  # each side's players, and its place


def rescore(contest: Contest) -> None:
    """Rank the entrants again, and make the contest's match say the same. Call it in a write."""
    rules = contest.rules
    assert isinstance(rules, ScoreboardFormat)
    if isinstance(rules, JudgedFormat):
        update_lines(contest, rules)
        update_problems(contest)
    rows = contest.entrants.values("pk", *rules.ranked_by).iterator()
    keys = {row["pk"]: key for row in rows if (key := rules.sort_key(row)) is not None}
    entrants = list(contest.entrants.values_list("pk", "rank", "forfeited_rounds", "disqualified"))
    out = {pk for pk, _rank, forfeited, disqualified in entrants if forfeited or disqualified}
    ranks = shared_ranks({pk: key for pk, key in keys.items() if pk not in out})
    moved = [(ranks.get(pk), pk) for pk, rank, *_flags in entrants if ranks.get(pk) != rank]
    update_entrants(["rank"], moved)
    _rate(contest)


def scoreboard_lines(contest: Contest) -> Placings:
    ranked = contest.members.filter(is_substitute=False).exclude(entrant__rank=None)
    ranked = ranked.order_by("entrant_id")
    return _lines(ranked.values_list("entrant_id", "entrant__rank", "player_id"))


def match_lines(match_id: int) -> Placings:
    participants = Participant.objects.filter(match_id=match_id).order_by("side")
    return _lines(participants.values_list("side", "place", "player_id"))


def _lines(rows: Iterable[tuple[int, Any, int]]) -> Placings:
    return {
        (frozenset(player for *_key, player in side), place)
        for (_side, place), side in groupby(rows, itemgetter(0, 1))
    }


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
    if match.title != details["title"]:
        retitle(Match.objects.filter(pk=match.pk), details["title"])
    if (match.category, match.played) != (contest.category, contest.began):
        correct_match(match, replace(result_of(match), **details))


def retitle(matches: QuerySet[Match], title: str | Func) -> None:
    """Unannounced, since a contest's name is no part of a result: nothing is rated again."""
    QuerySet(Match).filter(pk__in=matches.values("pk")).update(title=title)


def _replace_participants(match_id: int, lines: Placings) -> None:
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


class StoredTally(NamedTuple):
    solved: int | None = None
    penalty: int | None = None
    points: float | None = None
    cells: str = "{}"


def update_lines(contest: Contest, rules: JudgedFormat) -> None:
    ids = set(contest.entrants.values_list("pk", flat=True))
    write = current_write()
    if all(each == rules for each in write.contest_rules[contest.pk]):
        ids &= write.entrants
    for batch in id_batches(ids):
        lines = dict.fromkeys(batch, StoredTally())
        runs = Submission.objects.filter(entrant__in=batch).order_by("entrant_id", "pk")
        for pk, own in groupby(runs.values_list("entrant_id", *Run._fields), itemgetter(0)):
            new = rules.tally(Run(*row[1:]) for row in own)
            lines[pk] = StoredTally(new.solved, new.penalty, new.points, json.dumps(new.cells))
        update_entrants(StoredTally._fields, [(*line, pk) for pk, line in lines.items()])


def update_problems(contest: Contest) -> None:
    runs = Submission.objects.filter(entrant__contest=contest)
    labels = set(runs.values_list("problem", flat=True).distinct())
    if labels != set(contest.problems):
        contest.problems = sorted(labels, key=problem_order)
        contest.save(update_fields=["problems"])


def update_entrants(fields: Iterable[str], rows: list[tuple[Any, ...]]) -> None:
    """Each row ends with the id. For 30,000 ranks, `bulk_update` would take half a minute."""
    assignments = ", ".join(f'"{field}" = %s' for field in fields)
    with connection.cursor() as cursor:
        cursor.executemany(f"UPDATE contests_entrant SET {assignments} WHERE id = %s", rows)
