"""Who may write, how often, and how a retry is told from a new write."""

import json
from collections.abc import Callable

from django.core.exceptions import ValidationError
from django.http import HttpRequest, JsonResponse
from django.utils.translation import gettext as _
from ninja.errors import AuthorizationError, HttpError
from ninja.security import HttpBearer
from pydantic import BaseModel

from arena_site.api.match_bodies import Conflict, written_match
from contests.core.actor import acting_as
from contests.models import IdempotencyKey, Match, Site, Token, User
from contests.models.players import digest
from contests.models.users import hashed
from contests.transactions import writing


class BearerToken(HttpBearer):
    def __init__(self, permission: str) -> None:
        self.permission = permission
        super().__init__()

    def authenticate(self, request: HttpRequest, token: str) -> Token | None:
        found = Token.with_secret(token)
        if found and not found.user.has_perm(self.permission):
            message = _("This token's user lacks the permission %s.") % self.permission
            raise AuthorizationError(message=message)
        return found


class Outdated(Exception):
    """The write gave a version that the match no longer has."""

    def __init__(self, match_id: int) -> None:
        self.match_id = match_id


def write_once(
    request: HttpRequest,
    key: str | None,
    body: BaseModel | None,
    write: Callable[[User], Match],
    *,
    status: int = 200,
) -> JsonResponse:
    """Make the write, unless this token has made it under this key, and answer with the match."""
    token: Token = request.auth  # type: ignore[attr-defined]
    if wait := token.count_write():
        detail = _("This token has made too many writes. Try again in %d seconds.") % wait
        return JsonResponse({"detail": detail}, status=429, headers={"Retry-After": str(wait)})
    try:
        # Writers come in one at a time, so a retry waits here, then finds the first try's key.
        with acting_as(token), writing():
            used = _key_record(token, key, request, body) if key else None
            repeated = used is not None and used.pk is not None
            match_id = used.subject_id if used and repeated else write(token.user).pk
            if used and not repeated:
                used.subject_id = match_id
                used.save()
    except ValidationError as error:
        raise HttpError(422, " ".join(error.messages)) from error
    except Outdated as outdated:
        detail = _("The match has changed since that version.")
        conflict = Conflict(detail=detail, match=written_match(outdated.match_id))
        return JsonResponse(conflict.model_dump(), status=409)
    match = written_match(match_id)
    if match is None:
        raise HttpError(410, _("This write was made, but match %d has been deleted.") % match_id)
    headers = {"Idempotent-Replayed": "true"} if repeated else {}
    return JsonResponse(match.model_dump(), status=status, headers=headers)


def _key_record(
    token: Token, key: str, request: HttpRequest, body: BaseModel | None
) -> IdempotencyKey:
    """The stored record of this key, or an unsaved one if the key is new."""
    content = body.model_dump(exclude_unset=True) if body else None
    asked = digest(json.dumps([request.method, request.path, content]), Site.load().salt)
    stored = IdempotencyKey.objects.filter(token=token, key_hash=hashed(key)).first()
    if stored and stored.request_digest != asked:
        raise HttpError(409, _("This Idempotency-Key has been used for a different request."))
    return stored or IdempotencyKey(token=token, key_hash=hashed(key), request_digest=asked)
