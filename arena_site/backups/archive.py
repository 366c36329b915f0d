"""The file: a ZIP of a manifest and of each table's rows as JSON. See docs/backups.md."""

import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from django.core.exceptions import ValidationError
from django.template.defaultfilters import pluralize
from pydantic import BaseModel

FORMAT = 1
MANIFEST = "arena-backup.json"
ROWS_PER_LINE = 1000
LATER_RELEASE = "A later release of Arena made this backup. Upgrade to restore it."
# What zipfile, zlib, json and pydantic raise on bytes that are not what was written.
_DAMAGE = (BadZipFile, EOFError, KeyError, OSError, RuntimeError, TypeError, ValueError, zlib.error)


class Table(BaseModel):
    columns: list[str]
    rows: int
    # The highest id ever given out. The trail and contests still point at deleted matches.
    last_id: int


class Manifest(BaseModel):
    format: int
    made_at: datetime
    # The tables have the shape that these migrations give, as (app, name).
    migrations: list[tuple[str, str]]
    tables: dict[str, Table]
    # As the site shows them: the tables also hold an unfinished import's rows, and merged players.
    matches: int = 0
    players: int = 0

    @property
    def contents(self) -> str:
        matches = f"{self.matches:,} match{pluralize(self.matches, 'es')}"
        return f"{matches} and {self.players:,} player{pluralize(self.players)}"


def damaged() -> ValidationError:
    return ValidationError("The file is damaged, cut short, or not a backup made by Arena.")


class Writer:
    def __init__(self, file: IO[bytes]) -> None:
        self.zip = ZipFile(file, "w", ZIP_DEFLATED, compresslevel=3)

    def write_rows(self, table: str, rows: Iterable[Sequence[Any]]) -> Iterator[int]:
        """Yields the number written so far."""
        count, rest = 0, iter(rows)
        with self.zip.open(f"{table}.jsonl", "w", force_zip64=True) as member:
            while batch := list(islice(rest, ROWS_PER_LINE)):
                member.write(json.dumps(batch, separators=(",", ":")).encode() + b"\n")
                count += len(batch)
                yield count

    def write_manifest(self, manifest: Manifest) -> None:
        self.zip.writestr(MANIFEST, manifest.model_dump_json(indent=1))


class Reader:
    """Checks the whole file against its checksums before it gives out a row."""

    def __init__(self, file: IO[bytes]) -> None:
        try:
            self.zip = ZipFile(file)
            stated = json.loads(self.zip.read(MANIFEST))
            if stated["format"] > FORMAT:
                raise ValidationError(LATER_RELEASE)
            self.manifest = Manifest.model_validate(stated)
            if self.zip.testzip():
                raise damaged()
        except _DAMAGE as error:
            raise damaged() from error

    def batches(self, table: str) -> Iterator[list[list[Any]]]:
        return (batch for _line, batch in self.lines(table))

    def lines(self, table: str) -> Iterator[tuple[bytes, list[list[Any]]]]:
        stated, count = self.manifest.tables[table], 0
        try:
            with self.zip.open(f"{table}.jsonl") as member:
                for line in member:
                    batch = json.loads(line)
                    if set(map(len, batch)) != {len(stated.columns)}:
                        raise damaged()
                    count += len(batch)
                    yield line, batch
        except _DAMAGE as error:
            raise damaged() from error
        if count != stated.rows:
            raise damaged()


@contextmanager
def open_backup(path: Path) -> Iterator[Reader]:
    with path.open("rb") as file:
        yield Reader(file)
