"""FIDE's Tournament Report File: TRF16, with the header records that its 2026 edition adds."""

import re
from itertools import islice

from contests.importing.files import Source

LINES_SEARCHED = 200
_PLAYER_LINE = re.compile(r"001 [ \d]{3}\d [ a-zA-Z]{4} +\S")


def is_trf(source: Source) -> bool:
    if source.is_workbook or source.is_json:
        return False
    lines = list(islice(source.lines(), LINES_SEARCHED))
    has_header = {"012 ", "042 "} <= {line[:4] for line in lines[:5]}
    return has_header or any(map(_PLAYER_LINE.match, lines))
