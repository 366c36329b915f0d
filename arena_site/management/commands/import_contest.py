from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from arena_site.imports.contests import Destination, import_contest
from arena_site.management.base import Access, ArenaCommand
from arena_site.management.importing import add_match_arguments, add_table_arguments, options_from
from contests.core.progress import progress_bar
from contests.formats import FORMATS
from contests.importing.dates import given_date
from contests.importing.files import Source
from contests.importing.problems import Refused
from ratings.engine.rules import PRESETS
from ratings.ledger.catching_up import catch_up_fully


class Command(ArenaCommand):
    help = (
        "Import a finished contest: submissions, standings, a crosstable, Codeforces or CLICS "
        "JSON, a FIDE tournament report (TRF), or games with rounds, in a table or a PGN."
    )
    access = Access.STARTS

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("file", type=Path)
        add("--category", required=True, metavar="SLUG", help="created if it is missing")
        add("--slug", required=True, help="the contest's address")
        add("--name", default="", help="by default the file's own, or the slug")
        add("--system", choices=PRESETS, default="", help="for a new category")
        add("--provisional", type=int, metavar="N", help="for a new category")
        add("--teams", type=Path, metavar="FILE", help="the teams.json of a CLICS scoreboard")
        add("--ids-are-names", action="store_true", help="for a CLICS scoreboard without --teams")
        add("--ended", choices=("yes", "no"), default="", help="if a CLICS scoreboard does not say")
        judged = [name for name, each in FORMATS.items() if each.is_judged]
        add("--scoring", choices=judged, default="", help="for submissions")
        add("--penalty", type=int, metavar="MINUTES", help="for a rejected run; by default 20")
        add("--replace", action="store_true", help="replace the results of the contest at --slug")
        add_table_arguments(parser)
        add_match_arguments(parser)

    def run(self, **options: Any) -> None:
        penalty, reading = options["penalty"], options_from(options)
        try:
            destination = Destination(
                category=options["category"],
                slug=options["slug"],
                name=options["name"],
                when=given_date(reading),
                settings=None if penalty is None else {"penalty_minutes": penalty},
                replace=options["replace"],
                preset=options["system"],
                provisional=options["provisional"],
                lower_score_wins=reading.lower_score_wins,
            )
            source = Source(options["file"], reading.encoding)
            teams = Source(options["teams"]) if options["teams"] else None
            with progress_bar() as progress:
                _contest, notes = import_contest(source, reading, destination, progress, teams)
                catch_up_fully(progress)
        except Refused as refusal:
            raise CommandError(f"Nothing was imported.\n{refusal}") from refusal
        for note in notes:
            self.note(note)
