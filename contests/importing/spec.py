"""How a file is to be read. This proposes a spec; a reader then has the spec and the row alone.

A file's cells may settle its order of dates and its decimal mark, or raise a question. They never
change what a column or a word means.
"""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import takewhile
from typing import Any

from django.utils.translation import gettext as _

from contests.importing import headers, languages, words
from contests.importing.dates import (
    DateColumn,
    check_not_half_converted,
    read_date,
    unordered_numbers,
    with_year,
)
from contests.importing.files import (
    COLUMNS_THAT_MAKE_A_TABLE,
    NO_HEADER,
    Row,
    Source,
    Table,
    header_key,
    open_table,
)
from contests.importing.headers import Columns
from contests.importing.mapping import (
    FIELDS,
    Fields,
    Layout,
    UnknownHeaders,
    as_map,
    check_one_each,
    chosen_columns,
    chosen_keys,
    free_keys,
    listed,
    map_columns,
    missing,
    which,
)
from contests.importing.numbers import decimal_mark
from contests.importing.options import DECIMAL_MARKS, Options, Question, answer
from contests.importing.pgn import is_pgn, pgn_table
from contests.importing.problems import BadValue, Refused
from contests.importing.trf import is_trf
from contests.models import Import, Site

ROSTER_FIELDS = (*headers.ROSTER, *headers.FACTS, "ignore")
REMEMBERED = (
    *("mapping", "means", "encoding", "date_order", "date_format", "zone", "fill_down", "decimal"),
    *("split", "first_side", "listed_twice", "rematches", "sum_team_scores", "latest_only"),
    "trust_ids",
)
SPECS_TRIED = 20


@dataclass
class Spec:
    table: Table
    layout: Layout
    columns: Fields
    options: Options
    rules: dict[str, Any] = field(default_factory=dict)  # those that an export carries

    def __getitem__(self, name: str) -> Columns:
        return self.columns.get(name, ())

    @property
    def keys(self) -> list[str]:
        return self.table.keys

    @property
    def unused(self) -> Columns:
        used = {column for columns in self.columns.values() for column in columns}
        return tuple(column for column in range(len(self.table.header)) if column not in used)

    def date_text(self, cells: list[str]) -> str:
        columns = self.columns.get("date")
        if not columns or not (text := cells[columns[0]]):
            return ""
        if self.options.year:
            text = with_year(text, self.options.year)
        return " ".join([text, *(cells[c] for c in columns[1:])]).rstrip() if columns[1:] else text

    def to_remember(self) -> dict[str, Any]:
        """Columns go by number, since a header may be a player's name."""
        mapping = {name: ",".join(str(c + 1) for c in self[name]) for name in self.options.mapping}
        options = replace(self.options, mapping=mapping)
        return {name: value for name in REMEMBERED if (value := getattr(options, name))}

    def as_answers(self) -> list[str]:
        answers = [as_map(self.table, name, self[name]) for name in self.options.mapping]
        answers += [f"means={text}={meaning}" for text, meaning in self.options.means.items()]
        for name, value in self.to_remember().items():
            if not isinstance(value, dict):
                answers.append(name.replace("_", "-") + ("" if value is True else f"={value}"))
        return answers


def headers_digest(table: Table, *, is_roster: bool) -> str:
    """Nothing for a file without headers, which could hold anything."""
    keys = [header_key(name) for name in table.header]
    text = repr((Site.load().salt, is_roster, keys))
    return hashlib.sha256(text.encode()).hexdigest() if any(keys) else ""


def open_remembered(
    source: Source, options: Options, category_id: int | None, *, is_roster: bool
) -> tuple[Source, Table, dict[str, Any]]:
    """The file's table, and what was last said of such headers in this category.

    Its headers are read as German or Spanish only if they are not enough as English.
    """
    opened = partial(_open_remembered, source, options, category_id, is_roster=is_roster)
    _source, table, remembered = found = opened(translate=False)
    try:
        propose_columns(table, recalled(options, remembered), is_roster=is_roster)
    except Refused as refusal:
        if isinstance(refusal, UnknownHeaders):
            translation = opened(translate=True)
            return translation if translation[1].recognised > table.recognised else found
    return found


def _open_remembered(
    source: Source, options: Options, category_id: int | None, *, is_roster: bool, translate: bool
) -> tuple[Source, Table, dict[str, Any]]:
    earlier = Import.objects.filter(state=Import.State.DONE, category=category_id)
    earlier = earlier.exclude(headers="")
    if options.afresh or (options.category and not category_id):
        earlier = earlier.none()

    def last_said(table: Table) -> dict[str, Any] | None:
        found = earlier.filter(headers=headers_digest(table, is_roster=is_roster))
        return found.values_list("spec", flat=True).first()

    sources = [source]
    if earlier.exists() and not source.encoding and source.is_legacy_text:
        specs = earlier.values_list("spec", flat=True)[:SPECS_TRIED]
        named = dict.fromkeys(spec["encoding"] for spec in specs if "encoding" in spec)
        sources = [*(Source(source.path, encoding) for encoding in named), source]
    for each in sources:
        try:
            table = _open(
                each,
                options,
                lambda t: last_said(t) is not None,
                is_roster=is_roster,
                translate=translate,
            )
        except Refused:
            if each is source:
                raise
            continue
        spec = last_said(table) or {}
        if each is source or spec.get("encoding") == each.encoding:
            break
    return each, table, spec | ({"encoding": each.encoding} if "encoding" in spec else {})


def recalled(options: Options, remembered: dict[str, Any]) -> Options:
    """What is said now comes before what was said last time."""
    said = {name: getattr(options, name) for name in remembered}
    if options.listed_twice or options.rematches:
        remembered = remembered | {"listed_twice": False, "rematches": False}
    merged: dict[str, Any] = {
        name: remembered[name] | now if isinstance(now, dict) else now or remembered[name]
        for name, now in said.items()
    }
    return replace(options, **merged)


def _open(
    source: Source,
    options: Options,
    is_familiar: Callable[[Table], bool],
    *,
    is_roster: bool,
    translate: bool,
) -> Table:
    if not is_roster and is_pgn(source):
        return pgn_table(source, options.category, options.date_order, options.date)
    if is_trf(source):
        message = _(
            "This is a FIDE tournament report. Import it as a contest: with import_contest, or "
            "from the admin's list of contests."
        )
        raise Refused(message)
    chosen = chosen_keys(options.mapping)
    known = headers.is_about_a_player if is_roster else headers.is_about_a_match

    def recognise(cells: list[str]) -> int:
        keys = list(map(header_key, cells))
        english = languages.english_keys(cells) if translate else keys
        return sum(
            key in chosen or known(meant) for key, meant in set(zip(keys, english, strict=True))
        )

    table = open_table(source, recognise, options, is_familiar)
    # Columns chosen by number suggest that there is no header, unless a row is clearly one.
    if any(options.mapping.values()) and not chosen and options.header_line is None:
        is_header = not _has_numbers(table.header) and (
            table.recognised >= (1 if is_roster else 2)
            or _has_numbers(next(table.rows(), (0, []))[1])
        )
        if not is_header:
            return open_table(source, recognise, replace(options, header_line=NO_HEADER))
    return languages.translated(table) if translate else table


def _has_numbers(cells: list[str]) -> bool:
    return any(cell[:1].isdigit() for cell in cells)


def propose_columns(table: Table, options: Options, *, is_roster: bool = False) -> Spec:
    if is_roster:
        return _roster_spec(table, options)
    if options.player:
        read = partial(_with_player, table, options.player)
        table = replace(table, header=[*table.header, "player"], read=read)
    layout, columns = map_columns(table, chosen_columns(table, options.mapping, FIELDS))
    if options.fill_down:
        table = replace(table, read=partial(_filled_down, table, columns))
    return Spec(table, layout, columns, options)


def settle(spec: Spec, given: Options) -> None:
    """Take the order of dates and the decimal mark from the file, where only one fits it.

    `given` are the options without what is remembered.
    """
    table, options = spec.table, spec.options
    if spec.layout is not Layout.ROSTER:
        if not spec["category"] and not options.category:
            raise Refused(_("Say which category these results belong to (--category)."))
        if not spec["date"] and not options.date:
            message = _(
                "No column is known to hold the dates. Say which does (--map date=COLUMN), "
                "or give one date for all (--date 2025-03-14). Found: {0}."
            )
            raise Refused(message.format(listed(table, range(len(table.header)))))
        _check_no_player_left(spec)
    _check_names_are_whole(spec)
    _check_nothing_above(spec)
    numeric = [
        c
        for name in ("score", "score1", "score2", "rating", "deviation", "minute")
        for c in spec[name]
    ]
    dates: dict[str, int] = {}
    numbers: set[str] = set()
    for line, cells in table.rows():
        dates.setdefault(spec.date_text(cells), line)
        for column in numeric:
            numbers.add(cells[column])
        for column in spec["rules"]:
            spec.rules = spec.rules or _read_rules(cells[column], line)
    if not given.date_order and not options.date_format:
        label = ", ".join(map(table.label, spec["date"]))
        cells_read = [(line, text) for text, line in dates.items()]
        order = DateColumn(cells_read, label, options.date_order).order
        if table.sheet and order and any(map(unordered_numbers, dates)):
            check_not_half_converted(cells_read, label, order)
        options = replace(options, date_order=order)
    marks = set(map(decimal_mark, numbers))
    fitting = [name for name, mark in DECIMAL_MARKS.items() if mark in marks]
    if len(fitting) == 1 and not given.decimal:
        options = replace(options, decimal=fitting[0])
    spec.options = options


def _read_rules(text: str, line: int) -> dict[str, Any]:
    try:
        return dict(json.loads(text or "{}"))
    except (ValueError, TypeError, RecursionError):
        leave_out = answer(_("Leave them out"), "map=rules=")
        message = _("The category's rules cannot be read.")
        raise Refused(Question(message, line, answers=(leave_out,))) from None


def _check_no_player_left(spec: Spec) -> None:
    """Doubles must not be read as singles because two of the headers are unusual."""
    if spec.layout is not Layout.DUEL or {"side1", "side2", "loser"} & spec.options.mapping.keys():
        return
    sides = spec["side1"] + spec["side2"] or spec["winner"] + spec["loser"]
    # A partner's names are players', and mostly other than those already in the row.
    everyone: set[str] = set()
    names = {column: Counter[str]() for column in spec.unused}
    repeats = Counter[int]()
    for _line, cells in spec.table.rows() if spec.unused[1:] else ():
        everyone.update(playing := [cells[column] for column in sides])
        for column, seen in names.items():
            if (text := cells[column]) in playing:
                repeats[column] += text not in words.NO_NAME
            elif not text.isdigit():
                seen[text] += 1
    everyone -= words.NO_NAME
    others = [c for c, seen in names.items() if sum(map(seen.__getitem__, everyone)) > repeats[c]]
    keys = spec.keys
    by_header = [column for column in spec.unused if headers.ANOTHER_PLAYER.fullmatch(keys[column])]
    # One such column is as likely to be a referee.
    if suspects := tuple(by_header or (others if others[1:] else ())):
        message = _("{0} may hold players. If so, say which side each column is on.")
        question = Question(
            message.format(listed(spec.table, suspects)),
            answers=(answer(_("They did not play"), as_map(spec.table, "ignore", suspects)),),
            usage="--map side1=COLUMN,COLUMN --map side2=COLUMN,COLUMN",
        )
        raise Refused(question)


def _check_names_are_whole(spec: Spec) -> None:
    """Beside "Vorname", "Name" is mostly the surname, which alone would join different people."""
    if len(spec["player"]) != 1 or "player" in spec.options.mapping:
        return
    [name] = spec["player"]
    parts = headers.name_parts(languages.english_keys(spec.table.header))
    rows = spec.table.rows() if name in parts else ()
    if any(_words_in(cells[c]) - _words_in(cells[name]) for _line, cells in rows for c in parts):
        raise which(spec.table, _("the names"), [{"player": parts}, {"player": (name,)}])


def _words_in(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def _check_nothing_above(spec: Spec) -> None:
    """Titles above the header are skipped. Several rows of cells are none, nor is a dated one."""
    table = spec.table
    above = takewhile(lambda row: row[0] < table.header_line, table.read())
    full = [row for row in above if sum(map(bool, row[1])) >= COLUMNS_THAT_MAKE_A_TABLE]
    if full and not spec.options.header_line and (full[1:] or _is_dated(spec, full[0][1])):
        message = _("This looks like a row of a table, but is above the header. Move one of them.")
        leave_out = answer(_("Leave out all above the header"), f"header-line={table.header_line}")
        raise Refused(Question(message, full[0][0], answers=(leave_out,)))


def _is_dated(spec: Spec, cells: list[str]) -> bool:
    with suppress(BadValue, IndexError):
        return bool(read_date(cells[spec["date"][0]], "dmy"))
    return False


def _roster_spec(table: Table, options: Options) -> Spec:
    chosen = chosen_columns(table, options.mapping, ROSTER_FIELDS)
    columns = headers.find_roster(free_keys(table, chosen)) | chosen
    taken = {name: c for name, c in columns.items() if name not in ("player_id", "rating")}
    columns |= headers.find_facts(free_keys(table, taken)) | chosen
    spec = Spec(table, Layout.ROSTER, {name: c for name, c in columns.items() if c}, options)
    check_one_each(table, spec.columns, several=("player", "ignore"))
    if not spec["player"]:
        usage = _("Name it with --map player=COLUMN. With no header, number it: --map player=1")
        raise missing(table, _("the names"), usage)
    if not spec["rating"] and "rating" not in chosen:
        like = re.compile(r"\d{3,4}(?:[.,]\d+)?").fullmatch
        spare = spec.unused + spec["fide_rating"]
        if rivals := [(c,) for c in spare if any(like(row[1][c]) for row in table.rows())]:
            raise which(table, _("the ratings"), [{"rating": each} for each in (*rivals, ())])
    return spec


def _with_player(table: Table, player: str) -> Iterator[Row]:
    width = len(table.header)
    for line, cells in table.read():
        if any(cells) and cells != table.header:
            yield line, [*(cells + [""] * width)[:width], player, *cells[width:]]


def _filled_down(table: Table, columns: Fields) -> Iterator[Row]:
    filled = columns.get("date", ())[:1] + columns.get("match", ()) + columns.get("round", ())
    above = dict.fromkeys(filled, "")
    for line, cells in table.read():
        if any(map(str.isalnum, "".join(cells))) and line > table.header_line:
            for column in above if cells != table.header else ():
                if column < len(cells):
                    above[column] = cells[column] = cells[column] or above[column]
        yield line, cells
