"""Keeps users' text from being run as a formula when a CSV file is opened."""

import re

# Text that already starts with apostrophes gets one more, so that the guard can be undone exactly.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def as_text_cell(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def from_text_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
