"""The base of every model that visitors can see: no write to one goes unannounced."""

from collections.abc import Iterable, Sequence
from typing import Any, Self, TypeVar

from django.db import models

from contests.transactions import id_batches, writing


class AnnouncedModel(models.Model):
    # True on models that ratings depend on, which then say what changed in `announce`.
    announces = False

    class Meta:
        abstract = True

    def save(self, *args: Any, **options: Any) -> None:
        with writing():
            self.announce_ids([self.pk] if self.pk else [], before=True)
            self.announce_arrivals([self])
            super().save(*args, **options)
            self.announce_ids([self.pk], before=False)

    def delete(self, *args: Any, **options: Any) -> tuple[int, dict[str, int]]:
        with writing():
            self.announce_ids([self.pk], before=True)
            return super().delete(*args, **options)

    @classmethod
    def announce_ids(cls, ids: Iterable[int], *, before: bool) -> None:
        if cls.announces:
            for batch in id_batches(ids):
                cls.announce(cls._base_manager.filter(pk__in=batch), before=before)

    @classmethod
    def announce_arrivals(cls, rows: Sequence[Self]) -> None:
        """Called with rows that are about to be saved, for those that join something stored."""

    @classmethod
    def announce(cls, rows: models.QuerySet[Self], *, before: bool) -> None:
        """Called with the stored rows, just before a write and again just after it."""
        raise NotImplementedError


M = TypeVar("M", bound=AnnouncedModel)


class AnnouncedQuerySet(models.QuerySet[M]):
    """Django sends no signals for bulk writes, so these do. `bulk_update` goes through `update`."""

    def update(self, **values: Any) -> int:
        with writing():
            ids = self._announce_rows()
            count = super().update(**values)
            self.model.announce_ids(ids, before=False)
        return count

    def delete(self) -> tuple[int, dict[str, int]]:
        with writing():
            self._announce_rows()
            return super().delete()

    def bulk_create(self, objs: Iterable[M], *args: Any, **options: Any) -> list[M]:
        conflicts = options.get("ignore_conflicts") or options.get("update_conflicts") or args[1:]
        if conflicts and self.model.announces:
            raise TypeError("Rows written on conflict cannot be announced; save them singly.")
        with writing():
            self.model.announce_arrivals(rows := list(objs))
            created = super().bulk_create(rows, *args, **options)
            self.model.announce_ids([row.pk for row in created], before=False)
        return created

    # As on Django's own: not for templates to call, and `delete` not for managers to offer.
    update.alters_data = delete.alters_data = True  # type: ignore[attr-defined]
    delete.queryset_only = True  # type: ignore[attr-defined]

    def _announce_rows(self) -> list[int]:
        ids = list(self.values_list("pk", flat=True)) if self.model.announces else []
        self.model.announce_ids(ids, before=True)
        return ids
