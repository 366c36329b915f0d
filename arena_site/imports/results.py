"""Imports and undoes files of results or players, from a command or an upload."""

from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Any

from django.core.exceptions import ValidationError
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from contests.core.lease import HELD
from contests.core.progress import Progress
from contests.importing.exporting import write_results
from contests.importing.importer import Importer
from contests.importing.options import Question
from contests.importing.problems import Problem, Refused
from contests.importing.undoing import also_listed_by, clear_away, hide
from contests.importing.uploads import importer_for
from contests.models import Category, Import, Match, Upload
from contests.transactions import reading
from ratings.boards import Boards
from ratings.categories import create_category
from ratings.engine.rules import DEFAULT_PRESET, load_rules
from ratings.ledger.catching_up import catch_up_fully, is_stale
from ratings.queries.lookups import read_ledgers

if TYPE_CHECKING:
    from _typeshed import SupportsWrite

QUICK_BYTES = 200_000
QUICK_MATCHES = 20_000
PROBLEMS_KEPT = 5000
SEASON_RULES = ("season_length", "season_matches")


def run_import(importer: Importer, shown: list[str] | None = None) -> Import | None:
    return importer.run(partial(_create_category, importer), shown)


def export_results(out: "SupportsWrite[str]", category: Category) -> None:
    rules = category.rules
    seasons = {name: getattr(rules, name) for name in SEASON_RULES if getattr(rules, name)}
    write_results(out, category, asdict(rules.as_rules()) | seasons)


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
    message = _("The import has been undone.")
    if source.state != Import.State.UNDONE:
        if later := ", ".join(str(each.pk) for each, _count in also_listed_by(source)):
            also = _(
                "Import {0} listed some of its matches too. Import that file again to have them."
            )
            message = f"{message} {also.format(later)}"
        hide(source)
    with source.lease.kept_alive():
        # First, so that no board still points to a player who has been deleted.
        catch_up_fully(progress)
        clear_away(source, progress)
    return {"message": message, "url": source.get_absolute_url()}


def _create_category(importer: Importer, name: str, slug: str) -> Category:
    """With the rules that the file carries, unless the options name a system."""
    options, carried = importer.options, dict(importer.spec.rules)
    carried.pop("lower_score_wins", None)
    length, threshold = (carried.pop(name, None) for name in SEASON_RULES)
    preset = options.system or DEFAULT_PRESET
    try:
        category = create_category(
            name=name,
            slug=slug,
            preset=preset,
            provisional=options.provisional,
            use_scores=options.use_scores,
            seasons=options.seasons or str(length or ""),
        )
        if threshold:
            category.rules.season_matches = threshold
            category.rules.adopt(category.rules.as_rules())
        if carried and not (options.system or options.use_scores):
            carried |= {"provisional_matches": options.provisional} if options.provisional else {}
            category.rules.adopt(load_rules(carried))
    except (KeyError, TypeError, OverflowError):
        message = _("The file's rules are not known here. Choose a rating system (--system).")
        raise ValidationError(message) from None
    except ValidationError as error:
        message = _("The category {name} cannot be created: {reason}")
        raise ValidationError(message.format(name=name, reason=" ".join(error.messages))) from error
    return category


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
            _keep_preview(upload, importer, refused.problems)
        else:
            _keep_preview(upload, importer, [])
    return {"message": _("The file has been read."), "url": upload.get_absolute_url()}


def import_upload(progress: Progress, upload_id: int) -> dict[str, str]:
    """Its message is kept with the job, so it names no player."""
    upload = _waiting(upload_id)
    with importer_for(upload, progress) as importer:
        try:
            source = run_import(importer, (upload.preview or {}).get("counts"))
        except Refused as refused:
            _keep_preview(upload, importer, refused.problems)
            return {"message": _("Nothing was imported."), "url": upload.get_absolute_url()}
    upload.delete()
    lines = importer.report.counts + provisional_counts(importer.category_slugs)
    url = source.get_absolute_url() if source else reverse("admin:contests_import_changelist")
    return {"message": " ".join(f"{line}." for line in lines), "url": url}


def _waiting(upload_id: int) -> Upload:
    if upload := Upload.objects.filter(pk=upload_id).first():
        return upload
    raise ValidationError(_("This file has already been imported or discarded."))


def _keep_preview(upload: Upload, importer: Importer, problems: list[Problem]) -> None:
    """The options are kept with what was remembered, so that the page shows it as chosen."""
    preview: dict[str, Any] = {"problems": [], "questions": [], "problem_count": len(problems)}
    for problem in problems[:PROBLEMS_KEPT]:
        if not isinstance(problem, Question):
            preview["problems"].append(str(problem))
        elif problem.answers:
            preview["questions"].append(asdict(problem) | {"text": problem.text})
        else:
            preview["problems"].append(problem.text)
    preview |= asdict(importer.report)
    Upload.objects.filter(pk=upload.pk).update(preview=preview, options=asdict(importer.options))
