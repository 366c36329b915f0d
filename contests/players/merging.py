"""Folds a duplicate player into the real one, and takes that back."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NotRequired, TypedDict

from django.core import serializers
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Exists, Min, OuterRef, Q
from django.utils import timezone
from django.utils.translation import gettext as _

from contests.audit.recording import note_event
from contests.models import Alias, Match, Member, Merge, Participant, Player
from contests.models.announced import AnnouncedModel, AnnouncedQuerySet
from contests.models.audit import Action
from contests.players.anonymising import is_anonymised
from contests.players.facts import fill_in_facts, restore_facts
from contests.players.logins import end_logins, make_room_for_login
from contests.signals import history_changed
from contests.transactions import id_batches, writing


@dataclass(frozen=True)
class Reference:
    model: type[models.Model]
    field: str
    on_delete: Any

    @property
    def label(self) -> str:
        return f"{self.model._meta.label_lower}.{self.field}"

    def rows(self, player: Player) -> models.QuerySet[Any]:
        # A public model's writes must be announced, and its usual manager may hide rows.
        kind: Any = AnnouncedQuerySet if issubclass(self.model, AnnouncedModel) else models.QuerySet
        rows: models.QuerySet[Any] = kind(self.model).filter(**{self.field: player})
        return rows

    def clashes(self, source: Player, target: Player) -> models.QuerySet[Any]:
        """The source's rows that cannot move, since the target may have only one such."""
        found = self.rows(source).none()
        for unique in self._unique_sets():
            if self.field in unique:
                same = {name: OuterRef(name) for name in unique if name != self.field}
                found |= self.rows(source).filter(Exists(self.rows(target).filter(**same)))
        return found

    def move(self, ids: Iterable[int], source: Player, target: Player) -> None:
        for batch in id_batches(ids):
            self.rows(source).filter(pk__in=batch).update(**{self.field: target})

    def _unique_sets(self) -> list[tuple[str, ...]]:
        meta = self.model._meta
        alone = [(field.name,) for field in meta.fields if field.unique]
        return [*alone, *(tuple(constraint.fields) for constraint in meta.total_unique_constraints)]


def references() -> list[Reference]:
    """Participants move by match instead, and the ledger follows them by replay."""
    return [
        Reference(relation.field.model, relation.field.name, relation.on_delete)
        for relation in Player._meta.get_fields(include_hidden=True)
        if isinstance(relation, models.ManyToOneRel)
        and relation.related_model not in {Participant, Merge}
        and relation.on_delete is not models.DO_NOTHING
    ]


class Moved(TypedDict):
    # By match, since a correction replaces a match's participants with new rows.
    matches: list[int]
    # The ids of other rows, by `Reference.label`.
    rows: dict[str, list[int]]
    # Rows that the survivor had already, such as a second starting rating, serialised.
    set_aside: list[dict[str, Any]]
    alias: int | None
    # What the survivor gained of the duplicate's facts, as `set_facts` notes it.
    facts: NotRequired[list[list[Any]]]


def meetings(one: Player, other: Player) -> models.QuerySet[Match]:
    return Match.everything.filter(participants__player=one).filter(participants__player=other)


def check_merge(duplicate: Player, survivor: Player) -> None:
    names = {"duplicate": duplicate, "survivor": survivor}
    if Player.objects.filter(pk__in=[duplicate.pk, survivor.pk]).count() < 2:
        raise ValidationError(_("Choose two different players who have not been merged."))
    if is_anonymised(duplicate) or is_anonymised(survivor):
        raise ValidationError(_("An anonymised player cannot be merged."))
    if met := meetings(duplicate, survivor).order_by("pk").first():
        message = _(
            "%(duplicate)s and %(survivor)s were both in match %(id)d, so they cannot be one "
            "player. If that match is wrong, correct or delete it first."
        )
        raise ValidationError(message % {**names, "id": met.pk})
    if Member.objects.filter(player=duplicate, contest__members__player=survivor).exists():
        message = _("%(duplicate)s and %(survivor)s both entered one contest. Remove one first.")
        raise ValidationError(message % names)


def merge_players(*, duplicate: Player, survivor: Player) -> Merge:
    with writing():
        check_merge(duplicate, survivor)
        duplicate.refresh_from_db()
        survivor.refresh_from_db()
        matches = list(duplicate.participations.values_list("match_id", flat=True))
        _move_participants(matches, duplicate, survivor)
        make_room_for_login(duplicate=duplicate, survivor=survivor)
        moved = Moved(matches=matches, rows={}, set_aside=[], alias=None)
        for reference in references():
            clashes = reference.clashes(duplicate, survivor)
            # Rows that would go with a deleted player go now; a second login just stays behind.
            if reference.on_delete is models.CASCADE and clashes:
                moved["set_aside"] += serializers.serialize("python", clashes)
                clashes.delete()
            rows = reference.rows(duplicate).exclude(pk__in=clashes.values("pk"))
            moved["rows"][reference.label] = list(rows.values_list("pk", flat=True))
            reference.move(moved["rows"][reference.label], duplicate, survivor)
        end_logins([duplicate])
        moved["facts"] = fill_in_facts(duplicate=duplicate, survivor=survivor)
        moved["alias"] = Alias.objects.create(player=survivor, name=duplicate.name).pk
        Player.everything.filter(pk=duplicate.pk).update(merged_into=survivor)
        merge = Merge.objects.create(duplicate=duplicate, survivor=survivor, moved=moved)
        note_event(Action.MERGED, merge.pk, players=[duplicate.pk, survivor.pk])
    return merge


def check_undo(merge: Merge) -> None:
    if merge.undone_at:
        raise ValidationError(_("This merge has been undone."))
    if merge.survivor.merged_into_id:
        message = _("%s has since been merged into another player. Undo that merge first.")
        raise ValidationError(message % merge.survivor)
    if is_anonymised(merge.survivor):
        raise ValidationError(_("The player has been anonymised, so this merge is for good."))


def undo_merge(merge: Merge) -> None:
    """What the duplicate had goes back. Matches entered since stay with the survivor."""
    with writing():
        merge = Merge.objects.select_related("duplicate", "survivor").get(pk=merge.pk)
        check_undo(merge)
        duplicate, survivor = merge.duplicate, merge.survivor
        moved: Moved = merge.moved
        Player.everything.filter(pk=duplicate.pk).update(merged_into=None)
        Alias.objects.filter(pk=moved["alias"] or 0).delete()
        restore_facts(moved.get("facts", []))
        for reference in references():
            reference.move(moved["rows"].get(reference.label, []), survivor, duplicate)
        if survivor.invitations.filter(used_at__gt=merge.created_at).exists():
            # The login that has just gone back is in the survivor's hands.
            end_logins([duplicate])
        for row in serializers.deserialize("python", moved["set_aside"], ignorenonexistent=True):
            if _can_return(row.object):
                row.object.save()
        _move_participants({*moved["matches"], *_contest_matches(duplicate)}, survivor, duplicate)
        merge.undone_at = timezone.now()
        merge.save()
        note_event(Action.MERGE_UNDONE, merge.pk, players=[duplicate.pk, survivor.pk])


def follow_merges(match_id: int, player_ids: Iterable[int], as_of: datetime) -> dict[int, int]:
    """Who the players in an old version of a match are now. For the write that restores it."""
    now = {pk: pk for pk in player_ids}
    for merge in Merge.objects.filter(created_at__lt=as_of, undone_at__gt=as_of).order_by("-pk"):
        if match_id in merge.moved["matches"]:
            now |= {pk: merge.duplicate_id for pk in now if now[pk] == merge.survivor_id}
    for merge in Merge.objects.filter(undone_at=None).defer("moved").order_by("pk"):
        if merge.duplicate_id in now.values():
            now |= {pk: merge.survivor_id for pk in now if now[pk] == merge.duplicate_id}
            # The match has now moved too, so undoing the merge must give it back.
            merge.moved["matches"] = sorted({*merge.moved["matches"], match_id})
            merge.save(update_fields=["moved"])
    return now


def _move_participants(match_ids: Iterable[int], source: Player, target: Player) -> None:
    # Unannounced: a merge is one line of the audit trail, and one replay for each category.
    rows = models.QuerySet[Participant](Participant).filter(player=source)
    for batch in id_batches(match_ids):
        rows.filter(match_id__in=batch).update(player=target)
        by_category = Match.everything.filter(pk__in=batch).values_list("category_id")
        for category_id, since in by_category.annotate(Min("played_at")):
            history_changed.send(Merge, category_id=category_id, since=since)


def _contest_matches(player: Player) -> list[int]:
    """Rounds played since the merge go with the player's place in the contest."""
    entered = Member.objects.filter(player=player).values("contest")
    found = Match.everything.filter(Q(pairing__contest__in=entered) | Q(contest__in=entered))
    return list(found.values_list("pk", flat=True)) if entered.exists() else []


def _can_return(row: models.Model) -> bool:
    """Not if, say, its category has been deleted meanwhile."""
    try:
        row.clean_fields()
    except ValidationError:
        return False
    return True
