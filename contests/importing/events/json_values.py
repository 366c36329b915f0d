"""Checked access to parsed JSON, so that a malformed export is refused by the field's name."""

import json
from typing import Any

from django.utils.translation import gettext as _

from contests.importing.limits import MEGABYTE
from contests.importing.problems import Problem, Refused, printable
from contests.importing.sources import Source
from contests.names import clean_name

LARGEST = 10**9
LARGEST_FILE = 100 * MEGABYTE  # it is parsed whole


def is_json(source: Source) -> bool:
    if source.is_workbook:
        return False
    start = "".join(next((line for line in source.lines() if line.strip()), "")[:200].split())
    return start in ("{", "[") or start.startswith(('{"', "[{", "{}", "[]"))


def read_json(source: Source) -> Any:
    if source.path.stat().st_size > LARGEST_FILE:
        message = _("A JSON scoreboard may hold at most {limit} MB.")
        raise Refused(message.format(limit=LARGEST_FILE // MEGABYTE))
    try:
        return json.loads("".join(source.lines()))
    except json.JSONDecodeError as error:
        message = _("The JSON is broken or cut short: {reason}.").format(reason=error.msg)
        raise Refused(Problem(message, error.lineno)) from error
    except (RecursionError, ValueError) as error:
        raise Refused(_("This JSON is not a scoreboard.")) from error


def objects(parent: dict[str, Any], key: str) -> list[dict[str, Any]]:
    value = parent.get(key) or []
    if not isinstance(value, list) or not all(isinstance(each, dict) for each in value):
        raise unexpected(key, value)
    return value


def child(parent: dict[str, Any], key: str) -> dict[str, Any]:
    value = parent.get(key) or {}
    if not isinstance(value, dict):
        raise unexpected(key, value)
    return value


def text(parent: dict[str, Any], key: str) -> str:
    value = parent.get(key)
    if not isinstance(value, str | int | None):
        raise unexpected(key, value)
    return "" if value is None else clean_name(str(value))


def number(parent: dict[str, Any], key: str) -> float | None:
    value = parent.get(key)
    if value is not None and not (isinstance(value, int | float) and abs(value) <= LARGEST):
        raise unexpected(key, value)
    return value


def count(parent: dict[str, Any], key: str) -> int:
    value = number(parent, key) or 0
    if value < 0:
        raise unexpected(key, value)
    return int(value)


def rank(row: dict[str, Any]) -> int:
    if not (found := count(row, "rank")):
        raise unexpected("rank", row.get("rank"))
    return found


def unexpected(key: str, value: object) -> Refused:
    message = _('The field "{key}" cannot be {value}. Export the file again.')
    return Refused(message.format(key=key, value=printable(json.dumps(value, ensure_ascii=False))))
