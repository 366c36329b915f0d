"""Storing a contest that was read from a file, all of it or none."""

import json
from collections.abc import Sequence
from itertools import count

from django.core.exceptions import ValidationError
from django.db import connection
from django.utils import timezone
from django.utils.translation import gettext as _

from contests.bulk import insert_rows, reserve_ids
from contests.events.lifecycle import check_size, clear_entrants, finish
from contests.events.tallies import tally
from contests.importing.dates import moment
from contests.importing.events.records import ContestRecord, EntrantRecord
from contests.importing.events.saving_rounds import held_matches, save_rounds
from contests.importing.problems import Problem, Refused
from contests.models import Player
from contests.models.entrants import Entrant, Member, Submission
from contests.models.events import Contest, State, When
from contests.names import clean_name
from contests.players.roll import Roll
from contests.results import EARLIEST_YEAR, LATEST_AHEAD
from contests.transactions import id_batches, reading, writing

LONGEST_TEAM_NAME = 200


class Field:
    """A file's entrants, identified and scored. That is slow, so do it before the write."""

    def __init__(self, record: ContestRecord, penalty_minutes: int) -> None:
        check_size(record.format, len(record.entrants))
        self.record, self.penalty_minutes = record, penalty_minutes
        with reading():
            self.roll = Roll([person for each in record.entrants for person in each.people])
            self.numbers = _identify(record.entrants, self.roll)
        for entrant in record.entrants:
            if entrant.runs:
                line = tally(entrant.runs, record.format, penalty_minutes)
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
        field.roll.store_new_ids()
        created = field.roll.create_newcomers(None if contest.pk else contest.source)
        teams = [[created.get(number, number) for number in team] for team in field.numbers]

        held, disqualified = {}, set()
        if contest.pk:
            _check_same_kind(contest, record)
            held = held_matches(contest)
            barred = contest.members.filter(entrant__disqualified=True)
            disqualified = set(barred.values_list("player_id", flat=True))
            clear_entrants(contest)
        contest.format, contest.problems = record.format, record.problems
        contest.has_first_move, contest.state = record.has_first_move, State.RUNNING
        contest.save()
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
    if contest.format and contest.is_tournament != bool(record.meetings):
        message = _("{contest} is another kind of contest than this file holds.")
        raise Refused(message.format(contest=contest))


def _identify(entrants: Sequence[EntrantRecord], roll: Roll) -> list[list[int]]:
    """Each entrant's players. One person's submissions under several spellings are joined."""
    problems: list[Problem] = []
    owners: dict[int, EntrantRecord] = {}
    teams = []
    for entrant in entrants:
        team = []
        for name, external_id in entrant.people:
            try:
                number = roll.number(name, external_id)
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
