"""Telling what kind of contest file this is, from its content."""

from dataclasses import replace

from django.utils.translation import gettext as _

from contests.core.progress import no_progress
from contests.importing import headers, languages, limits
from contests.importing.categories import Categories
from contests.importing.contests import tables
from contests.importing.contests.judges import (
    is_codeforces,
    read_clics,
    read_codeforces,
    read_json,
)
from contests.importing.contests.records import ContestRecord
from contests.importing.contests.tournaments import (
    CrosstableReader,
    is_crosstable,
    read_game_rounds,
    read_pgn_rounds,
)
from contests.importing.dates import When
from contests.importing.files import Source, Table, open_table
from contests.importing.importer import Importer
from contests.importing.mapping import FIELDS, Layout, check_one_each, chosen_columns, free_keys
from contests.importing.options import Options
from contests.importing.pgn import is_pgn, read_games
from contests.importing.problems import Refused, printable
from contests.importing.spec import Spec, settle
from contests.importing.trf import is_trf
from contests.importing.trf.reading import read_trf


def read_contest(
    source: Source, options: Options, when: When | None, teams: Source | None = None
) -> ContestRecord:
    """`when` serves where the file has no date."""
    if source.is_json:
        record = _read_scoreboard(source, teams, options)
    elif is_trf(source):
        record = replace(read_trf(source, options.date_order), is_chess=True)
    elif is_pgn(source):
        games = read_games(source, options.category, options.date_order, date_given=bool(when))
        record = replace(read_pgn_rounds(games, when), is_chess=True)
    else:
        record = _read_table(source, replace(options, date=when.isoformat() if when else ""))
    if len(record.entrants) > limits.SIDES:
        raise Refused(_("A contest takes at most {limit:,} entrants.").format(limit=limits.SIDES))
    if len(record.entrants) < 2:
        message = _("A contest needs at least two entrants, and the file has fewer.")
        raise Refused(" ".join([message, *record.notes]))
    return record


def _read_scoreboard(source: Source, teams: Source | None, options: Options) -> ContestRecord:
    content = read_json(source)
    # Before 2020, a CLICS scoreboard was a bare list of rows.
    if isinstance(content, list):
        ranked = any(isinstance(row, dict) and "rank" in row for row in content)
        content = {"rows": content} if ranked else {}
    if is_codeforces(content):
        return read_codeforces(content)
    if "rows" not in content:
        raise Refused(_("This JSON is neither Codeforces standings nor a CLICS scoreboard."))
    record = read_clics(content, read_json(teams) if teams else None, options.ended)
    if not teams and not options.ids_are_names:
        message = _(
            "The scoreboard has only team ids, which mean nothing outside their contest. Give its "
            "teams.json with --teams, or --ids-are-names if an id is the same team every time."
        )
        raise Refused(message)
    return record


def _propose_columns(table: Table, options: Options) -> Spec:
    chosen = chosen_columns(table, options.mapping, tables.HEADERS.keys() | FIELDS)
    keys = free_keys(table, chosen)
    found = {field: headers.first_of(names, keys) for field, names in tables.HEADERS.items()}
    return Spec(table, Layout.CONTEST, {f: c for f, c in (found | chosen).items() if c}, options)


def _open(source: Source, options: Options) -> Spec:
    """Headers are read as German or Spanish only if they are not enough as English."""
    spec = _propose_columns(open_table(source, tables.recognise, options), options)
    has_results = any(spec[field] for field in ("problem", *tables.RANKING_FIELDS))
    if (spec["player"] or spec["team"]) and (has_results or is_crosstable(spec.table)):
        return spec
    table = open_table(source, lambda row: tables.recognise(languages.english_keys(row)), options)
    if table.recognised <= spec.table.recognised:
        return spec
    return _propose_columns(languages.translated(table), options)


def _read_table(source: Source, options: Options) -> ContestRecord:
    spec = _open(source, options)
    table, named = spec.table, spec["player"] or spec["team"]
    reader: type[tables.ContestReader]
    if is_crosstable(table):
        reader = CrosstableReader
    elif named and spec["problem"]:
        reader = tables.SubmissionsReader
    elif named and any(spec[field] for field in tables.RANKING_FIELDS):
        reader = tables.StandingsReader
    elif spec["round"] or headers.find("round", table.keys):
        importer = Importer(source, "", replace(options, afresh=True))
        importer.read()
        return read_game_rounds(importer.reading)
    else:
        message = _(
            "The columns are {found}. Submissions need player, problem, minute and verdict. "
            "Standings need player, and one of place, points, solved or eliminated. "
            "A tournament's games need round, two players and a result."
        )
        raise Refused(message.format(found=", ".join(map(printable, table.header[:30]))))
    several = {"date", "ignore"} | {"player"} & options.mapping.keys()
    check_one_each(table, spec.columns, several)
    settle(spec, options)
    reading = reader(spec, Categories(options))
    reading.read(no_progress)
    return reading.contest()
