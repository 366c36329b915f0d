"""Imports and undoes files of results or players, from a command or an upload."""

from dataclasses import asdict
from functools import partial

from django.core.exceptions import ValidationError
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from contests.core.lease import HELD
from contests.core.progress import Progress
from contests.importing.importer import Importer
from contests.importing.options import Options
from contests.importing.problems import Problem, Refused
from contests.importing.report import Report
from contests.importing.undoing import clear_away, hide
from contests.importing.uploads import importer_for
from contests.models import Category, Import, Match, Upload
from contests.transactions import reading
from ratings.boards import Boards
from ratings.categories import create_category
from ratings.engine.rules import DEFAULT_PRESET
from ratings.ledger.catching_up import catch_up_fully, is_stale
from ratings.queries.lookups import read_ledgers

QUICK_BYTES = 200_000
QUICK_MATCHES = 20_000
PROBLEMS_KEPT = 5000


def run_import(importer: Importer) -> Import | None:
    return importer.run(partial(_create_category, importer.options))


def provisional_counts(slugs: list[str]) -> list[str]:
    """A line for each of these categories whose ratings are current."""
    lines = []
    with reading():
        ledgers = [each for each in read_ledgers(category__slug__in=slugs) if not is_stale(each.pk)]
        boards = Boards(ledgers)
        for ledger in ledgers:
            established = boards.of(ledger.pk).established
            message = ngettext(
                "Still provisional in {name} (under {threshold} match): {count} of {players}",
                "Still provisional in {name} (under {threshold} matches): {count} of {players}",
                ledger.rules.provisional_matches,
            )
            line = message.format(
                name=ledger.category.name,
                threshold=ledger.rules.provisional_matches,
                count=len(established) - established.sum(),
                players=len(established),
            )
            lines.append(line)
    return lines


def undo_import(progress: Progress, import_id: int) -> dict[str, str]:
    """Safe to run again after a crash."""
    source = Import.objects.get(pk=import_id)
    if source.state != Import.State.UNDONE:
        hide(source)
    with source.lease.kept_alive():
        # First, so that no board still points to a player who has been deleted.
        catch_up_fully(progress)
        clear_away(source, progress)
    return {"message": _("The import has been undone."), "url": source.get_absolute_url()}


def _create_category(options: Options, name: str, slug: str) -> Category:
    preset = options.system or DEFAULT_PRESET
    try:
        return create_category(name=name, slug=slug, preset=preset, provisional=options.provisional)
    except ValidationError as error:
        message = _("The category {name} cannot be created: {reason}")
        raise ValidationError(message.format(name=name, reason=" ".join(error.messages))) from error


def is_quick(size: int = 0) -> bool:
    large_site = Match.everything.values("pk")[QUICK_MATCHES:].exists()
    busy = Import.objects.filter(HELD).exists()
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
