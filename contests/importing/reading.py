"""A file of results, read into match records in order of play. Nothing here is stored."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import groupby, takewhile

from django.utils.translation import gettext as _

from contests.core.progress import Progress, no_progress
from contests.importing.dates import moment, read_date
from contests.importing.files import Row, Source, Table
from contests.importing.layouts.base import LayoutReader, LowerWins
from contests.importing.layouts.duels import DuelReader
from contests.importing.layouts.fields import ColumnPerPlayerReader, PackedReader, SlotReader
from contests.importing.layouts.participants import ParticipantReader
from contests.importing.mapping import Layout, Mapping, open_mapped_table, recogniser
from contests.importing.options import Options
from contests.importing.pgn import is_pgn, pgn_table
from contests.importing.problems import BadValue, Problem, Refused
from contests.importing.records import Record
from contests.importing.words import word

QUALIFYING, GROUP, NUMBERED, KNOCKOUT = range(4)
Position = tuple[float, ...]

_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"]
_PLAYERS_LEFT = {
    r"8(?:th)? ?finals?": 16,
    r"qf\d?|(?:quarter ?finals?|quarters?|1/4(?: finals?)?)(?: \d)?": 8,
    r"sf\d?|(?:semi ?finals?|semis?|1/2(?: finals?)?)(?: \d)?": 4,
    r"br|bronze.*|(?:match for |play ?off for )?3(?:rd)?(?:/4th)? place.*": 3,
    r"f|finals?|gold.*|championship": 2,
    r"gf|grand finals?": 1,
}
_NUMBERED = re.compile(
    r"(?:(?:r|rd|round|week|day|match ?day|game|leg|heat) ?)?"
    r"(\d{1,6}(?:\.\d{1,6})*)(?:st|nd|rd|th)?\.?(?: round)?"
)

READERS: dict[Layout, type[LayoutReader]] = {
    Layout.DUEL: DuelReader,
    Layout.PARTICIPANT: ParticipantReader,
    Layout.SLOTS: SlotReader,
    Layout.COLUMN_PER_PLAYER: ColumnPerPlayerReader,
    Layout.PACKED: PackedReader,
}


def put_in_order(records: list[Record]) -> set[str]:
    """Sort by time, then round, then row. Returns the rounds whose order is not known.

    Matches that share a time with such a round stay in row order, and a match with no round
    keeps its place.
    """
    records.sort(key=lambda record: moment(record.when))
    labels = {record.round for record in records}
    if len(labels) < 2:
        return set()
    by_size = _counting_players(labels)
    positions = {label: at for label in labels if (at := _position(label, by_size))}
    unknown: set[str] = set()
    ordered: list[Record] = []
    for _when, group in groupby(records, key=lambda record: record.when):
        together = list(group)
        rounds = {record.round for record in together}
        if rounds - {""} <= positions.keys():
            named = (record for record in together if record.round)
            in_order = iter(sorted(named, key=lambda record: positions[record.round]))
            together = [next(in_order) if record.round else record for record in together]
        elif len(rounds) > 1:
            unknown |= rounds - positions.keys()
        ordered += together
    records[:] = ordered
    return unknown - {""}


def _counting_players(labels: Collection[str]) -> set[int]:
    """The numbers for which R16 is the round of 16, as in R32, R16, QF, and not the next to R15."""
    numbers = {int(n[1]) for label in labels if (n := re.fullmatch(r"r(\d{1,6})", word(label)))}
    large = {number for number in numbers if number >= 8}
    if not large or numbers & {7, 15} or any(number.bit_count() > 1 for number in large):
        return set()
    return numbers if numbers - large <= {2, 4} else large


def _position(label: str, by_size: set[int]) -> Position | None:
    text = word(label).replace("-", " ").replace("_", " ").removeprefix("the ")
    for number, ordinal in enumerate(_ORDINALS, start=1):
        text = text.replace(ordinal, str(number))
    for pattern, left in _PLAYERS_LEFT.items():
        if re.fullmatch(pattern, text):
            return KNOCKOUT, -left
    if size := re.fullmatch(r"(?:round of |last |top |ro)(\d{1,6})", text):
        return KNOCKOUT, -int(size[1])
    if part := re.fullmatch(r"1/(\d{1,6})(?: finals?)?", text):
        return KNOCKOUT, -2 * int(part[1])
    if (size := re.fullmatch(r"r(\d{1,6})", text)) and int(size[1]) in by_size:
        return KNOCKOUT, -int(size[1])
    if numbered := _NUMBERED.fullmatch(text):
        return NUMBERED, *map(int, numbered[1].split("."))
    if qualifying := re.fullmatch(r"(?:q|qualif\w+(?: round)?|prelim\w*(?: round)?) ?(\d?)", text):
        return QUALIFYING, int(qualifying[1] or 0)
    if re.fullmatch(r"rr|round robin|(?:group|pool)s?(?: \w+)?|regular season", text):
        return (GROUP,)
    return None


def open_results(source: Source, options: Options) -> Table:
    if is_pgn(source):
        return pgn_table(source, options.category, options.date_order, options.date)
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
