"""What a change to one result does to the rest of a bracket, and the ways to absorb it."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, zip_longest
from typing import NamedTuple

from contests.formats.base import Group
from contests.running.tournaments import Lineup, Table, Tournament


class Reseating(NamedTuple):
    """A group's place in the knockout that passes to another entrant, or to nobody."""

    group: Group
    place: int
    was: Lineup | None
    now: Lineup | None


@dataclass
class KnockOn:
    before: Tournament
    after: Tournament

    def __bool__(self) -> bool:
        return bool(self.lost or self.reseated)

    @cached_property
    def lost(self) -> list[Table]:
        """The results that lose their place, round by round."""
        known = {table.match_id for table in self.before.strays}
        return [table for table in self.after.strays if table.match_id not in known]

    @cached_property
    def reseated(self) -> list[Reseating]:
        """Only once the knockout has begun. Until then it follows the groups without asking."""
        if not any(slot.played for slot in self.before.slots):
            return []
        entrants = self.before.entrants
        return [
            Reseating(old, place, entrants.get(was), entrants.get(now))
            for old, new in zip(self.before.groups, self.after.groups, strict=True)
            if old.settled
            for place, (was, now) in enumerate(
                zip_longest(old.going_through, new.going_through * new.settled, fillvalue=0), 1
            )
            if was != now
        ]

    @cached_property
    def kept_places(self) -> dict[int, int]:
        """By entrant, the group places that would leave the knockout as it is. Empty if none do."""
        places = {
            each.entrant: place
            for reseating in self.reseated
            for place, each in enumerate(reseating.group.standings, start=1)
        }
        trial = replace(self.after)
        trial.group_places = self.after.group_places | places
        return {} if not places or KnockOn(self.before, trial) else places

    @cached_property
    def handed_over(self) -> list[Table]:
        """The lost results, each given to whoever now has its seats. Empty unless all can be."""
        old = {slot.position: slot.entrants for slot in self.before.slots if slot.played}
        trial, moved = self.after, []
        for _round, tables in groupby(self.lost, lambda table: table.round):
            new = {slot.position: slot.entrants for slot in trial.slots}
            for table in tables:
                seats = new.get(table.position, [])
                if table.position not in old or len(seats) < 2:
                    return []
                heirs = dict(zip(old[table.position], seats, strict=True))
                if heirs.keys() != {table.first.pk, table.second.pk}:
                    return []
                first, second = (
                    e if heirs[e.pk] == e.pk else trial.entrants[heirs[e.pk]].in_round(table.round)
                    for e in (table.first, table.second)
                )
                moved.append(replace(table, first=first, second=second))
            trial = replace(trial, stored=trial.stored | {each.position: each for each in moved})
        return [] if KnockOn(self.before, trial).lost else moved
