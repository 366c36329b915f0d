"""Telling what kind of contest file this is, from its content."""

from dataclasses import dataclass

from django.utils.translation import gettext as _

from contests.importing import limits
from contests.importing.contests.judges import (
    is_codeforces,
    read_clics,
    read_codeforces,
    read_json,
)
from contests.importing.contests.records import ContestRecord
from contests.importing.contests.tables import (
    RANKING_FIELDS,
    Columns,
    read_standings,
    read_submissions,
    recognise,
)
from contests.importing.contests.tournaments import is_crosstable, read_crosstable, read_pgn_rounds
from contests.importing.dates import When
from contests.importing.files import Source, open_table
from contests.importing.pgn import is_pgn, read_games
from contests.importing.problems import Refused, printable


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    teams: Source | None = None
    scoring: str = ""
    sheet: str = ""
    date_order: str = ""
    decimal: str = ""
    ids_are_names: bool = False
    ended: str = ""
    # From where the contest is going.
    category: str = ""
    date: When | None = None
    lower_is_better: bool = False


def read_contest(source: Source, options: ReadOptions) -> ContestRecord:
    if source.is_json:
        record = _read_scoreboard(source, options)
    elif is_pgn(source):
        games = read_games(
            source, options.category, options.date_order, date_given=bool(options.date)
        )
        record = read_pgn_rounds(games, options.date)
    else:
        record = _read_table(source, options)
    if len(record.entrants) > limits.SIDES:
        raise Refused(_("A contest takes at most {limit:,} entrants.").format(limit=limits.SIDES))
    if len(record.entrants) < 2:
        message = _("A contest needs at least two entrants, and the file has fewer.")
        raise Refused(" ".join([message, *record.notes]))
    return record


def _read_scoreboard(source: Source, options: ReadOptions) -> ContestRecord:
    content = read_json(source)
    # Before 2020, a CLICS scoreboard was a bare list of rows.
    if isinstance(content, list):
        ranked = any(isinstance(row, dict) and "rank" in row for row in content)
        content = {"rows": content} if ranked else {}
    if is_codeforces(content):
        return read_codeforces(content)
    if "rows" not in content:
        raise Refused(_("This JSON is neither Codeforces standings nor a CLICS scoreboard."))
    record = read_clics(content, read_json(options.teams) if options.teams else None, options.ended)
    if not options.teams and not options.ids_are_names:
        message = _(
            "The scoreboard has only team ids, which mean nothing outside their contest. Give its "
            "teams.json with --teams, or --ids-are-names if an id is the same team every time."
        )
        raise Refused(message)
    return record


def _read_table(source: Source, options: ReadOptions) -> ContestRecord:
    table = open_table(source, recognise, sheet=options.sheet)
    columns = Columns(table, date_order=options.date_order, decimal=options.decimal)
    named = "player" in columns or "team" in columns
    if is_crosstable(columns):
        record = read_crosstable(columns)
    elif named and "problem" in columns:
        record = read_submissions(columns, options.scoring)
    elif named and any(field in columns for field in RANKING_FIELDS):
        record = read_standings(columns, lower_is_better=options.lower_is_better)
    else:
        message = _(
            "The columns are {found}. Submissions need player, problem, minute and verdict. "
            "Standings need player, and one of place, points, solved or eliminated."
        )
        raise Refused(message.format(found=", ".join(map(printable, table.header[:30]))))
    record.when = columns.earliest_date()
    columns.check()
    return record
