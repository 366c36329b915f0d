"""The parts of importing that need rating rules or the ledger."""

from functools import partial

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from contests.importing.clearing import clear_away
from contests.importing.importer import Importer
from contests.importing.options import Options
from contests.importing.turns import alive
from contests.importing.undoing import hide
from contests.models import Category, Import
from contests.progress import Progress
from contests.transactions import reading
from ratings.boards import Boards, read_ledgers
from ratings.categories import create_category
from ratings.engine.rules import DEFAULT_PRESET
from ratings.ledger.catching_up import catch_up_fully, is_stale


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
    with alive(source):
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
