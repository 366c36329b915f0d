"""How names are tidied, compared and searched."""

import re
import unicodedata

from django.utils.text import slugify

MAX_NAME_LENGTH = 200
MAX_SLUG_STEM = 60

TERMINAL_CODE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
# Control codes, and invisible marks that editors leave behind. Joiners stay: scripts need them.
_INVISIBLE = re.compile(
    f"{TERMINAL_CODE.pattern}|"
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069"
    "\ud800-\udfff\ufeff]"
)
_ACCENTS = re.compile("[\u0300-\u036f]")
_APOSTROPHES = str.maketrans("‘’“”", "''\"\"")
_PLAIN_LETTERS = str.maketrans("øłđıħ", "oldih")


def clean_name(name: str) -> str:
    """The spelling that is stored: composed, with single spaces."""
    return unicodedata.normalize("NFC", " ".join(_INVISIBLE.sub("", name).split()))


def name_key(name: str) -> str:
    """Equal for names that differ only in case, spacing or Unicode form. Accents still count."""
    folded = unicodedata.normalize("NFKC", clean_name(name)).casefold().translate(_APOSTROPHES)
    return unicodedata.normalize("NFKC", folded)


def search_key(name: str) -> str:
    """Looser than `name_key`: typing "zoe" finds Zoë."""
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", name_key(name)))
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


def slug_stem(name: str, otherwise: str) -> str:
    """A readable address in the name's own script, before it is made unique."""
    return slugify(name, allow_unicode=True)[:MAX_SLUG_STEM].strip("-_") or otherwise
