"""Deleting the rows of an import that nobody can see, a batch at a time."""

from django.db import models
from django.db.models import ProtectedError
from django.utils.translation import gettext as _

from contests.bulk import Batches
from contests.models import Category, Import, Match, Player
from contests.models.imports import Receipt
from contests.progress import Progress
from contests.transactions import writing

# In the order in which they can be deleted. Each player costs several queries.
ROWS_PER_BATCH: dict[type[models.Model], int] = {Receipt: 10_000, Match: 2000, Player: 200}


def clear_away(source: Import, progress: Progress) -> None:
    batches = Batches()
    for model, size in ROWS_PER_BATCH.items():
        # A plain queryset, since removing hidden rows changes nothing that needs announcing.
        rows: models.QuerySet[models.Model] = models.QuerySet(model).filter(source=source)
        total, done = rows.count(), 0
        while ids := list(rows.order_by().values_list("pk", flat=True)[:size]):
            with batches.next():
                rows.filter(pk__in=ids).delete()
            done += len(ids)
            progress(_("Clearing away"), done, total)
    source.refresh_from_db()
    for pk in source.changes.get("categories", ()):
        _delete_if_unused(pk)
    Import.objects.filter(pk=source.pk).update(seen_at=None, changes={})


def _delete_if_unused(category_id: int) -> None:
    try:
        with writing():
            Category.objects.filter(pk=category_id, starting_ratings=None).delete()
    except ProtectedError:
        pass
