"""A list of players, with their ids and starting ratings."""

import re
from collections.abc import Sequence

from django.utils.translation import gettext as _

from contests.importing import headers, words
from contests.importing.categories import Categories
from contests.importing.cells import BadRow, Cells, read_start
from contests.importing.files import Row, Source, Table, header_key
from contests.importing.headers import Columns
from contests.importing.mapping import chosen_columns, chosen_keys, columns_found, open_mapped_table
from contests.importing.options import Options
from contests.importing.planning import Enrolment, Plan
from contests.importing.problems import Problem, Refused
from contests.importing.records import Person, Start
from contests.importing.undoing import stored_starts

HEADERS = {
    "player": f"{headers.NAMES['player']} member membername team teamname",
    "player_id": f"{headers.NAMES['player_id']} id idnumber uscfid membershipnumber "
    "membernumber memberno",
    "rating": "startingrating startrating initialrating rating elo currentrating rtg glicko",
    "deviation": "startingdeviation deviation rd ratingdeviation",
    "matches": "startingmatches matches games played matchesplayed gamesplayed",
}
FIELDS = (*HEADERS, "ignore")
NAME_PARTS = (("firstname", "lastname"), ("firstname", "surname"), ("givenname", "familyname"))

# "Elo rating", "Start Elo", "Club rating", FIDE's "SRtng"; not a peak or a change.
_LIKE_A_RATING = re.compile(r"(?!.*(?:peak|max|min|best|high|low))\w*(?:rating|elo|rtn?g)")
_KNOWN = {*" ".join(HEADERS.values()).split(), *(part for parts in NAME_PARTS for part in parts)}


def open_roster(source: Source, options: Options) -> Table:
    known = _KNOWN | chosen_keys(options.mapping)

    def recognise(cells: list[str]) -> int:
        return len(known.intersection(map(header_key, cells)))

    return open_mapped_table(source, options, recognise, known_in_a_header=1)


def map_roster(table: Table, options: Options) -> dict[str, Columns]:
    chosen = chosen_columns(table, options.mapping, FIELDS)
    taken = {column for columns in chosen.values() for column in columns}
    keys = ["" if index in taken else header_key(name) for index, name in enumerate(table.header)]
    columns = {field: _first_of(names.split(), keys) for field, names in HEADERS.items()}
    columns["rating"] = columns["rating"] or headers.matching(_LIKE_A_RATING, keys)
    for parts in NAME_PARTS:
        if all(part in keys for part in parts) and "name" not in keys and "player" not in keys:
            columns["player"] = tuple(map(keys.index, parts))
    columns = {field: found for field, found in (columns | chosen).items() if found}
    for field, found in columns.items():
        if len(found) > 1 and field not in ("player", "ignore"):
            message = _("Several columns could be {field}. Say which: --map {field}={first}")
            raise Refused(message.format(field=field, first=found[0] + 1))
    if "player" not in columns:
        message = _(
            "No column holds names. Found: {found}. A roster needs player, and may have "
            "player_id, rating, deviation and matches. Name them like this: --map player=Member. "
            "For a list with no header, give its number: --map player=1"
        )
        raise Refused(message.format(found=columns_found(table)))
    return columns


def plan_roster(table: Table, columns: dict[str, Columns], options: Options) -> Plan:
    cells = Cells(table, options, columns.get("rating", ()) + columns.get("deviation", ()))
    problems: list[Problem] = []
    listed: list[tuple[int, Person, Start | None]] = []
    for row in table.rows(problems):
        try:
            listed.append((row[0], *_read_row(cells, columns, row)))
        except BadRow as bad:
            problems.append(bad.problem)

    categories = Categories(options)
    category_id = categories[options.category].pk or 0
    stored = stored_starts({category_id})
    enrolment = Enrolment(dict.fromkeys(person for _line, person, _start in listed))
    first: dict[int, tuple[int, Start | None]] = {}
    starts = {}
    for line, person, start in listed:
        if (number := enrolment.numbers.get(person)) is None:
            problems.append(Problem(enrolment.refused[person], line, value=person.name))
        elif first.setdefault(number, (line, start))[1] != start:
            message = _(
                "Line {line} gives this player another rating. "
                "Remove one row, or give namesakes an id each."
            )
            problems.append(Problem(message.format(line=first[number][0]), line, value=person.name))
        elif start and stored.get((category_id, number)) != start:
            starts[options.category, person] = start
    return Plan(categories, enrolment, starts, sorted(problems, key=lambda each: each.line or 0))


def _read_row(cells: Cells, columns: dict[str, Columns], row: Row) -> tuple[Person, Start | None]:
    def text(field: str) -> str:
        return " ".join(row[1][column] for column in columns.get(field, ())).strip()

    person = cells.person(row, columns["player"][0], text("player"), text("player_id"))
    # Federations' lists write 0 for a player who has no rating yet.
    if words.word(text("rating")) in words.NO_VALUE | {"0", "unrated", "unr"}:
        return person, None
    return person, read_start(cells, columns, row)


def _first_of(names: Sequence[str], keys: Sequence[str]) -> Columns:
    return next(filter(None, (headers.named(name, keys) for name in names)), ())
