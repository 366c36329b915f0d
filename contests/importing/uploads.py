"""Files uploaded in the admin, kept only until they are imported or a day has passed."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.files.uploadedfile import UploadedFile
from django.utils import timezone

from contests.core.bulk import Batches
from contests.core.progress import Progress
from contests.importing.files import Source
from contests.importing.importer import Importer
from contests.importing.options import Options
from contests.models import Job, Upload, User
from contests.models.jobs import UNFINISHED
from contests.names import clean_name

CHUNK_BYTES = 4_000_000
KEPT_FOR = timedelta(days=1)


def store_upload(file: UploadedFile, user: User, options: Options, *, is_roster: bool) -> Upload:
    upload = Upload.objects.create(
        file_name=clean_name(file.name or ""),
        size=file.size or 0,
        is_roster=is_roster,
        user=user,
        options=asdict(options),
    )
    batches = Batches()
    for content in file.chunks(CHUNK_BYTES):
        with batches.next():
            upload.chunks.create(content=content)
    return upload


@contextmanager
def importer_for(upload: Upload, progress: Progress) -> Iterator[Importer]:
    options = Options(**upload.options)
    with TemporaryDirectory() as folder:
        path = Path(folder) / "upload"
        with path.open("wb") as file:
            for content in (
                upload.chunks.order_by("pk").values_list("content", flat=True).iterator(1)
            ):
                file.write(content)
        source = Source(path, options.encoding)
        yield Importer(
            source, upload.file_name, options, is_roster=upload.is_roster, progress=progress
        )


def forget_old_uploads() -> None:
    """But not those that a job has yet to read."""
    old = Upload.objects.filter(created_at__lt=timezone.now() - KEPT_FOR)
    for arguments in Job.objects.filter(state__in=UNFINISHED).values_list("arguments", flat=True):
        awaited = arguments.get("upload_id"), *arguments.get("uploads", {}).values()
        old = old.exclude(pk__in=[pk for pk in awaited if pk])
    if old.exists():  # even an empty delete would take SQLite's write lock
        old.delete()
