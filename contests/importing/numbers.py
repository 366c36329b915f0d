"""Scores and places as people write them."""

import re
import unicodedata

from django.utils.translation import gettext as _

from contests.importing.problems import BadValue

LARGEST = 1e15

_NUMBER = re.compile(r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d{1,3})?", re.IGNORECASE)
_HALVES = re.compile(r"(\d*?)\s*1/2")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([,.' ])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_PLACE = re.compile(r"(?:[=#tp]-?)?\s*(\d{1,9})(?:[.,]0*|st|nd|rd|th|[=t])?(?:\s*-\s*\d+\.?)?")
_SYMBOLS = str.maketrans({"−": "-", "–": "-", "—": "-", "‑": "-", "’": "'", "½": " 1/2"})


def plain(text: str) -> str:
    """Lower-case text with typographic dashes, halves and full-width digits made ordinary."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text.translate(_SYMBOLS))
    return text.strip().casefold()


def read_number(text: str, decimal: str = "") -> float:
    """`decimal` is the file's decimal mark, if known. Without it, 1,234 is refused as unclear."""
    text = plain(text)
    if halves := _HALVES.fullmatch(text):
        return float(halves[1] or 0) + 0.5
    if _EITHER_WAY.fullmatch(text):
        if not decimal:
            raise BadValue(_("This could be thousands or decimals."))
        if decimal not in text:
            text = text[:-4] + text[-3:]
    elif grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    if not _NUMBER.fullmatch(text) or abs(number := float(text.replace(",", "."))) > LARGEST:
        raise BadValue(_("This is not a number. Correct it."))
    return number


def write_number(number: float) -> str:
    """Text that `read_number` reads back exactly: 1.234 is written 1.2340, never as thousands."""
    text = repr(number).removesuffix(".0")
    return f"{text}0" if _EITHER_WAY.fullmatch(text) else text


def decimal_mark(text: str) -> str:
    """The decimal mark that a number gives away: "." for 2.5 or 1,234,567, else "," or ""."""
    if _EITHER_WAY.fullmatch(text):
        return ""
    if grouped := _GROUPED.fullmatch(text):
        return {",": ".", ".": ","}.get(grouped[1], "")
    if _NUMBER.fullmatch(text):
        return "," if "," in text else "." if "." in text else ""
    return ""


def read_place(text: str) -> int:
    """1, 1st, 1., =3, T3 or 3-4."""
    if place := _PLACE.fullmatch(plain(text)):
        return int(place[1])
    raise BadValue(_("This is not a place. Write a whole number, or DNF, DSQ or DNS."))
