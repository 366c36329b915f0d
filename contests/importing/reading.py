"""A file of results, read into match records in order of play. Nothing here is stored."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import takewhile

from django.utils.translation import gettext as _

from contests.importing.chosen_columns import open_mapped_table
from contests.importing.dates import read_date
from contests.importing.layouts.base import LayoutReader, LowerWins
from contests.importing.layouts.duels import DuelReader
from contests.importing.layouts.fields import ColumnPerPlayerReader, PackedReader, SlotReader
from contests.importing.layouts.participants import ParticipantReader
from contests.importing.mapping import Layout, Mapping, recogniser
from contests.importing.options import Options
from contests.importing.pgn import is_pgn, read_games
from contests.importing.problems import BadValue, Problem, Refused
from contests.importing.sources import Source
from contests.importing.tables import NO_HEADER, Row, Table
from contests.progress import Progress, no_progress

READERS: dict[Layout, type[LayoutReader]] = {
    Layout.DUEL: DuelReader,
    Layout.PARTICIPANT: ParticipantReader,
    Layout.SLOTS: SlotReader,
    Layout.COLUMN_PER_PLAYER: ColumnPerPlayerReader,
    Layout.PACKED: PackedReader,
}
PGN_HEADER = [
    "Date",
    "Round",
    "White",
    "Black",
    "Result",
    "Game result",
    "Forfeit",
    "WhiteFideId",
    "BlackFideId",
]


def open_results(source: Source, options: Options) -> Table:
    if is_pgn(source):
        return Table(PGN_HEADER, NO_HEADER, partial(_pgn_rows, source, options.date))
    return open_mapped_table(source, options, recogniser(options.mapping), known_in_a_header=2)


def read_results(
    table: Table,
    mapping: Mapping,
    options: Options,
    lower_wins: LowerWins,
    progress: Progress = no_progress,
) -> LayoutReader:
    if not mapping["category"] and not options.category:
        raise Refused(_("Say which category these results belong to, with --category."))
    if options.fill_down:
        table = replace(table, read=partial(_filled_down, table, mapping))
    reader = READERS[mapping.layout](table, mapping, options, lower_wins)
    _check_nothing_above(reader)
    reader.read(progress)
    return reader


def _check_nothing_above(reader: LayoutReader) -> None:
    """Titles above the header are skipped. A row as full as the header, with a date, is none."""
    table = reader.table
    if not reader.mapping["date"] or reader.options.header_line:
        return
    for line, cells in takewhile(lambda row: row[0] < table.header_line, table.read()):
        if len(cells) == len(table.header) and sum(map(bool, cells)) >= max(3, len(cells) // 2):
            with suppress(BadValue):
                read_date(cells[reader.mapping["date"][0]], reader.dates.order or "dmy")
                message = _(
                    "This looks like a result, but the header is on line {header}. Move the "
                    "header up, or give --header-line {header} to leave out what is above it."
                )
                raise Refused(Problem(message.format(header=table.header_line), line))


def _filled_down(table: Table, mapping: Mapping) -> Iterator[Row]:
    above = dict.fromkeys(mapping["date"][:1] + mapping["match"] + mapping["round"], "")
    for line, cells in table.read():
        if any(cells) and line > table.header_line and cells != table.header:
            for column in above:
                if column < len(cells):
                    above[column] = cells[column] = cells[column] or above[column]
        yield line, cells


def _pgn_rows(source: Source, given_date: str) -> Iterator[Row]:
    for game in read_games(source):
        date = game.tag("Date") or game.tag("UTCDate")
        if given_date and (not date or "?" in date):
            date = given_date
        if game.tag("UTCDate") and game.tag("UTCTime"):
            date = f"{game.tag('UTCDate')} {game.tag('UTCTime')} UTC"
        unplayed = game.tag("Termination").casefold() in ("unplayed", "forfeit", "walkover")
        cells = [date, game.tag("Round"), game.tag("White"), game.tag("Black")]
        cells += [game.result, game.ending, "yes" if unplayed else ""]
        ids = [game.tag(name) for name in PGN_HEADER[-2:]]
        yield game.line, cells + [each if each.strip("0-") else "" for each in ids]
