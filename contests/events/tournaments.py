"""A tournament as its matches now stand.

No result, advancement or standing is stored: all are read from the matches. However a match is
edited, voided, moved or deleted, the tournament cannot disagree with it.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from django.db.models import F
from django.utils.translation import gettext as _

from contests.events.lineups import Lineup, lineups
from contests.events.tables import Played, Table
from contests.formats.cards import Card, Meeting, Outcome, Result, SitOut, score_cards
from contests.formats.knockout import Position, Slot, bracket, knockout_ranks
from contests.formats.swiss import default_rounds
from contests.formats.tiebreaks import Standing, standings
from contests.models import Participant
from contests.models.entrants import Bye, Entrant, Pairing
from contests.models.events import ROUND_ROBINS, Contest, Format

BYE_OUTCOMES: dict[str, Outcome] = {
    Bye.Worth.WIN: Outcome.FULL_BYE,
    Bye.Worth.DRAW: Outcome.HALF_BYE,
    Bye.Worth.NOTHING: Outcome.ABSENT,
}
# By whether the first and the second entrant have withdrawn.
WALKOVERS = {
    (False, True): Result.FIRST_BY_FORFEIT,
    (True, False): Result.SECOND_BY_FORFEIT,
    (True, True): Result.DOUBLE_FORFEIT,
}


@dataclass
class Tournament:
    contest: Contest
    entrants: dict[int, Lineup] = field(default_factory=dict)  # in seeding order
    stored: dict[Position, Table] = field(default_factory=dict)
    pairing_byes: dict[int, Pairing] = field(default_factory=dict)  # by round
    requested_byes: list[Bye] = field(default_factory=list)

    @property
    def is_knockout(self) -> bool:
        return self.contest.format == Format.KNOCKOUT

    @property
    def is_swiss(self) -> bool:
        return self.contest.format == Format.SWISS

    @cached_property
    def withdrawn(self) -> set[int]:
        return {pk for pk, lineup in self.entrants.items() if lineup.entrant.withdrawn}

    @cached_property
    def slots(self) -> list[Slot]:
        wins = {position: table.win for position, table in self.stored.items() if table.win}
        third_place = self.contest.third_place
        return bracket(list(self.entrants), wins, third_place=third_place, withdrawn=self.withdrawn)

    @cached_property
    def tables(self) -> dict[Position, Table]:
        """Every table at which both entrants are known."""
        if not self.is_knockout:
            return self.stored
        tables = {}
        for slot in self.slots:
            if len(slot.entrants) == 2:
                first, second = (self.entrants[pk] for pk in slot.entrants)
                empty = Table(slot.round, slot.table, first, second)
                tables[slot.position] = self.stored[slot.position] if slot.played else empty
        return tables

    def counted_result(self, table: Table) -> Result | None:
        """A void match scores for nobody, and who leaves a round robin forfeits what is left."""
        if table.result:
            return table.result
        if table.is_void:
            return Result.DOUBLE_FORFEIT
        if self.is_swiss:
            return None
        return WALKOVERS.get((table.first.entrant.withdrawn, table.second.entrant.withdrawn))

    @cached_property
    def unplayed(self) -> list[Table]:
        return [table for table in self.tables.values() if not self.counted_result(table)]

    @cached_property
    def strays(self) -> list[Table]:
        """Matches that stand, but that a later correction has left without a place here."""
        return [
            table
            for position, table in self.stored.items()
            if table.match_id
            and not table.is_void
            and not (table.result and self.tables.get(position) is table)
        ]

    @cached_property
    def last_round(self) -> int:
        """The last one that is paired or drawn."""
        if self.is_knockout:
            return self.slots[-1].round
        return max((round_ for round_, _table in self.stored), default=0)

    @property
    def planned_rounds(self) -> int:
        if not self.is_swiss or not self.contest.is_live:
            return self.last_round
        seeded = sum(lineup.entrant.seed is not None for lineup in self.entrants.values())
        return max(self.contest.rounds or default_rounds(seeded), self.last_round)

    @property
    def current_round(self) -> int:
        if self.is_swiss:
            return self.last_round
        return min((table.round for table in self.unplayed), default=self.last_round)

    def round_name(self, number: int) -> str:
        from_end = self.last_round - number if self.is_knockout else None
        names = {0: _("Final"), 1: _("Semi-finals"), 2: _("Quarter-finals")}
        return names[from_end] if from_end in names else _("Round %d") % number

    def tables_of(self, round_: int) -> list[Table]:
        return [table for table in self.tables.values() if table.round == round_]

    @cached_property
    def sit_outs(self) -> list[SitOut]:
        asked = [SitOut(b.round, b.entrant_id, BYE_OUTCOMES[b.worth]) for b in self.requested_byes]
        return asked + [SitOut(round_, bye.first_id) for round_, bye in self.pairing_byes.items()]

    @cached_property
    def cards(self) -> dict[int, Card]:
        meetings = [
            Meeting(table.round, table.first.pk, table.second.pk, self.counted_result(table))
            for table in self.tables.values()
        ]
        return score_cards(self.entrants, meetings, self.sit_outs)

    def standings(self, rating_changes: Mapping[int, float]) -> list[Standing]:
        if self.is_knockout:
            ranks = knockout_ranks(list(self.entrants), self.slots)
            return [Standing(entrant, rank, 0, {}) for entrant, rank in ranks.items()]
        return standings(
            self.cards,
            self.contest.points,
            self.contest.tie_break_order,
            rating_changes=rating_changes,
            round_robin=self.contest.format in ROUND_ROBINS,
        )

    def results_lost_if(self, changed: Table) -> list[Table]:
        """The later results that would lose their place if this table changed so."""
        if not self.is_knockout:
            return []
        after = replace(self, stored=self.stored | {changed.position: changed})
        return [table for table in after.strays if table not in (changed, *self.strays)]


def read_tournament(contest: Contest) -> Tournament:
    return read_tournaments([contest])[0]


def read_tournaments(contests: Sequence[Contest]) -> list[Tournament]:
    """Five queries, however many contests there are."""
    found = {contest.pk: Tournament(contest) for contest in contests}
    entrants = Entrant.objects.filter(contest__in=found)
    for lineup in lineups(entrants.order_by(F("seed").asc(nulls_last=True), "pk")):
        found[lineup.entrant.contest_id].entrants[lineup.pk] = lineup
    for bye in Bye.objects.filter(entrant__contest__in=found).select_related("entrant"):
        found[bye.entrant.contest_id].requested_byes.append(bye)

    statuses, played = {}, defaultdict(list)
    rows = Participant.objects.filter(match__pairing__contest__in=found)
    for match_id, status, *row in rows.values_list("match_id", "match__status", *Played._fields):
        statuses[match_id] = status
        played[match_id].append(Played(*row))
    for pairing in Pairing.objects.filter(contest__in=found).order_by("round", "table"):
        tournament = found[pairing.contest_id]
        if pairing.second_id is None:
            tournament.pairing_byes[pairing.round] = pairing
            continue
        first, second = (tournament.entrants[pk] for pk in (pairing.first_id, pairing.second_id))
        status = statuses.get(pairing.match_id, "")
        table = Table.read(pairing, first, second, status, played[pairing.match_id])
        tournament.stored[table.position] = table
    return list(found.values())
