"""The order in which a file's matches were played."""

import re
from collections.abc import Collection
from itertools import groupby

from contests.importing.dates import moment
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
