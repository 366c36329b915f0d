"""Who may write, how often, and how a retry is told from a new write."""

import json
from collections.abc import Callable
from typing import Annotated, NamedTuple

from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.http import HttpRequest, JsonResponse
from django.utils.translation import gettext as _
from ninja.errors import AuthorizationError, HttpError
from ninja.params.functions import Header
from ninja.security import HttpBearer
from pydantic import BaseModel, Field

from arena_site.api.failures import refusal
from arena_site.api.match_bodies import WrittenMatch, written_match
from contests.core.actor import acting_as
from contests.core.slow_steps import with_slow_steps
from contests.models import IdempotencyKey, Site, Token, User
from contests.models.players import digest
from contests.models.users import hashed
from contests.transactions import writing

Key = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        max_length=255,
        description="Any text unique to this write. Sending it again changes nothing.",
    ),
]


class Refusal(BaseModel):
    detail: str | list[dict[str, object]]
    code: str | None = Field(None, description="Names a refusal that a program can answer.")
    match: WrittenMatch | None = Field(None, description="The match in the way, as it stands.")
    choices: list[str] | None = Field(None, description="What `later_results` may be.")


REFUSALS = dict.fromkeys([400, 401, 403, 404, 409, 410, 411, 413, 422, 429, 503, 507], Refusal)


class Refused(Exception):
    """The write is sound in itself, but does not fit what is stored."""

    def __init__(
        self,
        code: str,
        detail: str,
        *,
        status: int = 409,
        match_id: int | None = None,
        choices: list[str] | None = None,
    ) -> None:
        self.code, self.detail, self.status = code, detail, status
        self.match_id, self.choices = match_id, choices

    def response(self) -> JsonResponse:
        match = written_match(self.match_id) if self.match_id else None
        body = Refusal(detail=self.detail, code=self.code, match=match, choices=self.choices)
        return JsonResponse(body.model_dump(), status=self.status)


class Written(NamedTuple):
    pk: int  # of the match or the contest
    repeated: bool = False  # it had been done already


def require(user: User, permission: str) -> None:
    if not user.has_perm(permission):
        message = _("This token's user lacks the permission %s.") % permission
        raise AuthorizationError(message=message)


class BearerToken(HttpBearer):
    def __init__(self, permission: str) -> None:
        self.permission = permission
        super().__init__()

    def authenticate(self, request: HttpRequest, token: str) -> Token | None:
        if found := Token.with_secret(token):
            require(found.user, self.permission)
        return found


def write_once(
    request: HttpRequest,
    key: str | None,
    body: BaseModel | None,
    write: Callable[[User], Written],
    read: Callable[[int], BaseModel | None],
    *,
    status: int = 200,
) -> JsonResponse:
    """Make the write, unless this token has made it under this key, and `read` what it wrote."""
    token: Token = request.auth  # type: ignore[attr-defined]
    if wait := token.count_write():
        detail = _("This token has made too many writes. Try again in %d seconds.") % wait
        return refusal(429, detail, **{"Retry-After": str(wait)})

    def attempt() -> Written:
        # Writers come in one at a time, so a retry waits here, then finds the first try's key.
        with acting_as(token), writing():
            used = _key_record(token, key, request, body) if key else None
            if used and used.pk:
                return Written(used.subject_id, repeated=True)
            written = write(token.user)
            if used:
                used.subject_id = written.pk
                used.save()
            return written

    try:
        written = with_slow_steps(attempt)
    except ValidationError as error:
        return refusal(422, _sentences(error))
    except Refused as refused:
        return refused.response()
    reply = read(written.pk)
    if reply is None:
        return refusal(410, _("This write was made, but what it wrote has since been deleted."))
    headers = {"Idempotent-Replayed": "true"} if written.repeated else {}
    return JsonResponse(reply.model_dump(), status=status, headers=headers)


def _sentences(error: ValidationError) -> str:
    faults = getattr(error, "message_dict", {NON_FIELD_ERRORS: error.messages})
    return " ".join(
        message if name == NON_FIELD_ERRORS else f"{name}: {message}"
        for name, messages in faults.items()
        for message in messages
    )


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
