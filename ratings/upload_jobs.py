"""What happens to an uploaded file, in the request if that is quick and otherwise in the worker."""

from dataclasses import asdict

from django.core.exceptions import ValidationError
from django.urls import reverse
from django.utils.translation import gettext as _

from contests.importing.problems import Problem, Refused
from contests.importing.report import Report
from contests.importing.uploads import importer_for
from contests.models import Import, Match
from contests.models.uploads import Upload
from contests.progress import Progress
from ratings.importing import provisional_counts, run_import

QUICK_BYTES = 200_000
QUICK_MATCHES = 20_000
PROBLEMS_KEPT = 5000


def is_quick(size: int = 0) -> bool:
    large_site = Match.everything.values("pk")[QUICK_MATCHES:].exists()
    busy = Import.objects.filter(seen_at__isnull=False).exists()
    return size <= QUICK_BYTES and not large_site and not busy


def preview_upload(progress: Progress, upload_id: int) -> dict[str, str]:
    upload = _waiting(upload_id)
    with importer_for(upload, progress) as importer:
        try:
            importer.preview()
        except Refused as refused:
            _keep_preview(upload, importer.report, refused.problems)
        else:
            _keep_preview(upload, importer.report, [])
    return {"message": _("The file has been read."), "url": upload.get_absolute_url()}


def import_upload(progress: Progress, upload_id: int) -> dict[str, str]:
    """Its message is kept with the job, so it names no player."""
    upload = _waiting(upload_id)
    with importer_for(upload, progress) as importer:
        try:
            source = run_import(importer)
        except Refused as refused:
            _keep_preview(upload, importer.report, refused.problems)
            return {"message": _("Nothing was imported."), "url": upload.get_absolute_url()}
    upload.delete()
    lines = importer.report.counts + provisional_counts(importer.category_slugs)
    url = source.get_absolute_url() if source else reverse("admin:contests_import_changelist")
    return {"message": " ".join(f"{line}." for line in lines), "url": url}


def _waiting(upload_id: int) -> Upload:
    if upload := Upload.objects.filter(pk=upload_id).first():
        return upload
    raise ValidationError(_("This file has already been imported or discarded."))


def _keep_preview(upload: Upload, report: Report, problems: list[Problem]) -> None:
    found = [str(problem) for problem in problems[:PROBLEMS_KEPT]]
    preview = asdict(report) | {"problems": found, "problem_count": len(problems)}
    Upload.objects.filter(pk=upload.pk).update(preview=preview)
