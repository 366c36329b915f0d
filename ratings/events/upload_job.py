"""import_contest on an uploaded file, in the request if that is quick and else in the worker."""

from contextlib import ExitStack
from datetime import date
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from contests.importing.events.reading import ReadOptions
from contests.importing.problems import Refused
from contests.importing.sources import Source
from contests.importing.uploads import importer_for
from contests.models.events import Contest
from contests.models.uploads import Upload
from contests.progress import Progress
from ratings.events.importing import Destination, import_contest
from ratings.events.organiser.frame import first_page


def import_uploaded_contest(
    progress: Progress,
    uploads: dict[str, int],
    reading: dict[str, str],
    destination: dict[str, Any],
    day: str,
) -> dict[str, str]:
    """`uploads` has the ids of the "file" and of any "teams" file."""
    to = Destination(**destination, when=date.fromisoformat(day) if day else None)
    stored = Upload.objects.filter(pk__in=uploads.values())
    try:
        with ExitStack() as files:
            sources = {name: _source(files, pk, progress) for name, pk in uploads.items()}
            options = ReadOptions(teams=sources.get("teams"), **reading)  # type: ignore[arg-type]
            contest, notes = import_contest(sources["file"], options, to, progress)
    except (Refused, ValidationError) as refusal:
        stored.delete()
        reasons = str(refusal).splitlines() if isinstance(refusal, Refused) else refusal.messages
        raise ValidationError([_("Nothing was imported."), *reasons]) from refusal
    # Only now, since after a crash the job runs again.
    stored.delete()
    return {"message": "\n".join(notes), "url": first_page(Contest.objects.get(pk=contest.pk))}


def _source(files: ExitStack, upload_id: int, progress: Progress) -> Source:
    if upload := Upload.objects.filter(pk=upload_id).first():
        return files.enter_context(importer_for(upload, progress)).source
    raise Refused(_("This file has already been imported or discarded."))
