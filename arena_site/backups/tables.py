"""Rows out of the database and into it, in a form that is the same for SQLite and PostgreSQL."""

from base64 import b64decode, b64encode
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from typing import Any

from django.apps.registry import Apps
from django.core.exceptions import ValidationError
from django.db import connection, connections, models

from arena_site.backups.archive import Reader
from contests.core.bulk import insert_rows
from contests.core.progress import Progress

# The ledger, seasons and trophies follow from the results. The rest belongs to the running site.
# An invitation that has since been used or revoked must not come back open.
LEFT_OUT = {
    "axes",
    "django_tasks_database",
    "sessions",
    "announcements.Change",
    "announcements.Delivery",
    "announcements.Known",
    "contests.AnsweredPost",
    "contests.Invitation",
    "contests.JoinRequest",
    "contests.Upload",
    "contests.UploadChunk",
    "ratings.Checkpoint",
    "ratings.ContestTrophy",
    "ratings.Entry",
    "ratings.Ledger",
    "ratings.Season",
    "ratings.SeasonTrophy",
    "ratings.StaleMark",
}
# JSON holds these as they are.
_PLAIN = (
    models.BooleanField,
    models.CharField,
    models.FloatField,
    models.IntegerField,
    models.TextField,
)

Convert = Callable[[Any], Any]


def all_tables(apps: Apps) -> dict[str, type[models.Model]]:
    found = apps.get_models(include_auto_created=True)
    return {m._meta.db_table: m for m in found if m._meta.managed and not m._meta.proxy}


def kept_tables(apps: Apps) -> dict[str, type[models.Model]]:
    return {
        table: model
        for table, model in all_tables(apps).items()
        if not LEFT_OUT & {model._meta.app_label, model._meta.label}
    }


def columns(model: type[models.Model]) -> list[str]:
    return [field.attname for field in model._meta.concrete_fields]


def read_rows(model: type[models.Model]) -> Generator[Sequence[Any]]:
    rows = models.QuerySet[Any](model).order_by("pk").values_list(*columns(model))
    return _converted(rows.iterator(), [_encoder(field) for field in model._meta.concrete_fields])


def load_rows(model: type[models.Model], names: list[str], rows: Iterable[Sequence[Any]]) -> None:
    if model._meta.auto_created:
        # A link table's id column can be wider than its model says, which binary COPY refuses.
        links = (model(**dict(zip(names, row, strict=True))) for row in rows)
        models.QuerySet[Any](model).bulk_create(links)
        return
    fields = {field.attname: field for field in model._meta.concrete_fields}
    insert_rows(model, names, _converted(rows, [_decoder(fields[name]) for name in names]))


def last_id(model: type[models.Model]) -> int:
    if not model._meta.auto_field:
        return 0
    table, column = model._meta.db_table, model._meta.auto_field.column
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            sequence = "pg_get_serial_sequence(%s, %s)::regclass"
            cursor.execute(f"SELECT pg_sequence_last_value({sequence})", [table, column])
        else:
            cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [table])
        return int(cursor.fetchone()[0] or 0)


def raise_last_id(model: type[models.Model], least: int) -> None:
    """Never lower it: PostgreSQL would keep the lower value even if the restore then failed."""
    if not model._meta.auto_field:
        return
    least = max(least, models.QuerySet(model).aggregate(top=models.Max("pk"))["top"] or 0)
    if least <= last_id(model):
        return
    table, column = model._meta.db_table, model._meta.auto_field.column
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            sequence = "pg_get_serial_sequence(%s, %s)"
            cursor.execute(f"SELECT setval({sequence}, %s)", [table, column, least])
        else:
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, least])


def _converted(
    rows: Iterable[Sequence[Any]], converters: list[Convert | None]
) -> Generator[Sequence[Any]]:
    needed = [(index, convert) for index, convert in enumerate(converters) if convert]
    if not needed:
        yield from rows
        return
    for row in map(list, rows):
        for index, convert in needed:
            if row[index] is not None:
                row[index] = convert(row[index])
        yield row


def _is_plain(field: Any) -> bool:
    return _is_plain(field.target_field) if field.is_relation else isinstance(field, _PLAIN)


def _encoder(field: Any) -> Convert | None:
    if isinstance(field, models.JSONField):
        return None
    if isinstance(field, models.BinaryField):
        return lambda value: b64encode(value).decode()
    return None if _is_plain(field) else str


def _decoder(field: Any) -> Convert | None:
    if isinstance(field, models.BinaryField):
        return b64decode
    database = connections["default"]
    if _is_plain(field):
        return None
    return lambda value: field.get_db_prep_save(field.to_python(value), database)


def load_tables(backup: Reader, apps: Apps, progress: Progress) -> None:
    """Call it in a transaction: rows may refer to others that come later."""
    stored, models = backup.manifest.tables, kept_tables(apps)
    have = {table: sorted(stored[table].columns) for table in stored.keys() & models.keys()}
    if have != {table: sorted(columns(model)) for table, model in models.items()}:
        raise ValidationError("The backup's tables are not those of any release of Arena.")
    done, total = 0, sum(table.rows for table in stored.values())

    def rows(table: str) -> Iterator[list[Any]]:
        nonlocal done
        for batch in backup.batches(table):
            yield from batch
            done += len(batch)
            progress("Restoring", done, total)

    for table, model in models.items():
        load_rows(model, stored[table].columns, rows(table))


def continue_ids(backup: Reader, apps: Apps) -> None:
    stored = backup.manifest.tables
    for table, model in kept_tables(apps).items():
        raise_last_id(model, stored[table].last_id if table in stored else 0)
