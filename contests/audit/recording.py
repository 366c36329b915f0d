"""Writes the trail, inside the transaction of the change that it describes."""

from collections.abc import Collection
from enum import StrEnum
from functools import cache
from itertools import groupby
from typing import Any, NotRequired, TypedDict

from contests.core.actor import current_token, current_user
from contests.models import Match, Participant, Revision, RevisionPlayer, Site, User
from contests.models.audit import Action
from contests.transactions import Write, writing


class SideVersion(TypedDict):
    players: list[int]
    place: int
    score: float | None
    guests: NotRequired[int]


class Version(TypedDict):
    category: int
    # In ISO form: a date alone if the time is not known, so that it outlasts a change of zone.
    played: str
    status: str
    first_side: int | None
    neutral: bool
    title: str
    sides: list[SideVersion]
    source: int | None
    sets: NotRequired[str]


class Consent(StrEnum):
    """What made a player's report count."""

    CONFIRMED = "confirmed"
    TIMED_OUT = "timed out"
    TRUSTED = "trusted"
    ADMIN = "admin"


class Reported(TypedDict):
    # Ids of players.
    by: int
    confirmer: int | None
    consent: str


def read_versions(match_ids: Collection[int]) -> dict[int, Version]:
    zone = cache(lambda: Site.load().zone)
    matches = Match.objects.filter(pk__in=match_ids)
    versions = {
        match.pk: Version(
            category=match.category_id,
            played=(
                match.played_at if match.time_known else match.played_at.astimezone(zone()).date()
            ).isoformat(),
            status=match.status,
            first_side=match.first_side,
            neutral=match.neutral,
            title=match.title,
            sides=[],
            source=match.source_id,
        )
        for match in matches
    }
    for match in matches:
        if match.sets:
            versions[match.pk]["sets"] = match.sets
    rows = (
        Participant.objects.filter(match_id__in=versions)
        .order_by("match_id", "side", "player_id")
        .values_list("match_id", "side", "place", "score", "player_id")
    )
    first_sides = {}
    for (match_id, side, place, score), team in groupby(rows, lambda row: row[:4]):
        version = versions[match_id]
        members = [row[4] for row in team]
        players = [pk for pk in members if pk is not None]
        version["sides"].append(SideVersion(players=players, place=place, score=score))
        if guests := len(members) - len(players):
            version["sides"][-1]["guests"] = guests
        if side == version["first_side"]:
            first_sides[match_id] = len(version["sides"])
    # Stored sides may be numbered with gaps; here they count from 1.
    for match_id, version in versions.items():
        version["first_side"] = first_sides.get(match_id)
    return versions


def player_ids(version: Version) -> list[int]:
    return [pk for side in version["sides"] for pk in side["players"]]


def note_event(
    action: Action, subject_id: int, *, user: User | None = None, players: Collection[int] = ()
) -> None:
    with writing() as write:
        revision = _revision(action, user or current_user(), subject_id=subject_id)
        revision.save()
        write.revisions.append(revision.pk)
        RevisionPlayer.objects.bulk_create(
            RevisionPlayer(revision=revision, player_id=pk) for pk in players
        )


def remember_versions(match_ids: list[int], write: Write, **kwargs: Any) -> None:
    """Keep how the matches stood when this write first touched them."""
    # A match that the write has touched without this call is one that it created.
    unseen = [pk for pk in match_ids if pk not in write.versions and pk not in write.matches]
    if unseen and write.audited:
        write.versions.update(dict.fromkeys(unseen) | read_versions(unseen))


def note_changes(match_ids: list[int], write: Write, **kwargs: Any) -> None:
    if not write.audited:
        return
    versions, revisions = read_versions(match_ids), []
    for pk in match_ids:
        before, after = write.versions.get(pk), versions.get(pk)
        write.versions[pk] = after
        if before != after:
            action = Action.RESTORED if pk in write.restored else _action(before, after)
            change = {"before": before, "after": after, "reported": write.reported.get(pk)}
            revisions.append(_revision(action, current_user(), match_id=pk, **change))
    write.revisions += [line.pk for line in Revision.objects.bulk_create(revisions)]
    RevisionPlayer.objects.bulk_create(
        RevisionPlayer(revision=line, player_id=pk)
        for line in revisions
        for pk in {pk for kept in (line.before, line.after) if kept for pk in player_ids(kept)}
    )


def _revision(action: Action, user: User | None, **subject: Any) -> Revision:
    token = current_token()
    return Revision(
        action=action,
        user_id=user.pk if user else None,
        token_id=token.pk if token else None,
        **subject,
    )


def _action(before: Version | None, after: Version | None) -> Action:
    if before is None:
        return Action.ENTERED
    if after is None:
        return Action.DELETED
    voided = after["status"] == Match.Status.VOID != before["status"]
    return Action.VOIDED if voided else Action.CORRECTED
