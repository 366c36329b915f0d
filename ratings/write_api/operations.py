from dataclasses import replace
from functools import partial
from typing import Annotated

from django.http import HttpRequest, JsonResponse
from django.utils.translation import gettext as _
from ninja import Router
from ninja.errors import HttpError
from ninja.params.functions import Header

from contests.models import Match, User
from contests.results import correct_match, record_match, result_of

from .access import BearerToken, write_once
from .replies import Refusal, WrittenMatch
from .requests import Correction, NewMatch, corrected_result, new_result

Key = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        max_length=255,
        description="Any text unique to this write. Sending it again changes nothing.",
    ),
]
REFUSALS = dict.fromkeys([400, 401, 403, 404, 409, 410, 422, 429], Refusal)


def record(request: HttpRequest, body: NewMatch, key: Key = None) -> JsonResponse:
    """Record a match. Unknown players are created if the token's user may add players."""
    return write_once(
        request, key, body, lambda user: record_match(new_result(body, user)), status=201
    )


def correct(request: HttpRequest, match_id: int, body: Correction, key: Key = None) -> JsonResponse:
    """Correct a match. Every rating after it follows."""

    def write(user: User) -> Match:
        match = _match(match_id)
        return correct_match(match, corrected_result(result_of(match), body, user))

    return write_once(request, key, body, write)


def void(request: HttpRequest, match_id: int, key: Key = None) -> JsonResponse:
    """Void a match: it stays on record, and no longer counts."""

    def write(user: User) -> Match:
        match = _match(match_id)
        return correct_match(match, replace(result_of(match), status=Match.Status.VOID))

    return write_once(request, key, None, write)


def _match(match_id: int) -> Match:
    match = Match.objects.filter(pk=match_id).first()
    if match is None:
        raise HttpError(404, _("There is no such match."))
    return match


def add_write_operations(router: Router) -> None:
    """They join the router that reads matches, since two routers cannot share a path."""
    add = partial(router.add_api_operation, tags=["writing"])
    enters, corrects = BearerToken("contests.add_match"), BearerToken("contests.change_match")
    created, changed = {201: WrittenMatch, **REFUSALS}, {200: WrittenMatch, **REFUSALS}
    one = "/matches/{match_id}"
    add("/matches", ["POST"], record, auth=enters, response=created, operation_id="record_match")
    add(one, ["PATCH"], correct, auth=corrects, response=changed, operation_id="correct_match")
    add(f"{one}/void", ["POST"], void, auth=corrects, response=changed, operation_id="void_match")
