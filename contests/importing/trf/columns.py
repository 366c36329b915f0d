"""Where a report keeps each thing, and its codes for them."""

from contests.formats.cards import Outcome
from contests.formats.tiebreaks import TieBreak
from contests.names import clean_name, search_key

PLAYER = "001"
# A player's line. The standard counts its columns from 1, and these slices from 0.
COLUMNS = {
    "number": slice(4, 8),
    "sex": slice(9, 10),
    "title": slice(10, 13),
    "name": slice(14, 47),
    "fide_rating": slice(48, 52),
    "federation": slice(53, 56),
    "fide_id": slice(57, 68),
    "birth_date": slice(69, 79),
    "points": slice(80, 84),
    "rank": slice(85, 89),
}
NAME_WIDTH = 33
# Then each round, as "  1234 w 1": the opponent's number, the colour and the result.
ROUNDS_START, ROUND_WIDTH = 89, 10

EVENT, START, END, KIND, ROUND_DATES = "012", "042", "052", "092", "132"
PLAYERS, RATED_PLAYERS = "062", "072"
ROUNDS, FIRST_COLOUR, SCORING, SYSTEM, RANKED_BY = "142", "152", "162", "192", "212"
# By the setting that holds each.
FACT_RECORDS = {
    "city": "022",
    "federation": "032",
    "chief_arbiter": "102",
    "deputy_arbiters": "112",
    "time_control": "122",
}
DUTCH = "FIDE_DUTCH"

RESULT_CODES = {
    Outcome.WIN: "1",
    Outcome.DRAW: "=",
    Outcome.LOSS: "0",
    Outcome.FORFEIT_WIN: "+",
    Outcome.FORFEIT_LOSS: "-",
    Outcome.FULL_BYE: "F",
    Outcome.HALF_BYE: "H",
    Outcome.ABSENT: "Z",
    Outcome.PENDING: " ",
}
UNRATED_CODES = {Outcome.WIN: "W", Outcome.DRAW: "D", Outcome.LOSS: "L"}
PAIRING_BYE = "U"

TIE_BREAK_CODES = {
    TieBreak.BUCHHOLZ_CUT1: "BH/C1",
    TieBreak.BUCHHOLZ: "BH",
    TieBreak.SONNEBORN_BERGER: "SB",
    TieBreak.HEAD_TO_HEAD: "DE",
    TieBreak.WINS: "WIN",
}

_TWO_LETTERS = str.maketrans({"æ": "ae", "œ": "oe", "þ": "th", "ð": "d"})


def spelled(name: str) -> str:
    """A name as a report holds it.

    Latin letters lose their accents, as on FIDE's lists: some programs count columns in bytes.
    """
    return "".join(c if c.isascii() else _plain(c) for c in clean_name(name))[:NAME_WIDTH].rstrip()


def _plain(letter: str) -> str:
    plain = search_key(letter).translate(_TWO_LETTERS)
    if not plain.isascii():
        return letter
    return plain.capitalize() if letter.isupper() else plain
