"""Storing a contest that was read from a file, all of it or none."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import count
from typing import Any

from django.core.exceptions import ValidationError
from django.db import connection
from django.utils import timezone
from django.utils.translation import gettext as _

from contests.core.bulk import insert_rows, reserve_ids
from contests.formats.scoring import JudgedFormat
from contests.importing.categories import name_chess_sides
from contests.importing.comparing import Team, stored_shapes
from contests.importing.contests.fide_players import add_facts, match_players
from contests.importing.contests.records import ContestRecord, EntrantRecord
from contests.importing.dates import moment
from contests.importing.problems import Problem, Refused
from contests.models import (
    Bye,
    Contest,
    Entrant,
    Match,
    Member,
    Pairing,
    Participant,
    Player,
    Submission,
)
from contests.models.contests import State, When
from contests.names import clean_name
from contests.players.resolver import PlayerResolver
from contests.results import EARLIEST_YEAR, LATEST_AHEAD, Result, correct_match, result_of
from contests.running.lifecycle import admit_entrants, check_size, clear_entrants, finish
from contests.running.recording import as_match
from contests.running.rounds import BYE_TABLE
from contests.running.tournaments import BYE_OUTCOMES, Table, read_tournament
from contests.set_scores import write_sets
from contests.transactions import id_batches, reading, writing

LONGEST_TEAM_NAME = 200

Seats = tuple[int, frozenset[int]]  # a round, and the players at a table
Game = tuple[datetime, tuple[tuple[Team, int], ...]]  # a time, and each team with its place
WORTH = {outcome: worth for worth, outcome in BYE_OUTCOMES.items()}


class Field:
    """A file's entrants, identified and scored. That is slow, so do it before the write."""

    def __init__(self, record: ContestRecord, settings: dict[str, Any]) -> None:
        check_size(record.format, len(record.entrants))
        self.record, self.rules = record, record.format.model_validate(settings)
        with reading():
            people = [person for each in record.entrants for person in each.people]
            fide_ids = filter(None, (each.facts.get("fide_id") for each in record.entrants))
            self.resolver = PlayerResolver([*people, *(("", str(each)) for each in fide_ids)])
            self.numbers = _identify(record.entrants, self.resolver)
        for entrant, team in zip(record.entrants, self.numbers, strict=True):
            if not self.resolver.anonymised.isdisjoint(team):
                entrant.facts, entrant.rating = {}, None
            if entrant.runs and isinstance(self.rules, JudgedFormat):
                line = self.rules.tally(entrant.runs)
                entrant.solved, entrant.penalty = line.solved, line.penalty
                entrant.points, entrant.cells = line.points, line.cells

    def check_players_remain(self) -> None:
        known = {number for team in self.numbers for number in team if number > 0}
        found = sum(Player.objects.filter(pk__in=batch).count() for batch in id_batches(known))
        if found < len(known):
            raise Refused(_("A player in the file has just been merged or deleted. Try again."))


def save_contest(
    contest: Contest, field: Field, *, when: When | None = None, final: bool = True
) -> int:
    """Fill a new contest, or replace what one holds. Returns the number of players created."""
    record = field.record
    # A tournament's games keep their own dates, so there `when` only stands in for a missing one.
    own = record.when if record.meetings else None
    _set_date(contest, own or when or contest.began or record.when)
    with writing():
        field.check_players_remain()
        field.resolver.store_new_ids()
        created = field.resolver.create_newcomers(contest.source)
        teams = [[created.get(number, number) for number in team] for team in field.numbers]
        listed = zip(record.entrants, teams, strict=True)
        add_facts({team[0]: each.facts for each, team in listed if each.facts}, contest.source)

        held, disqualified, replaced = {}, set(), 0
        if contest.pk:
            _check_same_kind(contest, record)
            held, replaced = held_matches(contest), contest.entrants.count()
            barred = contest.members.filter(entrant__disqualified=True)
            disqualified = set(barred.values_list("player_id", flat=True))
            clear_entrants(contest)
        contest.final_rating_changes = None
        contest.format, contest.problems = record.format.name, record.problems
        contest.settings |= record.settings | {"has_first_move": record.has_first_move}
        contest.round_dates |= {str(n): day.isoformat() for n, day in record.round_dates.items()}
        contest.state = State.RUNNING
        if field.rules.is_judged:  # the lines were scored by these, even if they have just changed
            contest.settings |= field.rules.model_dump(mode="json")
        contest.save()
        if record.is_chess:
            name_chess_sides([contest.category.slug])
        admit_entrants(contest, [len(team) for team in teams if team], replaced=replaced)
        entrant_ids = _insert_entrants(contest, record.entrants, teams, disqualified)
        if contest.is_tournament:
            save_rounds(contest, record, entrant_ids, held)
        if final and not record.unfinished:
            finish(contest)
    return len(created)


def _set_date(contest: Contest, when: When | None) -> None:
    if when is None:
        raise Refused(_("The file has no date. Say when the contest was held, with --date."))
    if when.year < EARLIEST_YEAR or moment(when) > timezone.now() + LATEST_AHEAD:
        raise Refused(_("The contest cannot have been held on {date}.").format(date=when))
    contest.date = timezone.localdate(moment(when))
    contest.started_at = None if when == contest.date else moment(when)


def _check_same_kind(contest: Contest, record: ContestRecord) -> None:
    if contest.is_series or (contest.format and contest.is_tournament != bool(record.meetings)):
        message = _("{contest} is another kind of contest than this file holds.")
        raise Refused(message.format(contest=contest))


def _identify(entrants: Sequence[EntrantRecord], resolver: PlayerResolver) -> list[list[int]]:
    """Each entrant's players. One person's submissions under several spellings are joined."""
    problems: list[Problem] = []
    owners: dict[int, EntrantRecord] = {}
    teams, matched = [], match_players(entrants, resolver)
    for index, entrant in enumerate(entrants):
        team = []
        for name, external_id in entrant.people:
            try:
                number = matched.get(index) or resolver.number(name, external_id)
            except ValidationError as error:
                problems.append(Problem(" ".join(error.messages), entrant.line, value=name))
                continue
            owner = owners.setdefault(number, entrant)
            if owner is entrant:
                team.append(number)
            elif entrant.runs and not entrant.team and not owner.team:
                owner.runs += entrant.runs
            else:
                message = _("This player is entered twice. Namesakes need a player_id column.")
                problems.append(Problem(message, entrant.line, value=name))
        teams.append(list(dict.fromkeys(team)))
        if len(entrant.team) > LONGEST_TEAM_NAME:
            problems.append(Problem(_("This name is too long."), entrant.line, value=entrant.team))
    if problems:
        raise Refused(problems)
    return teams


def _insert_entrants(
    contest: Contest,
    records: Sequence[EntrantRecord],
    teams: Sequence[Sequence[int]],
    disqualified: set[int],
) -> Sequence[int]:
    ids = reserve_ids(Entrant, len(records))
    kept = [each for each in zip(ids, records, teams, strict=True) if each[2]]
    seeds = count(1)
    insert_rows(
        Entrant,
        [
            "id",
            "contest",
            "team",
            "seed",
            "outside_rating",
            "withdrawn",
            "disqualified",
            "out_in",
            "place",
            "solved",
            "penalty",
            "points",
            "cells",
        ],
        (
            (
                pk,
                contest.pk,
                clean_name(record.team),
                next(seeds) if contest.is_tournament else None,
                record.rating,
                False,
                not disqualified.isdisjoint(team),
                record.out_in,
                record.place,
                record.solved,
                record.penalty,
                record.points,
                record.cells if connection.vendor == "postgresql" else json.dumps(record.cells),
            )
            for pk, record, team in kept
        ),
    )
    members = ((contest.pk, pk, player) for pk, _record, team in kept for player in team)
    insert_rows(Member, ["contest", "entrant", "player"], members)
    runs = ((pk, *run) for pk, record, _team in kept for run in record.runs)
    insert_rows(Submission, ["entrant", "problem", "minute", "verdict", "score"], runs)
    return ids


def held_matches(contest: Contest) -> dict[Seats, int]:
    tables = read_tournament(contest).stored.values() if contest.is_tournament else ()
    return {_seats(table): table.match_id for table in tables if table.match_id}


def save_rounds(
    contest: Contest,
    record: ContestRecord,
    entrant_ids: Sequence[int],
    held: dict[Seats, int],
) -> None:
    """`held` are the matches of an earlier import. A game without a date takes the last one."""
    Bye.objects.bulk_create(
        Bye(entrant_id=entrant_ids[entrant], round=round_, worth=WORTH[outcome])
        for round_, entrant, outcome in record.sit_outs
    )
    tournament = read_tournament(contest)
    tables_in: Counter[int] = Counter()
    pairings, fresh, played = [], [], contest.began
    for meeting, own_date in record.meetings:
        round_, first, second, result, scores = meeting
        one, other = (tournament.entrants[entrant_ids[index]] for index in (first, second))
        tables_in[round_] += 1
        table = Table(round_, tables_in[round_], one, other, result=result, scores=scores)
        table = replace(table, sets=record.sets.get(meeting, ()))
        pairing = Pairing(
            contest=contest,
            round=round_,
            table=table.number,
            first=one.entrant,
            second=other.entrant,
        )
        pairings.append(pairing)
        played = own_date or played
        if result:
            wanted = as_match(tournament, table, played)
            if meeting in record.unrated:
                wanted = replace(wanted, status=Match.Status.UNRATED)
            if match_id := held.pop(_seats(table), None):
                pairing.match = _corrected(match_id, wanted)
            else:
                fresh.append((pairing, wanted))
    for batch in id_batches(held.values()):
        Match.objects.filter(pk__in=batch).delete()
    taken = {pairing.match_id for pairing in pairings}
    _attach_matches(contest, fresh, taken)
    pairings += [
        Pairing(contest=contest, round=round_, table=BYE_TABLE, first_id=entrant_ids[entrant])
        for round_, entrant in record.pairing_byes.items()
    ]
    Pairing.objects.bulk_create(pairings)


def _seats(table: Table) -> Seats:
    return table.round, table.first.player_ids | table.second.player_ids


def _corrected(match_id: int, wanted: Result) -> Match:
    match = Match.objects.get(pk=match_id)
    if match.status in (Match.Status.VOID, Match.Status.UNRATED):
        wanted = replace(wanted, status=match.status)
    return match if result_of(match) == wanted else correct_match(match, wanted)


def _attach_matches(
    contest: Contest, fresh: list[tuple[Pairing, Result]], taken: set[int | None]
) -> None:
    """A game that the category already has, as from import_results, joins the contest."""
    games = [_game(result) for _pairing, result in fresh]
    loose = _loose_matches(contest, [played_at for played_at, _places in games], taken)
    new, adopted = [], []
    for (pairing, result), game in zip(fresh, games, strict=True):
        if loose[game]:
            pairing.match_id = loose[game].pop(0)
            adopted.append(pairing.match_id)
            continue
        pairing.match = match = Match(
            category=result.category,
            played_at=game[0],
            time_known=isinstance(result.played, datetime),
            status=result.status,
            first_side=result.first_side,
            title=result.title,
            sets=write_sets(result.sets) or None,
        )
        new.append((match, result))
    # They are the contest's now: undoing the import that brought them must not empty its rounds.
    for batch in id_batches(adopted):
        Match.objects.filter(pk__in=batch).update(source=None)
    Match.objects.bulk_create(match for match, _result in new)
    Participant.objects.bulk_create(
        Participant(
            match=match, player_id=player.pk, side=number, place=side.place, score=side.score
        )
        for match, result in new
        for number, side in enumerate(result.sides, start=1)
        for player in side.players
    )


def _game(result: Result) -> Game:
    assert result.played
    teams = [(tuple(sorted(p.pk for p in side.players)), side.place) for side in result.sides]
    return moment(result.played), tuple(sorted(teams))


def _loose_matches(
    contest: Contest, times: Sequence[datetime], taken: Iterable[int | None]
) -> dict[Game, list[int]]:
    found: dict[Game, list[int]] = defaultdict(list)
    loose = contest.category.matches.filter(pairing=None, contest=None)
    if times:
        for pk, shape in stored_shapes(loose.filter(played_at__range=(min(times), max(times)))):
            if pk not in taken:
                found[shape.time or moment(shape.day), shape.outcome].append(pk)
    return found
