"""Recording and correcting results. The admin, the API and contests all come through here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta, tzinfo
from itertools import groupby

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

from contests.formats.ranks import ranks
from contests.models import Category, Match, Participant, Player, Site
from contests.models.matches import GUEST_NAME, MAX_SCORE, Status
from contests.names import clean_name
from contests.players.mentions import TitleFilter
from contests.set_scores import MOST_SETS, Sets, as_scores, sets_won, stored_sets, write_sets
from contests.signals import correction_proposed
from contests.transactions import id_batches, writing

# Allows for clocks and time zones, and still catches a mistyped year.
LATEST_AHEAD = timedelta(days=1)
EARLIEST_YEAR = 1400
MAX_PARTICIPANTS = 100_000
MAX_PLACE = 1_000_000_000


@dataclass(frozen=True, slots=True)
class SideResult:
    players: Sequence[Player]
    place: int
    score: float | None = None
    # How many people without a player stand beside `players`, which may then be empty.
    guests: int = 0

    @property
    def size(self) -> int:
        return len(self.players) + self.guests

    @property
    def member_ids(self) -> list[int | None]:
        return [*(player.pk for player in self.players), *[None] * self.guests]

    @property
    def name(self) -> str:
        return " & ".join(
            [player.name for player in self.players] + [str(GUEST_NAME)] * self.guests
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class Result:
    """All that there is to say about a match. Sides are numbered from 1, as listed."""

    category: Category
    sides: Sequence[SideResult]
    # A date if the time of day is not known; None for now.
    played: datetime | date | None = None
    status: str = Status.PLAYED
    first_side: int | None = None
    neutral: bool = False
    title: str = ""
    # From the point of view of sides[0]. `with_sets` fills in the scores that go with them.
    sets: Sets = ()


def midnight(day: date, zone: tzinfo) -> datetime:
    return datetime.combine(day, time(), zone)


def places_from_scores(scores: Sequence[float], *, lower_wins: bool) -> list[int]:
    """Equal scores share a place: 1, 2, 2, 4."""
    return ranks(scores if lower_wins else [-score for score in scores])


def with_sets(result: Result, sets: Sets, *, winner_given: bool) -> Result:
    """The result with what `read_sets` found in a box, and the scores that go with it.

    If `winner_given`, the places must agree with the sets. If not, they follow from them.
    """
    if not sets:
        return result
    if len(result.sides) != 2:
        raise ValidationError(_("Set scores are for a match between two sides."))
    lower_wins = result.category.lower_score_wins
    scores, sets = as_scores(sets, lower_wins=lower_wins)
    places = places_from_scores(scores, lower_wins=lower_wins)
    if winner_given:
        given = ranks([side.place for side in result.sides])
        if places not in (given, [1, 1]) and result.status != Status.FORFEIT:
            message = _(
                "These scores say that %(winner)s won. Check who won, and that the points of"
                " %(first)s come first."
            )
            winner = result.sides[places.index(1)]
            raise ValidationError(message % {"winner": winner.name, "first": result.sides[0].name})
        places = [side.place for side in result.sides]
    elif sets and places == [1, 1]:
        raise ValidationError(_("The sets are level. Add the deciding one, or say how it ended."))
    sides = [
        replace(side, place=place, score=score)
        for side, place, score in zip(result.sides, places, scores, strict=True)
    ]
    return replace(result, sides=sides, sets=sets)


def sets_decide(corrected: Result, sets: Sets, stored: Result) -> bool:
    """Whether these sets carry the winner with them, in a correction that names no new one.

    First sets never do, since people write the winner's points first. Whoever retires may be ahead.
    """
    won, lost = sets_won(sets)
    return bool(stored.sets) and won != lost and corrected.status != Status.FORFEIT


def result_of(match: Match) -> Result:
    """A stored match, ready for `dataclasses.replace` and `correct_match`."""
    rows = match.participants.select_related("player").order_by("side", "pk")
    teams = {side: list(members) for side, members in groupby(rows, lambda row: row.side)}
    return Result(
        category=match.category,
        sides=[
            SideResult(
                [row.player for row in team if row.player],
                team[0].place,
                team[0].score,
                guests=sum(row.player is None for row in team),
            )
            for team in teams.values()
        ],
        played=(
            match.played_at
            if match.time_known
            else match.played_at.astimezone(Site.load().zone).date()
        ),
        status=match.status,
        first_side=list(teams).index(match.first_side) + 1 if match.first_side in teams else None,
        neutral=match.neutral,
        title=match.title,
        sets=stored_sets(match.sets),
    )


def check_result(result: Result, correcting: Match | None = None) -> None:
    """Raise a ValidationError that lists everything wrong with the result."""
    sides, problems = result.sides, []
    if len(sides) < 2 or not all(side.size and side.guests >= 0 for side in sides):
        problems.append(_("A match needs at least two sides, each with a player."))
    elif not any(side.players for side in sides):
        problems.append(_("A match needs at least one player who is not a guest."))
    seen: set[int] = set()
    for player in (player for side in sides for player in side.players):
        if player.pk in seen:
            problems.append(_("%(name)s is in this match more than once.") % {"name": player.name})
        seen.add(player.pk)
    if sum(side.size for side in sides) > MAX_PARTICIPANTS:
        problems.append(_("A match holds at most %(limit)d players.") % {"limit": MAX_PARTICIPANTS})
    if not all(side.place and 1 <= side.place <= MAX_PLACE for side in sides):
        problems.append(_("Every side needs a place, counted from 1."))
    if not all(side.score is None or abs(side.score) <= MAX_SCORE for side in sides):
        problems.append(_("A score must be an ordinary number."))
    if result.sets and tuple(side.score for side in sides) != sets_won(result.sets):
        problems.append(_("With set scores, a match has two sides, whose scores are the sets won."))
    if len(result.sets) > MOST_SETS:
        problems.append(_("A match holds at most %d sets.") % MOST_SETS)
    if result.first_side is not None and not 1 <= result.first_side <= len(sides):
        problems.append(_("The first side must be one of the match's sides."))
    if result.status not in Status.values:
        problems.append(_("The status must be one of: %s.") % ", ".join(Status.values))
    if len(result.title) > 200:
        problems.append(_("A title holds at most 200 characters."))
    if result.played and result.played.year < EARLIEST_YEAR:
        problems.append(_("The year %d is too long ago.") % result.played.year)
    elif result.played and moment_of(result.played) > timezone.now() + LATEST_AHEAD:
        problems.append(_("The match is dated more than a day ahead."))
    if problems:
        raise ValidationError(problems)
    if correcting:
        correction_proposed.send(Match, match=correcting, result=result)


def record_match(result: Result) -> Match:
    with writing():
        return _store(Match(), result)


def correct_match(match: Match, result: Result) -> Match:
    """Make the match say this instead. It keeps its id, and so its turn among equal times."""
    with writing():
        return _store(match, result)


def moment_of(played: datetime | date | None) -> datetime:
    if played is None:
        return timezone.now().replace(microsecond=0)
    if not isinstance(played, datetime):
        return midnight(played, Site.load().zone)
    return played if played.tzinfo else played.replace(tzinfo=Site.load().zone)


def _store(match: Match, result: Result) -> Match:
    is_correction = match.pk is not None
    check_result(result, match if is_correction else None)
    player_ids = [player.pk for side in result.sides for player in side.players]
    # Under the write lock, so that nobody is merged away between this check and the save.
    found = sum(Player.objects.filter(pk__in=batch).count() for batch in id_batches(player_ids))
    if found < len(player_ids):
        raise ValidationError(_("A player in this match has been merged or deleted."))

    match.category, match.status = result.category, result.status
    match.played_at = moment_of(result.played)
    match.time_known = result.played is None or isinstance(result.played, datetime)
    match.first_side, match.neutral = result.first_side, result.neutral
    match.sets = write_sets(result.sets) or None
    title = clean_name(result.title)
    match.title = title if title in ("", match.title) else TitleFilter().clean(title, player_ids)
    match.save()
    if is_correction:
        match.participants.all().delete()
    Participant.objects.bulk_create(
        Participant(match=match, player=player, side=number, place=side.place, score=side.score)
        for number, side in enumerate(result.sides, 1)
        for player in [*side.players, *[None] * side.guests]
    )
    return match
