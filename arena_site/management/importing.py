"""What the import commands share."""

from dataclasses import fields
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from arena_site.imports.results import provisional_counts, run_import
from arena_site.management.base import Access, ArenaCommand
from contests.core.progress import progress_bar
from contests.importing.dates import ORDERS
from contests.importing.files import Source
from contests.importing.importer import Importer
from contests.importing.options import DECIMAL_MARKS, Options, as_typed
from contests.importing.problems import Refused, without_controls
from contests.models import Category
from ratings.engine.rules import DEFAULT_PRESET, PRESETS
from ratings.ledger.catching_up import catch_up_fully
from ratings.seasons.periods import Length


def add_table_arguments(parser: CommandParser) -> None:
    add = parser.add_argument
    add("--lower-score-wins", action="store_true", help="in a new category, as in golf")
    add(
        "--map",
        action="append",
        default=[],
        metavar="FIELD=COLUMN[,COLUMN]",
        help="where a field is, by header or by number; FIELD= turns it off (repeatable)",
    )
    add(
        "--means",
        action="append",
        default=[],
        metavar="KIND:WORD=MEANING",
        help="what a word means, like score:-1=forfeit or name:VOID=nobody (repeatable)",
    )
    add("--encoding", help="for text that is not UTF-8, UTF-16 or the site's legacy encoding")
    add("--sheet", metavar="NAME", help="the sheet of a workbook to read")
    add("--header-line", type=int, metavar="N", help="the header's line, or 0 for none")
    add("--decimal", choices=DECIMAL_MARKS, help="the decimal mark, where 1,234 is unclear")


def add_match_arguments(parser: CommandParser) -> None:
    add = parser.add_argument
    add("--date-order", choices=ORDERS, help="how to read a date such as 03/04/2025")
    add("--date", help="the date of matches that have none")
    add("--date-format", metavar="FORM", help="how dates look, like YYYY-MM-DD_hh-mm-ss")
    add("--zone", help="the time zone of the file's times, like America/New_York")
    add("--year", type=int, help="the year of dates that lack one")
    add("--fill-down", action="store_true", help='a blank date, match or round is "as above"')
    add("--split", metavar="TEXT", help='what joins teammates in one cell, such as "&"')
    add("--first-side", action="store_true", help="side 1 was at home or moved first")
    add("--listed-twice", action="store_true", help="each duel has a row from either side")
    add("--sum-team-scores", action="store_true", help="a team scores its members' total")
    add("--rematches", action="store_true", help="rows that look repeated are separate duels")
    add("--player", metavar="NAME", help="whose games these are, if only opponents are named")


class ImportCommand(ArenaCommand):
    is_roster = False

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("file", type=Path, metavar="FILE")
        add("--category", metavar="SLUG", required=self.is_roster, help="created if it is missing")
        add("--system", choices=PRESETS, help=f"for a new category (default: {DEFAULT_PRESET})")
        add("--provisional", type=int, metavar="N", help="matches before a rank, in a new category")
        add("--use-scores", action="store_true", help="scores count, in a new category")
        add("--seasons", choices=Length.values, help="the length of seasons, in a new category")
        add_table_arguments(parser)
        add(
            "--changed",
            action="append",
            default=[],
            metavar="[LINE=]replace|keep|add",
            help="what to do with rows, or one row, that disagree with the site (repeatable)",
        )
        add("--afresh", action="store_true", help="do not use the answers given last time")
        add("--skip-invalid", action="store_true", help="import the good rows and list the rest")
        add("--dry-run", action="store_true", help="say what would happen, and store nothing")

    def access_for(self, options: dict[str, Any]) -> Access:
        return Access.TRIES if options["dry_run"] else Access.STARTS

    def run(self, **given: Any) -> None:
        options = options_from(given)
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
        lines = [f"Skipped {problem}" for problem in report.skipped]
        lines += [f"Columns: {report.columns}", *report.notes]
        if report.answers:
            lines.append(f"Remembered for these headers: {as_typed(report.answers)}")
        chosen = options.system, options.provisional, options.use_scores, options.seasons
        if existing and (any(chosen) or importer.spec.rules):
            lines.append(f"{existing} exists, so it keeps its own rules.")
        lines += [f"Line {line}: {sentence}" for line, sentence in report.matches]
        if given["dry_run"]:
            lines += ["{}: won {}, drew {}, lost {}".format(*each) for each in report.tallies]
            lines += [
                f"{name} starts at {rating}" + (before and f", in place of {before}")
                for name, rating, before in report.starts
            ]
        lines += report.counts
        if given["dry_run"]:
            lines.append("This was a dry run: nothing was stored.")
        else:
            lines += provisional_counts(importer.category_slugs)
        self.note(without_controls("\n".join(lines)))


def options_from(given: dict[str, Any]) -> Options:
    chosen = {each.name: given.get(each.name) for each in fields(Options)}
    chosen |= {"means": None, "changed": None, "category_is_slug": True}
    options = Options(**{name: value for name, value in chosen.items() if value is not None})
    mapped = [choice.partition("=") for choice in given["map"]]
    names = [name.strip().lower() for name, _equals, columns in mapped if columns]
    if twice := [name for name in names if name != "ignore" and names.count(name) > 1]:
        raise CommandError(f"--map {twice[0]} is given twice. List its columns: {twice[0]}=A,B")
    try:
        for option in ("map", "means", "changed"):
            values = given.get(option, ())
            for value in [values] if isinstance(values, str) else values:
                options = options.answered(f"{option}={value}")
    except Refused as refused:
        raise CommandError(str(refused)) from None
    return options
