"""Writes the trail, inside the transaction of the change that it describes."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from contests.actor import current_actor
from contests.models import Match, User
from contests.models.revisions import Action, Revision
from contests.transactions import Write, writing

from .versions import Version, read_versions

_paused = ContextVar("audit paused", default=False)


@contextmanager
def unaudited() -> Iterator[None]:
    """Matches written in the block get no line of their own: it is one event, or none."""
    reset = _paused.set(True)
    try:
        yield
    finally:
        _paused.reset(reset)


def note_event(action: Action, subject_id: int, *, user: User | None = None) -> None:
    with writing() as write:
        revision = _revision(write, action, user or current_actor())
        revision.subject_id = subject_id
        revision.save()


def remember_versions(match_ids: list[int], write: Write) -> None:
    """Keep how the matches stood when this write first touched them."""
    known = _known_versions(write)
    if _paused.get():
        # The block may end before the write does, which is when changes are noted.
        write.notes.setdefault("unaudited", set()).update(match_ids)
    # One that the write has already touched without a warning is new.
    elif unseen := [pk for pk in match_ids if pk not in known and pk not in write.touched]:
        known.update(dict.fromkeys(unseen) | read_versions(unseen))


def note_changes(match_ids: list[int], write: Write) -> None:
    if _paused.get():
        return
    match_ids = [pk for pk in match_ids if pk not in write.notes.get("unaudited", ())]
    known, versions, revisions = _known_versions(write), read_versions(match_ids), []
    for pk in match_ids:
        before, after = known.get(pk), versions.get(pk)
        known[pk] = after
        if before != after:
            restored = pk in write.notes.get("restored", ())
            action = Action.RESTORED if restored else _action(before, after)
            revision = _revision(write, action, current_actor())
            revision.match_id, revision.before, revision.after = pk, before, after
            revisions.append(revision)
    Revision.objects.bulk_create(revisions)


def _known_versions(write: Write) -> dict[int, Version | None]:
    known: dict[int, Version | None] = write.notes.setdefault("versions", {})
    return known


def _action(before: Version | None, after: Version | None) -> Action:
    if before is None:
        return Action.ENTERED
    if after is None:
        return Action.DELETED
    voided = after["status"] == Match.Status.VOID != before["status"]
    return Action.VOIDED if voided else Action.CORRECTED


def _revision(write: Write, action: Action, user: User | None) -> Revision:
    return Revision(
        action=action,
        user_id=user.pk if user else None,
        username=user.username if user else "",
        token_name=write.notes.get("token", ""),
    )
