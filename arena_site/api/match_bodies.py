"""What a program sends to write a match, and what it gets back."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from itertools import groupby
from typing import Annotated, Any, Literal

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _
from pydantic import BaseModel, ConfigDict, Field

from arena_site.posts.versions import version_of
from contests.models import Category, Match, Pairing, Player, User
from contests.models.matches import MAX_SCORE
from contests.names import MAX_NAME_LENGTH, clean_name
from contests.players.resolver import MAX_ID_LENGTH, Mention, find_or_create_players, find_players
from contests.results import (
    EARLIEST_YEAR,
    MAX_PARTICIPANTS,
    MAX_PLACE,
    Result,
    SideResult,
    places_from_scores,
    sets_decide,
    with_sets,
)
from contests.set_scores import LONGEST_TEXT, read_sets, turned, write_sets
from contests.transactions import reading
from ratings.engine.tiers import shown
from ratings.queries.disclosure import PublicChange
from ratings.queries.lookups import awaits_replay, find_player, read_ledgers
from ratings.queries.matches import public_changes

LATEST_YEAR = 2999

Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME_LENGTH)]
Slug = Annotated[str, Field(min_length=1, max_length=80, description="The category's slug.")]
Status = Literal["played", "forfeit", "unrated", "void"]
Played = Annotated[
    str,
    Field(
        max_length=40,
        description="An ISO 8601 date, or date and time. Without an offset, it is the site's time.",
        examples=["2025-03-14T19:30:00+01:00"],
    ),
]
FirstSide = Annotated[
    int, Field(ge=1, le=MAX_PARTICIPANTS, description="Who was at home or moved first, from 1.")
]
Title = Annotated[str, Field(max_length=200)]
SetScores = Annotated[
    str,
    Field(
        max_length=LONGEST_TEXT,
        description="Each set's points, side 1's first. Empty for none.",
        examples=["11-9 7-11 11-5"],
    ),
]


class Request(BaseModel):
    # A misspelt field would otherwise be dropped, and a wrong result stored.
    model_config = ConfigDict(frozen=True, strict=True, extra="forbid", allow_inf_nan=False)


class PlayerIn(Request):
    """The slug comes before the external id, and that before the name."""

    name: Name | None = None
    external_id: Annotated[str, Field(min_length=1, max_length=MAX_ID_LENGTH)] | int | None = None
    slug: Annotated[str, Field(min_length=1, max_length=200)] | None = None


class SideIn(Request):
    """Give every side a place, or every side a score, or both. With `sets`, neither is needed."""

    players: list[Name | PlayerIn] = Field([], max_length=MAX_PARTICIPANTS)
    guests: Annotated[int, Field(ge=0, le=MAX_PARTICIPANTS)] = 0
    place: Annotated[int, Field(ge=1, le=MAX_PLACE)] | None = None
    score: Annotated[float, Field(ge=-MAX_SCORE, le=MAX_SCORE)] | None = None


Sides = Annotated[
    list[SideIn],
    Field(
        min_length=2,
        max_length=MAX_PARTICIPANTS,
        examples=[[{"players": ["Ann"], "score": 11}, {"players": ["Bob"], "score": 7}]],
    ),
]


Id = Annotated[int, Field(ge=1, lt=2**63)]
LaterResults = Annotated[
    Literal["void", "keep", "hand-over", "keep-draw", "redraw"] | None,
    Field(description="What becomes of a bracket that has been played on from this result."),
]


class NewMatch(Request):
    category: Slug | None = Field(None, description="A slug. Required without `contest`.")
    sides: Sides
    played: Played | None = None
    status: Status = "played"
    first_side: FirstSide | None = None
    neutral: bool = False
    title: Title = ""
    sets: SetScores = ""
    contest: Slug | None = Field(None, description="Its slug. The result fills an open table.")
    round: Id | None = Field(None, description="As `ready` gives it. It makes a repeat harmless.")
    table: Id | None = None
    use_match: Id | None = Field(None, description="A stored match that is this table's game.")
    another_game: bool = Field(False, description="It is not a game that is stored already.")


class Voiding(Request):
    later_results: LaterResults = None


class Correction(Request):
    """What is left out stays as it is. Only `first_side` can be cleared with null."""

    category: Slug | None = None
    sides: Sides | None = None
    played: Played | None = None
    status: Status | None = None
    first_side: FirstSide | None = None
    neutral: bool | None = None
    title: Title | None = None
    sets: SetScores | None = None
    version: Annotated[str, Field(max_length=64)] | None = Field(
        None, description="From an earlier reply. If the match has changed since, it is refused."
    )
    later_results: LaterResults = None


def new_result(body: NewMatch, user: User, usual: Category | None = None) -> Result:
    category = category_at(body.category) if body.category else usual
    if category is None:
        raise ValidationError(_("Give `category`, or `contest`."))
    result = Result(
        category=category,
        sides=_sides(body.sides, category, user, has_sets=bool(read_sets(body.sets))),
        played=None if body.played is None else read_date(body.played),
        **body.model_dump(include={"status", "first_side", "neutral", "title"}),
    )
    return _with_sets(result, body.sets)


def _with_sets(result: Result, text: str) -> Result:
    """Any places and scores that the sides have must agree with the sets."""
    new = with_sets(result, read_sets(text), winner_given=all(side.place for side in result.sides))
    if any(a.score not in (None, b.score) for a, b in zip(result.sides, new.sides, strict=True)):
        raise ValidationError(_("The scores are not the sets won. Leave them out."))
    return new


def corrected_result(old: Result, body: Correction, user: User) -> Result:
    changes: dict[str, Any] = body.model_dump(
        include={"status", "neutral", "title"}, exclude_none=True
    )
    category = old.category if body.category is None else category_at(body.category)
    if body.played is not None:
        changes["played"] = read_date(body.played)
    if body.sides is not None:
        changes["sides"] = _sides(
            body.sides, category, user, has_sets=bool(read_sets(body.sets or ""))
        )
        # Listing the sides in another order must not hand the first move to somebody else.
        if old.first_side:
            changes["first_side"] = _number_now(old, old.first_side, changes["sides"])
    if "first_side" in body.model_fields_set:
        changes["first_side"] = body.first_side
    new = replace(old, category=category, **changes)
    if body.sets is None:
        return _with_old_sets(old, new) if old.sets and body.sides else new
    if body.sides is None and (sets := read_sets(body.sets)):
        return with_sets(new, sets, winner_given=not sets_decide(new, sets, old))
    return _with_sets(replace(new, sets=()), body.sets)


def _with_old_sets(old: Result, new: Result) -> Result:
    """Sets stay with their players, however the sides are listed, while they fit the result."""
    swapped = _number_now(old, 1, new.sides) == 2 or _number_now(old, 2, new.sides) == 1
    sets = turned(old.sets) if swapped else old.sets
    try:
        return _with_sets(new, write_sets(sets))
    except ValidationError:
        message = _(
            "The match's set scores do not fit these sides. Give `sets` too, empty for none."
        )
        raise ValidationError(message) from None


def _number_now(old: Result, number: int, sides: Sequence[SideResult]) -> int:
    """Where a side is listed now: with its players or, if it had none, with guests alone."""
    players = set(old.sides[number - 1].players)
    holders = [
        now
        for now, side in enumerate(sides, 1)
        if players.intersection(side.players) or not (players or side.players)
    ]
    return holders[0] if len(holders) == 1 else number


def category_at(slug: str) -> Category:
    category = Category.objects.filter(slug=clean_name(slug)).first()
    if category is None:
        raise ValidationError(_("There is no category “%s”.") % slug)
    return category


def read_date(text: str) -> date | datetime:
    for kind in (date, datetime):
        with suppress(ValueError):
            given = kind.fromisoformat(text)
            if not EARLIEST_YEAR <= given.year <= LATEST_YEAR:
                raise ValidationError(_("Check the year in “%s”.") % text)
            if isinstance(given, datetime) and not given.tzinfo:
                return timezone.make_aware(given)
            return given
    raise ValidationError(_("“%s” is not a date such as 2025-03-14 or 2025-03-14T19:30Z.") % text)


def _sides(
    sides: Sequence[SideIn], category: Category, user: User, *, has_sets: bool
) -> list[SideResult]:
    places = [side.place for side in sides if side.place is not None]
    scores = [side.score for side in sides if side.score is not None]
    if not places and has_sets:
        places = [0] * len(sides)  # until the sets decide
    elif not places and len(scores) == len(sides):
        places = places_from_scores(scores, lower_wins=category.lower_score_wins)
    if len(places) < len(sides):
        raise ValidationError(_("Give every side a place, or every side a score and no place."))
    teams = teams_named([side.players for side in sides], user)
    return [
        SideResult(team, place, side.score, side.guests)
        for team, side, place in zip(teams, sides, places, strict=True)
    ]


def teams_named(teams: Sequence[Sequence[str | PlayerIn]], user: User) -> list[list[Player]]:
    """Strangers are created, if the user may add players."""
    named = [player for team in teams for player in team]
    if len(named) > MAX_PARTICIPANTS:
        raise ValidationError(_("A match holds at most %d players.") % MAX_PARTICIPANTS)
    find = find_or_create_players if user.has_perm("contests.add_player") else find_players
    found = iter(find([_mention(player) for player in named if not _slug(player)]))
    return [
        [_player_at(slug) if (slug := _slug(player)) else next(found) for player in team]
        for team in teams
    ]


def _slug(player: str | PlayerIn) -> str | None:
    return None if isinstance(player, str) else player.slug


def _player_at(slug: str) -> Player:
    player = find_player(clean_name(slug))
    if player is None:
        raise ValidationError(_("There is no player at “%(slug)s”.") % {"slug": slug})
    return player


def _mention(player: str | PlayerIn) -> Mention:
    if isinstance(player, str):
        return player, ""
    return player.name or "", "" if player.external_id is None else str(player.external_id)


class WrittenPlayer(BaseModel):
    slug: str
    name: str
    rating: int | None = Field(description="After the match. Null while provisional, or unrated.")
    change: int | None = Field(description="Null unless established before the match.")


class WrittenSide(BaseModel):
    players: list[WrittenPlayer]
    guests: int
    place: int
    score: float | None


class WrittenMatch(BaseModel):
    id: int
    category: str
    played: str = Field(description="A date alone if the time of day is not known.")
    status: str
    first_side: int | None
    neutral: bool
    title: str
    sides: list[WrittenSide]
    sets: SetScores
    version: str = Field(description="Changes whenever the match does. A correction may give it.")
    updating: bool = Field(description="A replay is under way, so no rating is given yet.")
    contest: str | None = Field(description="The slug of the contest in which it is a game.")
    round: int | None
    table: int | None


def match_version(match: Match) -> str:
    rows = match.participants.order_by("side", "pk").values_list("player", "side", "place", "score")
    when, details = (match.played_at, match.time_known), (match.first_side, match.neutral)
    return version_of(
        match.category_id,
        when,
        match.status,
        details,
        match.title,
        list(rows),
        *filter(None, [match.sets]),
    )


def written_match(match_id: int) -> WrittenMatch | None:
    """None if the match has been deleted."""
    with reading():
        match = Match.objects.select_related("category").filter(pk=match_id).first()
        if match is None:
            return None
        [ledger] = read_ledgers(pk=match.category_id)
        updating = awaits_replay(match)
        changes = {} if updating else public_changes(ledger, match_id=match_id)
        rows = match.participants.select_related("player").order_by("side", "pk")
        teams = [list(team) for _side, team in groupby(rows, lambda row: row.side)]
        version = match_version(match)
        seat = Pairing.objects.filter(match=match).values_list("contest__slug", "round", "table")
        contest, round_, table = seat.first() or (None, None, None)
    return WrittenMatch(
        id=match.pk,
        category=match.category.slug,
        played=match.played.isoformat(),
        status=match.status,
        first_side=match.first_side,
        neutral=match.neutral,
        title=match.title,
        sides=[
            WrittenSide(
                players=[
                    _player(row.player, changes.get(row.player.pk)) for row in team if row.player
                ],
                guests=sum(row.player is None for row in team),
                place=team[0].place,
                score=team[0].score,
            )
            for team in teams
        ],
        sets=match.sets or "",
        version=version,
        updating=updating,
        contest=contest,
        round=round_,
        table=table,
    )


def _player(player: Player, public: PublicChange | None) -> WrittenPlayer:
    return WrittenPlayer(
        slug=player.slug,
        name=player.name,
        rating=shown(public.after) if public and public.after is not None else None,
        change=public.shown_change if public else None,
    )
