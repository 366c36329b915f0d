"""Matches in brief for lists, and one match in full with what it did to each player."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from django.db.models import Count, F, Min, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from contests.formats.ranks import ranks
from contests.models import Match, Member, Participant
from contests.models.matches import GUEST_NAME
from contests.set_scores import Sets, stored_sets, turned
from ratings.models import Entry, Ledger
from ratings.queries.disclosure import PublicChange, is_public, public_change
from ratings.queries.lookups import Named, names_of

# A larger match is told by its size alone.
MOST_NAMED = 64


@dataclass(slots=True)
class SummarySide:
    number: int
    place: int
    score: float | None
    team: str
    players: dict[int, Named] = field(default_factory=dict)
    guests: int = 0


@dataclass(slots=True)
class Summary:
    match: Match
    size: int
    # In finishing order. Of a large match, only the side of the player asked about.
    sides: list[SummarySide]
    # These two are about that player, if the match was rated.
    change: PublicChange | None = None
    finish: tuple[int, int, int] | None = None  # outcome, place, number of sides

    @property
    def is_whole(self) -> bool:
        return self.size <= MOST_NAMED

    def sets_of(self, side: SummarySide) -> Sets:
        """With that side's points first."""
        sets = stored_sets(self.match.sets)
        return turned(sets) if any(other.number < side.number for other in self.sides) else sets


def shown_places(places: Iterable[int]) -> dict[int, int]:
    """From each side's stored place, of which only the order matters, to 1, 2, 2, 4."""
    stored = sorted(places)
    return dict(zip(stored, ranks(stored), strict=True))


def _team_name() -> Subquery:
    """For a participant: their team's name in the contest that the match belongs to, if any."""
    contest = Coalesce(OuterRef("match__contest"), OuterRef("match__pairing__contest"))
    member = Member.objects.filter(contest=contest, player=OuterRef("player_id"))
    return Subquery(member.values("entrant__team"))


def summaries(
    match_ids: Sequence[int], ledgers: Iterable[Ledger], about: int | None = None
) -> dict[int, Summary]:
    """In the order asked for, without any match that has gone. `about` is a player's id."""
    by_id = {ledger.pk: ledger for ledger in ledgers}
    matches = {match.pk: match for match in Match.everything.filter(pk__in=match_ids)}
    everyone = Participant.objects.filter(match_id__in=match_ids)
    sizes: dict[int, int] = dict(everyone.values_list("match_id").annotate(size=Count("*")))
    sides = _sides(sizes, about)
    found = {}
    for pk in match_ids:
        if pk in matches:
            matches[pk].category = by_id[matches[pk].category_id].category
            found[pk] = Summary(matches[pk], sizes.get(pk, 0), sides.get(pk, []))
    if about is not None:
        for entry in (
            Entry.objects.get_queryset().credited().filter(match_id__in=found, player_id=about)
        ):
            summary = found[entry.match_id]
            summary.change = public_change(entry, by_id[entry.category_id].rules)
            summary.finish = entry.outcome, entry.place, entry.sides
    return found


def _sides(sizes: Mapping[int, int], about: int | None) -> dict[int, list[SummarySide]]:
    named = Q(match_id__in=[pk for pk, size in sizes.items() if size <= MOST_NAMED])
    if about is not None:
        large = [pk for pk, size in sizes.items() if size > MOST_NAMED]
        named |= Q(match_id__in=large, player_id=about)
    columns = "match_id", "side", "place", "score", "player_id", "player__name", "player__slug"
    participants = Participant.objects.filter(named).order_by("place", "side", "pk")
    found: dict[int, dict[int, SummarySide]] = defaultdict(dict)
    seated = participants.values_list(*columns, _team_name())
    for match_id, number, place, score, player, name, slug, team in seated:
        side = found[match_id].setdefault(number, SummarySide(number, place, score, ""))
        side.team = side.team or team or ""
        if player is None:
            side.guests += 1
        else:
            side.players[player] = Named(name, slug)
    for sides in found.values():
        places = shown_places(side.place for side in sides.values())
        for side in sides.values():
            side.place = places[side.place]
    return {match_id: list(sides.values()) for match_id, sides in found.items()}


def latest_matches(
    category_id: int | None = None, player_id: int | None = None
) -> QuerySet[Match, int]:
    """Ids, the latest first."""
    matches = Match.objects.order_by("-played_at", "-pk")
    if player_id is None:
        matches = matches.filter(category_id=category_id) if category_id else matches
    else:
        played = Participant.objects.filter(player_id=player_id).values("match_id")
        matches = matches.filter(pk__in=played)
        if category_id:
            # The sum keeps the planner from scanning the category in place of the player.
            matches = matches.alias(unindexed=F("category_id") + 0).filter(unindexed=category_id)
    return matches.values_list("pk", flat=True)


@dataclass(frozen=True, slots=True)
class Participation:
    player: Named  # a guest's slug is empty
    side: int
    place: int
    score: float | None
    in_team: bool
    team: str
    # None if the match is not rated, or not yet.
    change: PublicChange | None

    @property
    def is_guest(self) -> bool:
        return not self.player.slug


class MatchDetail:
    """Slice it with `lines`: a contest may have tens of thousands."""

    def __init__(self, match: Match, ledger: Ledger) -> None:
        self.match, self.ledger = match, ledger
        ordered = match.participants.order_by("place", "side", "pk")
        self._rows = list(ordered.values_list("player_id", "side", "place", "score"))
        self._members: dict[int, int] = {}
        places = {}
        for _, side, place, _ in self._rows:
            self._members[side] = self._members.get(side, 0) + 1
            places[side] = place
        self._places = shown_places(places.values())
        self.side_count, self.is_draw = len(places), len(self._places) == 1

    def __len__(self) -> int:
        return len(self._rows)

    @property
    def player_ids(self) -> Sequence[int | None]:
        return [row[0] for row in self._rows]

    def lines(self, part: slice) -> list[Participation]:
        rows = self._rows[part]
        names = names_of(row[0] for row in rows if row[0])
        changes = public_changes(self.ledger, self.match.pk, player_id__in=names)
        listed = self.match.participants.filter(player_id__in=names)
        teams = {side: team for side, team in listed.values_list("side", _team_name()) if team}
        return [
            Participation(
                names[player] if player else Named(str(GUEST_NAME), ""),
                side,
                self._places[place],
                score,
                self._members[side] > 1,
                teams.get(side, ""),
                changes.get(player),
            )
            for player, side, place, score in rows
        ]


def public_changes(ledger: Ledger, match_id: int, **filters: object) -> dict[int, PublicChange]:
    """What one match did to each player, by id."""
    # While a match moves between categories, its old entries are not this ledger's.
    entries = Entry.objects.get_queryset().within(ledger.pk).filter(match_id=match_id)
    wanted, rules = entries.credited().filter(**filters), ledger.rules
    # A team may run over the edge of a page.
    sides = entries.filter(side__in=wanted.values("side"))
    fewest: dict[int, int] = dict(
        sides.credited().values_list("side").annotate(fewest=Min("credit"))
    )
    return {
        entry.player_id: public_change(
            entry, rules, side_established=is_public("rating_before", fewest[entry.side], 0, rules)
        )
        for entry in wanted
    }
