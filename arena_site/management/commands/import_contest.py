from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from arena_site.imports.contests import Destination, import_contest
from arena_site.management.base import ArenaCommand
from contests.core.progress import progress_bar
from contests.formats import FORMATS
from contests.importing.contests.reading import ReadOptions
from contests.importing.dates import ORDERS, DateColumn, When
from contests.importing.files import Source
from contests.importing.problems import BadValue, Refused
from ratings.engine.rules import PRESETS
from ratings.ledger.catching_up import catch_up_fully

DECIMAL_MARKS = {"point": ".", "comma": ","}


class Command(ArenaCommand):
    help = (
        "Import a finished contest: submissions, standings, a crosstable, Codeforces or CLICS "
        "JSON, or a PGN with rounds."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("file", type=Path)
        add("--category", required=True, metavar="SLUG", help="created if it is missing")
        add("--slug", required=True, help="the contest's address")
        add("--name", default="", help="by default the file's own, or the slug")
        add("--date", default="", help="when it was held, for a file that does not say")
        add("--system", choices=PRESETS, default="", help="for a new category")
        add("--provisional", type=int, metavar="N", help="for a new category")
        add("--teams", type=Path, metavar="FILE", help="the teams.json of a CLICS scoreboard")
        add("--ids-are-names", action="store_true", help="for a CLICS scoreboard without --teams")
        add("--ended", choices=("yes", "no"), default="", help="if a CLICS scoreboard does not say")
        judged = [name for name, each in FORMATS.items() if each.is_judged]
        add("--scoring", choices=judged, default="", help="for submissions")
        add("--penalty", type=int, metavar="MINUTES", help="for a rejected run; by default 20")
        add("--replace", action="store_true", help="replace the results of the contest at --slug")
        add("--encoding", default="")
        add("--sheet", default="", help="of a workbook")
        add("--date-order", choices=ORDERS, default="")
        add("--decimal", choices=DECIMAL_MARKS)

    def run(self, **options: Any) -> None:
        penalty = options["penalty"]
        try:
            reading = ReadOptions(
                teams=Source(options["teams"]) if options["teams"] else None,
                ids_are_names=options["ids_are_names"],
                ended=options["ended"],
                scoring=options["scoring"],
                sheet=options["sheet"],
                date_order=options["date_order"],
                decimal=DECIMAL_MARKS.get(options["decimal"], ""),
            )
            destination = Destination(
                category=options["category"],
                slug=options["slug"],
                name=options["name"],
                when=_when(options["date"], options["date_order"]),
                settings=None if penalty is None else {"penalty_minutes": penalty},
                replace=options["replace"],
                preset=options["system"],
                provisional=options["provisional"],
            )
            source = Source(options["file"], options["encoding"])
            with progress_bar() as progress:
                _contest, notes = import_contest(source, reading, destination, progress)
                catch_up_fully(progress)
        except Refused as refusal:
            raise CommandError(f"Nothing was imported.\n{refusal}") from refusal
        for note in notes:
            self.note(note)


def _when(text: str, order: str) -> When | None:
    try:
        return DateColumn([(1, text)], "--date", order).read(text) if text else None
    except BadValue as error:
        raise Refused(f"--date {text}: {error}") from error
