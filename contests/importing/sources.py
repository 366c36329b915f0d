"""A file on disk, and its text."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import charset_normalizer
from django.conf import settings
from django.utils.translation import gettext as _

from contests.importing import limits
from contests.importing.problems import Refused

ZIP_SIGNATURE = b"PK\x03\x04"
OLD_EXCEL_SIGNATURE = b"\xd0\xcf\x11\xe0"


@dataclass
class Source:
    """The kind of a file is told from its content: people rename files freely."""

    path: Path
    encoding: str = ""

    def __post_init__(self) -> None:
        try:
            size = self.path.stat().st_size
            with self.path.open("rb") as file:
                self.signature = file.read(4)
        except OSError as error:
            message = _("Cannot read {path}: {reason}.")
            raise Refused(message.format(path=self.path, reason=error.strerror)) from error
        if not size:
            raise Refused(_("The file is empty."))
        if size > limits.FILE_BYTES:
            message = _("The file is over the limit of {limit} MB. Import it in parts.")
            raise Refused(message.format(limit=limits.FILE_BYTES // limits.MEGABYTE))

    @property
    def is_workbook(self) -> bool:
        return self.signature in (ZIP_SIGNATURE, OLD_EXCEL_SIGNATURE)

    @property
    def is_legacy_text(self) -> bool:
        return not self.is_workbook and not self.text_encoding.startswith(("utf", "ascii"))

    @cached_property
    def text_encoding(self) -> str:
        if self.encoding:
            return self.encoding
        # Left free to choose among all code pages, detection misreads accents in short files.
        # Text that decodes as UTF-8 is UTF-8, however odd its names look.
        matches = charset_normalizer.from_path(
            self.path,
            cp_isolation=["utf_8", "utf_16", settings.ARENA_LEGACY_ENCODING],
            preemptive_behaviour=False,
            threshold=math.inf,
        )
        match = max(matches, key=lambda each: each.encoding.startswith("utf"), default=None)
        if match is None or "\0" in str(match)[:100]:
            raise Refused(
                _(
                    "This is not a workbook, nor text in UTF-8, UTF-16 or {legacy}. "
                    "Save it as CSV UTF-8, or name its encoding with --encoding."
                ).format(legacy=settings.ARENA_LEGACY_ENCODING)
            )
        return match.encoding

    def lines(self) -> Iterator[str]:
        """Each line with its line end, read afresh on every call."""
        try:
            with self.path.open(encoding=self.text_encoding, newline="") as file:
                for line in file:
                    # Files joined end to end carry a byte-order mark at each seam.
                    yield line.removeprefix("\ufeff")
        except LookupError as error:
            message = _('"{encoding}" is not an encoding. Try --encoding utf-8 or cp1252.')
            raise Refused(message.format(encoding=self.encoding)) from error
        except UnicodeError as error:
            message = _("The file is not {encoding} text. Name its encoding with --encoding.")
            raise Refused(message.format(encoding=self.text_encoding)) from error
