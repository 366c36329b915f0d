"""Every kind of row, in any app, that points at a player and should follow them in a merge."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db import models
from django.db.models import Exists, OuterRef

from contests.models import Participant, Player
from contests.models.merges import Merge
from contests.models.public import PublicModel, PublicQuerySet
from contests.transactions import id_batches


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
        kind: Any = PublicQuerySet if issubclass(self.model, PublicModel) else models.QuerySet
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
