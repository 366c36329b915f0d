"""Names that show a file was read in the wrong code page."""

import re
from collections.abc import Iterable

from django.utils.translation import gettext as _

from contests.importing.problems import Problem, Refused
from contests.importing.records import Person
from contests.importing.sources import Source

# What other alphabets turn into when their bytes are read as Western European text.
_SYMBOL = "[ƒ„…†‡ˆ‰‹›˜¢£¤¥¦§¨¬¯±³µ¶¸¹¼½¾¿÷×]"
_LETTER = r"[^\W\d_]"
_GARBLED = re.compile(
    rf"[À-ÿ]{{4}}|\b[À-ÿ]{{3}}\b|{_LETTER}{_SYMBOL}|{_SYMBOL}{_LETTER}|[ÂÃ][¡-¿]|[ŠŒŽ][A-Z][‘’“”•–—]"
)


def check_not_garbled(source: Source, people: Iterable[Person]) -> None:
    if not source.is_legacy_text or source.encoding:
        return
    for person in people:
        if _GARBLED.search(person.name):
            message = _(
                "This name looks garbled. Save the file as CSV UTF-8, or name its encoding: "
                "--encoding cp1250 (Central European), cp1251 (Cyrillic), cp932 (Japanese) or "
                "another. If the name is right, give --encoding {encoding}."
            )
            text = message.format(encoding=source.text_encoding)
            raise Refused(Problem(text, person.line, value=person.name))
