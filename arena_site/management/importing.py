"""What `import_results` and `import_players` share."""

from dataclasses import fields
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from arena_site.imports.results import provisional_counts, run_import
from arena_site.management.base import ArenaCommand
from contests.core.progress import progress_bar
from contests.importing.cells import DECIMAL_MARKS
from contests.importing.files import Source
from contests.importing.importer import Importer
from contests.importing.options import Options
from contests.importing.problems import Refused
from contests.models import Category
from ratings.engine.rules import DEFAULT_PRESET, PRESETS
from ratings.ledger.catching_up import catch_up_fully


class ImportCommand(ArenaCommand):
    is_roster = False

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("file", type=Path, metavar="FILE")
        add("--category", metavar="SLUG", required=self.is_roster, help="created if it is missing")
        add("--system", choices=PRESETS, help=f"for a new category (default: {DEFAULT_PRESET})")
        add("--provisional", type=int, metavar="N", help="matches before a rank, in a new category")
        add("--lower-score-wins", action="store_true", help="in a new category, as in golf")
        add(
            "--map",
            action="append",
            default=[],
            metavar="FIELD=COLUMN[,COLUMN]",
            help="where a field is, by header or by number; FIELD= turns it off (repeatable)",
        )
        add("--encoding", help="for text that is not UTF-8, UTF-16 or the site's legacy encoding")
        add("--sheet", metavar="NAME", help="the sheet of a workbook to read")
        add("--header-line", type=int, metavar="N", help="the header's line, or 0 for none")
        add("--decimal", choices=DECIMAL_MARKS, help="the decimal mark, where 1,234 is unclear")
        add("--skip-invalid", action="store_true", help="import the good rows and list the rest")
        add("--dry-run", action="store_true", help="say what would happen, and store nothing")

    def run(self, **given: Any) -> None:
        chosen = {each.name: given.get(each.name) for each in fields(Options)}
        chosen |= {"mapping": _mapping(given["map"]), "category_is_slug": True}
        options = Options(**{name: value for name, value in chosen.items() if value is not None})
        existing = Category.objects.filter(slug=options.category).first()
        try:
            with progress_bar() as progress:
                source = Source(given["file"], options.encoding)
                importer = Importer(
                    source, source.path.name, options, is_roster=self.is_roster, progress=progress
                )
                if given["dry_run"]:
                    importer.preview()
                else:
                    run_import(importer)
                    catch_up_fully(progress)
        except Refused as refused:
            raise CommandError(f"Nothing was imported.\n{refused}") from None

        report = importer.report
        lines = [*(f"Skipped {problem}" for problem in report.skipped), *report.notes]
        if existing and (options.system or options.provisional):
            lines.append(f"{existing} exists, so it keeps its system and provisional threshold.")
        lines += report.counts
        if given["dry_run"]:
            lines.append("This was a dry run: nothing was stored.")
        else:
            lines += provisional_counts(importer.category_slugs)
        self.note("\n".join(lines))


def _mapping(choices: list[str]) -> dict[str, str]:
    mapping: dict[str, str] = {}
    for choice in choices:
        field, equals, columns = choice.partition("=")
        field = field.strip().lower()
        if not equals:
            raise CommandError(f"--map {choice}: write it as FIELD=COLUMN, like --map date=Day.")
        if field in mapping:
            raise CommandError(f"--map {field} is given twice. List its columns: {field}=A,B")
        mapping[field] = columns.strip()
    return mapping
