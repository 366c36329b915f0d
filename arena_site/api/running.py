"""Running a contest. Each step that finds itself done already answers as a repeat."""

from collections.abc import Callable
from typing import Annotated, Any

from django.core.exceptions import ValidationError
from django.http import HttpRequest, JsonResponse
from django.utils.translation import gettext as _
from ninja.errors import HttpError
from pydantic import BaseModel, Field

from arena_site.api import contests
from arena_site.api.access import REFUSALS, BearerToken, Key, Refused, Written, require, write_once
from arena_site.api.contest_bodies import (
    Draft,
    Entry,
    EntryList,
    Players,
    Scoreboard,
    store_entry,
    store_scoreboard,
)
from arena_site.api.contests import FullContestOut, written_contest
from arena_site.api.match_bodies import Request, teams_named
from contests.formats import format_named
from contests.formats.base import MAX_ROUNDS
from contests.importing import problems
from contests.models import Contest, User
from contests.models.contests import Seeding, State
from contests.running import lifecycle
from contests.running.rounds import pair_next_round
from contests.running.sign_up import drop_absent
from contests.running.tournaments import read_tournament
from contests.running.withdrawals import withdraw
from ratings.queries.contest_ratings import seeding_ratings

# Ninja serves an address from one router only, so these writes join the reads.
router = contests.router

WRITE: dict[str, Any] = {
    "auth": BearerToken("contests.change_contest"),
    "response": {200: FullContestOut, **REFUSALS},
    "tags": ["running contests"],
}


class Start(Request):
    drop_absent: bool = Field(default=False, description="Remove those who have not checked in.")


class NextRound(Request):
    round: Annotated[int, Field(ge=1, le=MAX_ROUNDS)] | None = Field(
        default=None, description="The one to pair. If it is paired already, nothing changes."
    )


class Withdrawal(Request):
    players: Players = Field(description="Naming one player of a team withdraws the team.")


class Finish(Request):
    anyway: bool = Field(
        default=False, description="Despite what is unsettled, such as pending runs."
    )


# What a request without a body means.
PLAIN_START, NEXT_ROUND, PLAIN_FINISH = Start(), NextRound(), Finish()


@router.put("/contests/{slug}", operation_id="put_contest", **WRITE)
def put_contest(request: HttpRequest, slug: str, body: Draft, key: Key = None) -> JsonResponse:
    """Create a draft, or change one."""

    def write(user: User) -> Written:
        contest = Contest.objects.filter(slug=slug).first() or Contest(slug=slug)
        if not contest.pk:
            require(user, "contests.add_contest")
        values = body.values()
        entries = EntryList(body, user) if "entrants" in body.model_fields_set else None
        if contest.pk and _says(contest, values) and (not entries or entries.is_that_of(contest)):
            return Written(contest.pk, repeated=True)
        if contest.state != State.DRAFT:
            raise Refused("started", _("The contest has started, so it cannot be put again."))
        for name, value in values.items():
            setattr(contest, name, value)
        contest.full_clean()
        contest.save()
        if entries:
            entries.store(contest)
        size = contest.entrants.filter(withdrawn=False).count()
        lifecycle.check_size(format_named(contest.format), size)
        return Written(contest.pk)

    return write_once(request, key, body, write, written_contest)


def _says(contest: Contest, values: dict[str, Any]) -> bool:
    """Apart from what starting it has added: today's date, and settings drawn by lot."""
    if contest.state != State.DRAFT:
        values = values | {"settings": contest.settings | values.get("settings", {})}
    if contest.started_at:
        values = values | {"date": contest.date}
    return all(getattr(contest, name) == value for name, value in values.items())


def _take_step(
    request: HttpRequest,
    slug: str,
    key: str | None,
    body: BaseModel | None,
    step: Callable[[Contest, User], bool],
) -> JsonResponse:
    """`step` returns whether there was anything left to do."""

    def write(user: User) -> Written:
        contest = Contest.objects.filter(slug=slug).first()
        if contest is None:
            raise HttpError(404, _("There is no such contest."))
        return Written(contest.pk, repeated=not step(contest, user))

    return write_once(request, key, body, write, written_contest)


@router.post("/contests/{slug}/entrants", operation_id="enter", **WRITE)
def enter(request: HttpRequest, slug: str, body: Entry, key: Key = None) -> JsonResponse:
    """Enter one entrant or check them in. After the start, it is a late entry or a return."""

    def step(contest: Contest, user: User) -> bool:
        return store_entry(contest, body, user)

    return _take_step(request, slug, key, body, step)


@router.post("/contests/{slug}/start", operation_id="start_contest", **WRITE)
def start(
    request: HttpRequest, slug: str, body: Start = PLAIN_START, key: Key = None
) -> JsonResponse:
    """Seed the entrants, and make the draw or pair the first round."""

    def step(contest: Contest, user: User) -> bool:
        if contest.state != State.DRAFT:
            return False
        if body.drop_absent:
            drop_absent(contest)
        ratings = seeding_ratings(contest) if contest.seeding == Seeding.RATING else None
        lifecycle.start(contest, ratings=ratings)
        return True

    return _take_step(request, slug, key, body, step)


@router.post("/contests/{slug}/rounds", operation_id="pair_round", **WRITE)
def pair(
    request: HttpRequest, slug: str, body: NextRound = NEXT_ROUND, key: Key = None
) -> JsonResponse:
    """Pair the next round of a Swiss, once the last has all its results."""

    def step(contest: Contest, user: User) -> bool:
        tournament = read_tournament(contest) if contest.is_tournament else None
        if not (tournament and tournament.rules.pairs_by_round):
            raise Refused("nothing_to_pair", _("This format's rounds need no pairing."))
        last = tournament.last_round
        # Starting pairs the first round. A later one with no result yet is what this asked for.
        fresh = last > 1 and not any(table.match_id for table in tournament.tables_of(last))
        number = body.round or (last if fresh and tournament.unplayed else last + 1)
        if number <= last:
            return False
        if last and last >= tournament.planned_rounds:
            raise Refused("nothing_to_pair", _("All %d rounds have been paired.") % last)
        pair_next_round(contest, number)
        return True

    return _take_step(request, slug, key, body, step)


@router.post("/contests/{slug}/withdrawals", operation_id="withdraw", **WRITE)
def withdrawals(request: HttpRequest, slug: str, body: Withdrawal, key: Key = None) -> JsonResponse:
    """They forfeit what is undecided, and are not paired again."""

    def step(contest: Contest, user: User) -> bool:
        [players] = teams_named([body.players], user)
        entrant_of = dict(contest.members.values_list("player_id", "entrant_id"))
        if stranger := next((each for each in players if each.pk not in entrant_of), None):
            names = {"name": stranger.name, "contest": contest}
            raise ValidationError(_("%(name)s is not an entrant in %(contest)s.") % names)
        named = {entrant_of[player.pk] for player in players}
        leaving = list(contest.entrants.filter(pk__in=named, withdrawn=False).order_by("pk"))
        for entrant in leaving:
            withdraw(entrant)
        return bool(leaving)

    return _take_step(request, slug, key, body, step)


@router.post("/contests/{slug}/finish", operation_id="finish_contest", **WRITE)
def finish(
    request: HttpRequest, slug: str, body: Finish = PLAIN_FINISH, key: Key = None
) -> JsonResponse:
    """Results can still be corrected afterwards."""

    def step(contest: Contest, user: User) -> bool:
        if contest.state == State.FINISHED:
            return False
        if not body.anyway and (warning := lifecycle.warning_before_finish(contest)):
            raise Refused("unsettled", _("%s Send `anyway` to finish it so.") % warning)
        lifecycle.finish(contest)
        return True

    return _take_step(request, slug, key, body, step)


@router.put("/contests/{slug}/standings", operation_id="put_standings", **WRITE)
def standings(request: HttpRequest, slug: str, body: Scoreboard, key: Key = None) -> JsonResponse:
    """Replace the whole scoreboard. Putting it again corrects it, and every rating follows."""

    def step(contest: Contest, user: User) -> bool:
        if not contest.is_scoreboard:
            raise Refused("no_scoreboard", _("This contest's standings follow from its matches."))
        if contest.state == State.FINISHED and not body.final:
            raise Refused("finished", _("The contest is finished, so its scoreboard is final."))
        try:
            store_scoreboard(contest, body, user)
        except problems.Refused as refusal:
            raise ValidationError(str(refusal)) from refusal
        return True

    return _take_step(request, slug, key, body, step)
