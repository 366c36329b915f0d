"""Taking an import back: one short write hides it, and its rows are cleared away afterwards."""

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Exists, Min, OuterRef, Subquery
from django.dispatch import Signal
from django.utils import timezone
from django.utils.translation import gettext as _

from contests.audit.recording import note_event
from contests.importing.changes import restore_matches, restore_starts
from contests.models import Import, Match, Participant, Player
from contests.models.imports import Receipt
from contests.models.revisions import Action
from contests.signals import history_changed
from contests.transactions import id_batches, writing

# Sent inside the write that hides an import, before anything else. `source`.
undoing = Signal()


def hide(source: Import) -> None:
    """The caller then keeps the import alive while it calls `clear_away`."""
    with writing():
        source.refresh_from_db()
        if source.state != Import.State.DONE:
            raise ValidationError(_("This import is not in effect, so it cannot be undone."))
        if Import.objects.filter(seen_at__isnull=False).exists():
            raise ValidationError(_("Another import is under way. Undo this one afterwards."))
        undoing.send(Import, source=source)
        restore_matches(source.changes.get("replaced", []))
        restore_starts(source.changes.get("starts", []))
        for batch in id_batches(source.changes.get("ids", [])):
            Player.objects.filter(pk__in=batch).update(external_id=None)
        _hand_over_players_in_use(source)

        matches = Match.everything.filter(source=source)
        # Later files may have found these matches here. Imported again, they must add them.
        Receipt.objects.exclude(source=source).filter(match_id__in=matches.values("pk")).delete()
        for category_id, since in matches.values_list("category").annotate(Min("played_at")):
            history_changed.send(Import, category_id=category_id, since=since)
        source.state, source.seen_at = Import.State.UNDONE, timezone.now()
        source.save()
        note_event(Action.IMPORT_UNDONE, source.pk)


def _hand_over_players_in_use(source: Import) -> None:
    """They stay: with the import of another of their matches, or as if entered by hand."""
    players = Player.everything.filter(source=source)
    kept = players.exclude(merged_into=None)
    for relation in Player._meta.get_fields(include_hidden=True):
        if isinstance(relation, models.ForeignObjectRel) and _keeps_a_player(relation.field.model):
            rows: models.QuerySet[models.Model] = models.QuerySet(relation.field.model)
            kept |= players.filter(Exists(rows.filter(**{relation.field.name: OuterRef("pk")})))
    kept.update(source=None)
    elsewhere = Participant.objects.filter(
        player=OuterRef("pk"), match__in=Match.objects.exclude(source=source)
    )
    heir = Subquery(elsewhere.order_by("match").values("match__source")[:1])
    players.filter(Exists(elsewhere)).update(source=heir)


def _keeps_a_player(model: type[models.Model]) -> bool:
    """An alias, a login or an entry in a contest does. What is derived from results does not."""
    is_derived = model._meta.app_label != Player._meta.app_label
    return not is_derived and model is not Participant
