"""A tournament as its matches now stand.

No result, advancement or standing is stored: all are read from the matches. However a match is
edited, voided, moved or deleted, the tournament cannot disagree with it.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import permutations
from math import inf
from typing import NamedTuple, Self

from django.db.models import F, QuerySet
from django.utils.translation import gettext as _

from contests.formats.base import Group, Position, RoundName, Slot, TournamentFormat, Win
from contests.formats.best_of import best_of_fault, closing_games
from contests.formats.cards import (
    NO_SCORES,
    Card,
    Meeting,
    Outcome,
    Scores,
    SitOut,
    TableResult,
    score_cards,
)
from contests.models import Bye, Contest, Entrant, Member, Pairing, Participant, Player
from contests.models.matches import Status
from contests.set_scores import Sets, stored_sets, turned

# How each result is stored: the match's status, and the places of the first and second entrant.
STORED_AS = {
    TableResult.FIRST_WINS: (Status.PLAYED, 1, 2),
    TableResult.DRAW: (Status.PLAYED, 1, 1),
    TableResult.SECOND_WINS: (Status.PLAYED, 2, 1),
    TableResult.FIRST_BY_FORFEIT: (Status.FORFEIT, 1, 2),
    TableResult.SECOND_BY_FORFEIT: (Status.FORFEIT, 2, 1),
    TableResult.DOUBLE_FORFEIT: (Status.FORFEIT, 1, 1),
}
READ_AS = {stored: result for result, stored in STORED_AS.items()}
FIRST_WON = (TableResult.FIRST_WINS, TableResult.FIRST_BY_FORFEIT)
SECOND_WON = (TableResult.SECOND_WINS, TableResult.SECOND_BY_FORFEIT)

BYE_OUTCOMES: dict[str, Outcome] = {
    Bye.Worth.WIN: Outcome.FULL_BYE,
    Bye.Worth.DRAW: Outcome.HALF_BYE,
    Bye.Worth.NOTHING: Outcome.ABSENT,
}
# By whether the first and the second entrant gave the round up.
WALKOVERS = {
    (False, True): TableResult.FIRST_BY_FORFEIT,
    (True, False): TableResult.SECOND_BY_FORFEIT,
    (True, True): TableResult.DOUBLE_FORFEIT,
}


@dataclass(frozen=True, slots=True)
class Lineup:
    """An entrant with its players: the regulars or, at a table, those who play there."""

    entrant: Entrant
    players: list[Player]
    substitutes: list[Player] = field(default_factory=list)
    invited: list[Player] = field(default_factory=list)
    picked: dict[int, set[int]] = field(default_factory=dict)  # players' ids, by round

    def __str__(self) -> str:
        return self.entrant.team or " & ".join(player.name for player in self.players)

    @property
    def pk(self) -> int:
        return self.entrant.pk

    @property
    def player_ids(self) -> frozenset[int]:
        return frozenset(player.pk for player in self.players)

    @property
    def squad(self) -> list[Player]:
        return self.players + self.substitutes

    @property
    def is_team(self) -> bool:
        return bool(self.entrant.team) or len(self.squad) > 1

    def fielding(self, player_ids: Iterable[int | None]) -> Self | None:
        """With these playing, if they are as many as usual and all of the squad."""
        wanted = set(player_ids)
        if wanted == self.player_ids:
            return self
        playing = [player for player in self.squad if player.pk in wanted]
        if not len(playing) == len(wanted) == len(self.players):
            return None
        bench = [player for player in self.squad if player.pk not in wanted]
        return replace(self, players=playing, substitutes=bench)

    def in_round(self, round_: int) -> Self:
        return (round_ in self.picked and self.fielding(self.picked[round_])) or self


def lineups(entrants: Iterable[Entrant]) -> list[Lineup]:
    """Give a queryset for a whole field, and a list for one page of it."""
    if isinstance(entrants, QuerySet):
        members = Member.objects.filter(entrant__in=entrants.values("pk"))
    else:
        members = Member.objects.filter(entrant__in=entrants)
    found = {entrant.pk: Lineup(entrant, []) for entrant in entrants}
    roles = "is_substitute", "is_invited", "picked_for"
    named = members.select_related("player")
    named = named.only("entrant_id", *roles, "player__name", "player__slug")
    for member in named.order_by("pk"):
        lineup = found[member.entrant_id]
        if member.is_invited:
            lineup.invited.append(member.player)
        else:
            (lineup.substitutes if member.is_substitute else lineup.players).append(member.player)
        for round_ in member.picked_for:
            lineup.picked.setdefault(round_, set()).add(member.player_id)
    return [found[entrant.pk] for entrant in entrants]


def seated(
    first: Lineup, second: Lineup, sides: Collection[Collection[int | None]]
) -> tuple[Lineup, Lineup] | None:
    """The two as these sides field them, in whichever order the sides come."""
    for one, other in permutations(sides) if len(sides) == 2 else ():
        if (fielded := first.fielding(one)) and (opponents := second.fielding(other)):
            return fielded, opponents
    return None


class Played(NamedTuple):
    """One participant of a match."""

    player_id: int | None
    side: int
    place: int
    score: float | None


@dataclass(frozen=True, slots=True)
class Table:
    round: int
    number: int
    first: Lineup
    second: Lineup
    pairing: Pairing | None = None  # a bracket stores none until there is a result
    status: str = ""  # the match's, if there is one
    result: TableResult | None = None
    scores: Scores = NO_SCORES
    sets: Sets = ()  # the first entrant's points first

    @classmethod
    def read(
        cls,
        pairing: Pairing,
        first: Lineup,
        second: Lineup,
        status: str,
        played: Iterable[Played],
        sets: Sets = (),
    ) -> Self:
        """A match between anyone but these two entrants' squads gives no result."""
        members = defaultdict(list)
        for participant in played:
            members[participant.side].append(participant)
        sides = {frozenset(each.player_id for each in side): side[0] for side in members.values()}
        result, scores, in_order = None, NO_SCORES, Sets()
        fielded = seated(first, second, sides) if status != Status.VOID else None
        first, second = fielded or (first.in_round(pairing.round), second.in_round(pairing.round))
        if fielded:
            one, other = sides[first.player_ids], sides[second.player_ids]
            counted_as = Status.FORFEIT if status == Status.FORFEIT else Status.PLAYED
            result = READ_AS[
                counted_as, 1 + (one.place > other.place), 1 + (other.place > one.place)
            ]
            scores = one.score, other.score
            in_order = sets if one.side < other.side else turned(sets)
        return cls(
            pairing.round, pairing.table, first, second, pairing, status, result, scores, in_order
        )

    @property
    def position(self) -> Position:
        return self.round, self.number

    @property
    def match_id(self) -> int | None:
        return self.pairing.match_id if self.pairing and self.status else None

    @property
    def is_void(self) -> bool:
        return self.status == Status.VOID

    def fault_as_best_of(self, games: int, *, lower_wins: bool = False) -> str:
        sets = [each[:2] for each in self.sets]
        return best_of_fault(games, self.result, self.scores, sets, lower_wins=lower_wins)

    @property
    def win(self) -> Win | None:
        if self.result in FIRST_WON:
            return Win(self.first.pk, self.second.pk)
        return Win(self.second.pk, self.first.pk) if self.result in SECOND_WON else None


@dataclass
class Tournament:
    contest: Contest
    entrants: dict[int, Lineup] = field(default_factory=dict)  # in seeding order
    stored: dict[Position, Table] = field(default_factory=dict)
    pairing_byes: dict[int, Pairing] = field(default_factory=dict)  # by round
    requested_byes: list[Bye] = field(default_factory=list)

    @cached_property
    def rules(self) -> TournamentFormat:
        rules = self.contest.rules
        assert isinstance(rules, TournamentFormat)
        return rules

    @property
    def side_names(self) -> tuple[str, ...]:
        return self.contest.category.side_names or tuple(map(_, self.rules.usual_side_names))

    @cached_property
    def seeds(self) -> list[int]:
        return list(self.entrants)

    @cached_property
    def start_numbers(self) -> dict[int, int]:
        """By entrant, from 1 in seeding order, with late entries last. The TRF has the same."""
        return {pk: number for number, pk in enumerate(self.entrants, start=1)}

    @cached_property
    def withdrawn(self) -> set[int]:
        return {pk for pk, lineup in self.entrants.items() if lineup.entrant.withdrawn}

    @cached_property
    def forfeited_rounds(self) -> dict[int, set[int]]:
        return {pk: set(each.entrant.forfeited_rounds) for pk, each in self.entrants.items()}

    @cached_property
    def wins(self) -> dict[Position, Win]:
        return {position: table.win for position, table in self.stored.items() if table.win}

    @cached_property
    def group_places(self) -> dict[int, int]:
        places = {pk: lineup.entrant.group_place for pk, lineup in self.entrants.items()}
        return {pk: place for pk, place in places.items() if place}

    @cached_property
    def groups(self) -> list[Group]:
        return self.rules.group_tables(self)

    @cached_property
    def group_of(self) -> dict[int, Group]:
        return {each.entrant: group for group in self.groups for each in group.standings}

    @cached_property
    def slots(self) -> list[Slot]:
        return self.rules.bracket(self)

    @cached_property
    def bracket_rounds(self) -> dict[int, RoundName]:
        """The rounds whose tables follow from earlier results, and so need a winner."""
        return {slot.round: slot.round_name for slot in self.slots}

    @cached_property
    def stages(self) -> dict[Position, str]:
        """The matches that have a name of their own, in English: `stage` translates it."""
        return {slot.position: slot.stage for slot in self.slots if slot.stage}

    @cached_property
    def tables(self) -> dict[Position, Table]:
        """Every table at which both entrants are known."""
        bracket_begins = min(self.bracket_rounds, default=inf)
        tables = {at: t for at, t in self.stored.items() if t.round < bracket_begins}
        for slot in self.slots:
            if len(slot.entrants) == 2:
                first, second = (self.entrants[pk].in_round(slot.round) for pk in slot.entrants)
                empty = Table(slot.round, slot.table, first, second)
                tables[slot.position] = self.stored[slot.position] if slot.played else empty
        return tables

    def counted_result(self, table: Table) -> TableResult | None:
        """A void match scores for nobody, and who leaves a fixed draw forfeits what is left."""
        if table.result:
            return table.result
        if table.is_void:
            return TableResult.DOUBLE_FORFEIT
        first, second = (self.forfeited_rounds[each.pk] for each in (table.first, table.second))
        return WALKOVERS.get((table.round in first, table.round in second))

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
        if self.slots:
            return self.slots[-1].round
        return max((round_ for round_, _table in self.stored), default=0)

    @property
    def planned_rounds(self) -> int:
        if not self.rules.pairs_by_round or not self.contest.is_live:
            return self.last_round
        seeded = sum(lineup.entrant.seed is not None for lineup in self.entrants.values())
        planned = self.rules.planned_rounds(seeded, len(self.entrants) - seeded)
        return max(planned, self.last_round)

    @property
    def current_round(self) -> int:
        if self.rules.pairs_by_round:
            return self.last_round
        return min((table.round for table in self.unplayed), default=self.last_round)

    def round_name(self, number: int) -> str:
        name = self.bracket_rounds.get(number)
        return _(name.text) % name.numbers if name else _("Round %d") % number

    @cached_property
    def closing_games(self) -> dict[Position, int]:
        return closing_games(self.rules, self.slots)

    def best_of(self, position: Position) -> int | None:
        """None too where the stored result does not fit, since it was played on other terms."""
        games = self.rules.best_of_by_round.get(position[0])
        games = games or self.closing_games.get(position) or self.rules.best_of
        table = self.tables.get(position)
        return None if games and table and table.fault_as_best_of(games) else games

    def best_of_label(self, position: Position) -> str:
        games = self.best_of(position)
        return _("Best of %d") % games if games else ""

    def stage(self, position: Position) -> str:
        """Such as Final, Round 2 or Group A, round 2."""
        round_, table = position[0], self.tables.get(position)
        if self.groups and table and round_ not in self.bracket_rounds:
            names = {"group": self.group_of[table.first.pk].name, "round": round_}
            return _("Group %(group)s, round %(round)d") % names
        return _(self.stages[position]) if position in self.stages else self.round_name(round_)

    def tables_of(self, round_: int) -> list[Table]:
        return [table for table in self.tables.values() if table.round == round_]

    @cached_property
    def sit_outs(self) -> list[SitOut]:
        asked = [SitOut(b.round, b.entrant_id, BYE_OUTCOMES[b.worth]) for b in self.requested_byes]
        byes = self.pairing_byes.items()
        return asked + [SitOut(round_, bye.first_id) for round_, bye in byes if bye.first_id]

    @cached_property
    def cards(self) -> dict[int, Card]:
        meetings = [
            Meeting(t.round, t.first.pk, t.second.pk, self.counted_result(t), t.scores)
            for t in self.stored.values()
        ]
        return score_cards(self.entrants, meetings, self.sit_outs)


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

    matches, played = {}, defaultdict(list)
    rows = Participant.objects.filter(match__pairing__contest__in=found)
    columns = "match_id", "match__status", "match__sets", *Played._fields
    for match_id, status, sets, *row in rows.values_list(*columns):
        matches[match_id] = status, sets
        played[match_id].append(Played(*row))
    for pairing in Pairing.objects.filter(contest__in=found).order_by("round", "table"):
        tournament = found[pairing.contest_id]
        if pairing.second_id is None:
            tournament.pairing_byes[pairing.round] = pairing
            continue
        assert pairing.first_id
        first, second = (tournament.entrants[pk] for pk in (pairing.first_id, pairing.second_id))
        status, sets = matches.get(pairing.match_id, ("", None))
        table = Table.read(
            pairing, first, second, status, played[pairing.match_id], stored_sets(sets)
        )
        tournament.stored[table.position] = table
    return list(found.values())
