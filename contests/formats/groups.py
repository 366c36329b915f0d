"""Round-robin groups, and then a knockout between the best of each."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from string import ascii_uppercase

from pydantic import Field

from contests.formats.base import (
    QUALIFYING,
    Group,
    Origin,
    Pairs,
    Plan,
    PointsTournament,
    Results,
    Seat,
    Slot,
    gettext_noop,
)
from contests.formats.brackets import (
    WAITING,
    Feed,
    NumberedBracket,
    in_bracket_order,
    in_pairs,
    rounds_for,
    seed_order,
)
from contests.formats.cards import Outcome
from contests.formats.knockout import THIRD_PLACE, Knockout, knockout_ranks, knockout_round_name
from contests.formats.ranks import SortKey, shared_ranks
from contests.formats.round_robin import berger_rounds
from contests.formats.tiebreaks import ROUND_ROBIN_ORDER, EntrantStanding, TieBreak, standings

LARGEST_GROUP = 32
GROUP_PLACE = gettext_noop("Group %(group)s, place %(place)d")


class GroupsThenKnockout(PointsTournament):
    name = "groups-then-knockout"
    label = gettext_noop("Groups, then a knockout")
    settings_heading = ""
    most_entrants = 256
    has_bracket = has_groups = True
    views = "groups", "pairings", "bracket"
    start_options = {
        "groups": gettext_noop("Groups (empty for about four in each)"),
        "qualifiers": gettext_noop("Go through from each group"),
        **Knockout.start_options,
    }
    totals = ()
    exported_tie_breaks = ()
    usual_tie_breaks = ROUND_ROBIN_ORDER

    groups: int | None = Field(
        default=None,
        ge=1,
        le=128,
        title=gettext_noop("number of groups"),
        description=gettext_noop("If empty, there are about four entrants in each."),
    )
    qualifiers: int = Field(
        default=2, ge=1, le=LARGEST_GROUP, title=gettext_noop("go through from each group")
    )
    third_place: bool = Field(default=False, title=gettext_noop("third-place match"))

    @property
    def tie_break_order(self) -> Sequence[TieBreak]:
        """Ratings change after the draw, so they must not decide it."""
        chosen = [each for each in self.tie_breaks if each is not TieBreak.RATING_CHANGE]
        return chosen or self.usual_tie_breaks

    def draw(self, seeds: Sequence[int]) -> list[list[int]]:
        """Snake seeding: A B C C B A A B C."""
        count = self.groups or max(1, (len(seeds) + 2) // 4)
        groups = defaultdict(list)
        for index, entrant in enumerate(seeds):
            lap, step = divmod(index, count)
            groups[count - 1 - step if lap % 2 else step].append(entrant)
        return list(groups.values())

    def reason_not_to_start(self, entrants: int) -> str:
        sizes = list(map(len, self.draw(range(entrants))))
        if min(sizes) < 2:
            return gettext_noop("Each group needs at least two entrants. Set fewer groups.")
        if max(sizes) > LARGEST_GROUP:
            return gettext_noop("A group takes at most 32 entrants. Set more groups.")
        if min(sizes) < self.qualifiers:
            return gettext_noop("More would go through than the smallest group has entrants.")
        if len(sizes) * self.qualifiers < 2:
            return gettext_noop("At least two entrants must go through to the knockout.")
        return ""

    def plan(self, entrants: int) -> Plan:
        rounds = self.schedule(range(entrants))
        through = sum(min(len(group), self.qualifiers) for group in self.draw(range(entrants)))
        matches = sum(map(len, rounds)) + through - 1
        return Plan(self.name, len(rounds) + rounds_for(through), matches)

    def schedule(self, seeds: Sequence[int]) -> list[Pairs]:
        rounds: dict[int, Pairs] = defaultdict(list)
        for group in self.draw(seeds):
            for number, pairs in enumerate(berger_rounds(group)):
                rounds[number] += pairs
        return list(rounds.values())

    def group_tables(self, results: Results) -> list[Group]:
        rounds = len(self.schedule(results.seeds))
        return [
            self._group(group_name(index), members, rounds, results)
            for index, members in enumerate(self.draw(results.seeds))
        ]

    def _group(self, name: str, members: list[int], rounds: int, results: Results) -> Group:
        cards = {pk: results.cards[pk][:rounds] for pk in members}
        table = standings(
            cards,
            self.points,
            self.tie_break_order,
            round_robin=True,
            direct_encounter=self.direct_encounter,
        )
        turns = (turn for card in cards.values() for turn in card if turn.opponent is not None)
        played = sum(turn.outcome is not Outcome.PENDING for turn in turns)
        left = {pk for pk in members if QUALIFYING in results.forfeited_rounds.get(pk, ())}
        by_hand = all(pk in results.group_places for pk in members)
        places = results.group_places if by_hand else {each.entrant: each.rank for each in table}
        # The sort is stable, so those whom nothing separates stay in seeding order.
        table.sort(key=lambda each: (each.entrant in left, places[each.entrant]))
        staying = [each.entrant for each in table if each.entrant not in left]
        settled = by_hand or played == len(members) * (len(members) - 1)
        deciding = [places[pk] for pk in staying[: self.qualifiers + 1]]
        return Group(
            name,
            [replace(each, group=name, group_place=n) for n, each in enumerate(table, start=1)],
            going_through=staying[: self.qualifiers],
            settled=settled,
            by_hand=by_hand,
            by_seed=settled and len(set(deciding)) < len(deciding),
        )

    def bracket(self, results: Results) -> list[Slot]:
        groups = results.groups

        def feed(group: Group, place: int) -> Feed:
            entrant = dict(enumerate(group.going_through, start=1)).get(place)
            seat = Seat(entrant) if group.settled else WAITING
            return Feed(seat, Origin(GROUP_PLACE, {"group": group.name, "place": place}))

        seeding = knockout_seeding(len(groups), self.qualifiers)
        column = in_bracket_order([feed(groups[index], place) for index, place in seeding])
        bracket = NumberedBracket(results, after_round=len(self.schedule(results.seeds)))
        rounds, beaten = rounds_for(len(seeding)), []
        for number in range(1, rounds + 1):
            name = knockout_round_name(number, rounds, gettext_noop("Knockout round %d"))
            stage = name.text if number == rounds else ""
            column, losers = bracket.add_round(in_pairs(column), name, stage=stage)
            if number == rounds - 1:
                beaten = [each for each in losers if each]
        if self.third_place and len(beaten) == 2:
            third = bracket.slot(beaten[0], beaten[1], name)
            bracket.slots.append(replace(third, stage=THIRD_PLACE, for_third_place=True))
        return bracket.slots

    def standings(
        self, results: Results, rating_changes: Mapping[int, float]
    ) -> list[EntrantStanding]:
        """By the round reached. Those out in the groups share a rank by their place there."""
        lines = {each.entrant: each for group in results.groups for each in group.standings}
        knockout = knockout_ranks(results.seeds, results.slots)
        keys: dict[int, SortKey] = dict.fromkeys(results.seeds, ())
        for group in results.groups:
            for each in group.standings:
                through = each.entrant in group.going_through or not group.settled
                keys[each.entrant] = (
                    (0, knockout[each.entrant]) if through else (each.group_place or 0,)
                )
        return [replace(lines[pk], rank=rank) for pk, rank in shared_ranks(keys).items()]


def group_name(index: int) -> str:
    """A to Z, and then AA."""
    laps, letter = divmod(index, len(ascii_uppercase))
    return (group_name(laps - 1) if laps else "") + ascii_uppercase[letter]


@lru_cache(maxsize=64)
def knockout_seeding(groups: int, qualifiers: int) -> tuple[tuple[int, int], ...]:
    """The group (from 0) and the place in it of each seed of the knockout.

    Group winners are the top seeds, in the order of their groups, then the runners-up, and so on.
    The bracket is cut into as many parts (halves, quarters…) as it takes for each of a group's
    qualifiers to have their own. That is an edge colouring: seeds are the edges between places
    and parts, and groups the colours. By König's theorem there always is one.
    """
    rounds = rounds_for(groups * qualifiers)
    part_of = {
        seed - 1: row >> (rounds - rounds_for(qualifiers))
        for row, seed in enumerate(seed_order(2**rounds))
    }
    # The seed that each group has, in each place and in each part.
    in_place: dict[int, dict[int, int]] = defaultdict(dict)
    in_part: dict[int, dict[int, int]] = defaultdict(dict)

    def ends(seed: int) -> tuple[dict[int, int], dict[int, int]]:
        return in_place[seed // groups], in_part[part_of[seed]]

    for seed in range(groups * qualifiers):
        group, spare = (next(g for g in range(groups) if g not in end) for end in ends(seed))
        # If the group has a seed in this part already, it trades seeds with one that has none.
        chain: list[tuple[int, int]] = []
        last, colours = seed, (group, spare)
        while (clash := ends(last)[1 - len(chain) % 2].get(colours[len(chain) % 2])) is not None:
            chain.append((last := clash, len(chain) % 2))
        for traded, colour in chain:
            for end in ends(traded):
                del end[colours[colour]]
        for traded, colour in [*chain, (seed, 1)]:
            for end in ends(traded):
                end[colours[1 - colour]] = traded
    # Trading may have moved the winners, so each colour takes the name of its winner's seed.
    seated = {
        seed: (in_place[0][colour], place + 1)
        for place, seeds in in_place.items()
        for colour, seed in seeds.items()
    }
    return tuple(seated[seed] for seed in range(groups * qualifiers))
