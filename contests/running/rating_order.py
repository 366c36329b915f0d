"""A bracket's table is never rated before those that feed it: its entrants' earlier tables, and
their groups'. Rounds overlap there, so dating each round does not see to that.
"""

from collections.abc import Collection, Iterator, Mapping
from datetime import datetime, timedelta
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

from contests.models import Match
from contests.running.tournaments import Tournament

SECOND = timedelta(seconds=1)
STANDING = [status for status in Match.Status if status != Match.Status.VOID]


class Dated(NamedTuple):
    """A table's match. They sort in the order in which they are rated."""

    played_at: datetime
    match_id: int
    time_known: bool
    round: int
    first: int
    second: int


def dated_tables(tournament: Tournament) -> list[Dated]:
    pairings = tournament.contest.pairings.filter(match__status__in=STANDING)
    columns = "match__played_at", "match_id", "match__time_known", "round", "first", "second"
    return [Dated(*row) for row in pairings.order_by("round", "table").values_list(*columns)]


def _sent_on(tournament: Tournament, table: Dated) -> list[int]:
    """The entrants whose later tables this one feeds."""
    if tournament.groups and table.round not in tournament.bracket_rounds:
        return [each.entrant for each in tournament.group_of[table.first].standings]
    return [table.first, table.second]


def _too_early(
    tournament: Tournament, tables: list[Dated], changed: Collection[int]
) -> Iterator[tuple[Dated, Dated, Dated]]:
    """Each table that the change puts before a feeder, that feeder, and the table moved past it."""
    changed = set(changed)
    latest: dict[int, Dated] = {}
    for table in tables:
        placed = table
        if table.round in tournament.bracket_rounds:
            feeders = [latest[pk] for pk in (table.first, table.second) if pk in latest]
            feeder = max(feeders, default=table)
            if feeder > table and not changed.isdisjoint(e.match_id for e in (table, *feeders)):
                placed = table._replace(played_at=feeder.played_at, time_known=feeder.time_known)
                if placed < feeder:  # equal times are rated in the order entered
                    placed = table._replace(played_at=feeder.played_at + SECOND, time_known=True)
                changed.add(table.match_id)
                yield table, feeder, placed
        for pk in _sent_on(tournament, table):
            latest[pk] = max(placed, latest.get(pk, placed))


def _refusal(tournament: Tournament, table: Dated, feeder: Dated) -> ValidationError:
    message = _(
        "%(first)s against %(second)s (%(round)s) cannot have been played before "
        "%(third)s against %(fourth)s (%(earlier)s), which leads to it."
    )
    seated = map(tournament.entrants.get, (table.first, table.second, feeder.first, feeder.second))
    names = dict(zip(("first", "second", "third", "fourth"), seated, strict=True))
    rounds = tournament.round_name(table.round), tournament.round_name(feeder.round)
    return ValidationError(message % {**names, "round": rounds[0], "earlier": rounds[1]})


def _save(moved: Mapping[int, Dated]) -> None:
    matches = [
        Match(pk=pk, played_at=t.played_at, time_known=t.time_known) for pk, t in moved.items()
    ]
    if matches:
        Match.objects.bulk_update(matches, ["played_at", "time_known"], batch_size=500)


def fit_in(tournament: Tournament, match: Match) -> None:
    """Move a result that has just been seated to between its feeders and the tables it feeds."""
    if not tournament.slots:
        return
    tables, moved = dated_tables(tournament), {}
    own = next(table for table in tables if table.match_id == match.pk)
    sent_on = set(_sent_on(tournament, own))
    later = (t for t in tables if t.round > own.round and t.round in tournament.bracket_rounds)
    fed = min((t for t in later if sent_on & {t.first, t.second}), default=own)
    if fed < own:  # as when a walkover turns out to have been played
        before = fed.played_at - SECOND * fed.time_known
        moved[match.pk] = own._replace(played_at=before, time_known=fed.time_known)
        tables[tables.index(own)] = moved[match.pk]
    _save(moved | {new.match_id: new for *_old, new in _too_early(tournament, tables, [match.pk])})
    match.refresh_from_db(fields=["played_at", "time_known"])


def keep_in_order(tournament: Tournament, match_ids: Collection[int]) -> None:
    """After these matches have changed their day. Times of day give way; days are refused."""
    if not tournament.slots:
        return
    moved = {}
    for table, feeder, placed in _too_early(tournament, dated_tables(tournament), match_ids):
        if timezone.localdate(table.played_at) < timezone.localdate(feeder.played_at):
            raise _refusal(tournament, table, feeder)
        moved[table.match_id] = placed
    _save(moved)


def check_new_times(tournament: Tournament, before: list[Dated], after: list[Dated]) -> None:
    """Refuse a correction that dates a match out of its order.

    Those that are stored out of order are let be, or they could not be put right one at a time.
    """
    times = {table.match_id: table.played_at for table in before}
    moved = [t.match_id for t in after if times.get(t.match_id, t.played_at) != t.played_at]
    known = {table.match_id for table, *_rest in _too_early(tournament, before, times)}
    for table, feeder, _placed in _too_early(tournament, after, moved):
        if table.match_id not in known:
            raise _refusal(tournament, table, feeder)
