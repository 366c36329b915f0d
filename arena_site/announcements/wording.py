"""An event's data as lines of plain text, for a chat."""

import unicodedata
from collections.abc import Callable, Sequence
from datetime import date, datetime
from itertools import groupby
from typing import NamedTuple

from django.contrib.humanize.templatetags.humanize import ordinal
from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from arena_site.announcements.events import Data
from arena_site.announcements.models import Event
from arena_site.pages.formatting import plain_number, signed, when_text
from contests.models.audit import Action
from contests.models.matches import GUEST_NAME, Status
from ratings.queries.recent_results import PODIUM

LONGEST_NAME = 60
MOST_NAMES = 4
MOST_RATINGS = 8


class Message(NamedTuple):
    heading: str
    # As many are sent as fit.
    lines: Sequence[str] = ()
    url: str = ""
    # How many more lines there would be, had the data not left them out.
    unlisted: int = 0


def message_for(event: str, data: Data) -> Message:
    writers: dict[str, Callable[[Data], Message]] = {
        Event.RESULTS: _results,
        Event.CORRECTIONS: _corrections,
        Event.LEADER: _leader,
        Event.PAIRINGS: _pairings,
        Event.CONTEST_WON: _contest_won,
        Event.SEASON_WON: _season_won,
        Event.IMPORTED: _imported,
        Event.IMPORT_UNDONE: _import_undone,
        Event.TEST: _test,
    }
    return writers[event](data)


def _test(data: Data) -> Message:
    return Message(_("This is a test from %(site)s. It works.") % data, url=data["url"])


def _results(data: Data) -> Message:
    results, count = data["results"], len(data["match_ids"])
    told = [(_in_category(result), _ratings(_players(result))) for result in results]
    if count == 1:
        return Message(told[0][0], list(filter(None, told[0][1:])), results[0]["url"])
    heading = ngettext("%(count)d new result", "%(count)d new results", count) % {"count": count}
    lines = [_parts(*each) for each in told]
    return Message(heading, lines, results[0]["category"]["url"], count - len(lines))


def _corrections(data: Data) -> Message:
    corrections, count = data["corrections"], len(data["match_ids"])
    lines = list(map(_correction, corrections))
    category = (corrections[0]["after"] or corrections[0]["before"])["category"]
    board = category["url"] if category else ""
    if count == 1:
        ratings = _ratings(corrections[0]["ratings"])
        now = [_("Ratings now: %(ratings)s") % {"ratings": ratings}] if ratings else []
        return Message(lines[0], now, corrections[0]["url"] or board)
    heading = ngettext("%(count)d result was changed", "%(count)d results were changed", count)
    return Message(heading % {"count": count}, lines, board, count - len(lines))


def _correction(correction: Data) -> str:
    before, after, changed = correction["before"], correction["after"], correction["changed"]

    def told(version: Data) -> str:
        return _parts(_in_category(version), _when(version["played"]))

    if after is None:
        return _("Deleted: %(result)s") % {"result": told(before)}
    if correction["action"] == Action.VOIDED:
        return _("Voided: %(result)s") % {"result": told(before)}
    if before is None or before["status"] == Status.VOID != after["status"]:
        return _("Counts again: %(result)s") % {"result": told(after)}
    old = _in_category(before) if "category" in changed else _outcome(before)
    was = _parts(
        old if _in_category(before) != _in_category(after) else "",
        _when(before["played"]) if "played" in changed else "",
    )
    if not was:
        return _("Corrected in its details: %(result)s") % {"result": told(after)}
    return _("Corrected: %(result)s (was: %(was)s)") % {"result": told(after), "was": was}


def _leader(data: Data) -> Message:
    leaders = data["leaders"]
    text = ngettext(
        "%(names)s takes the lead in %(category)s with %(rating)d.",
        "%(names)s share the lead in %(category)s with %(rating)d.",
        len(leaders),
    )
    return Message(text % _lead(data), url=data["category"]["url"])


def _lead(data: Data) -> Data:
    return {
        "names": _joined(data["leaders"]),
        "category": _name(data["category"]),
        "rating": data["leaders"][0]["rating"],
    }


def _pairings(data: Data) -> Message:
    rounds = [name for name, _tables in groupby(table["round_name"] for table in data["tables"])]
    lines = []
    for table in data["tables"]:
        seated = {side: _name(table[side]) for side in ("first", "second")}
        line = _("Table %(table)d: %(first)s v %(second)s") % (table | seated)
        lines.append(line if len(rounds) == 1 else _parts(table["round_name"], line))
    lines += [_("Bye: %(name)s") % {"name": _name(bye)} for bye in data["byes"]]
    heading = _("Pairings for %(contest)s") % {"contest": _name(data["contest"])}
    return Message(
        _parts(heading, rounds[0] if len(rounds) == 1 else ""), lines, data["contest"]["url"]
    )


def _contest_won(data: Data) -> Message:
    return _won(_name(data["contest"]), data, data["contest"]["url"])


def _season_won(data: Data) -> Message:
    names = {"category": _name(data["category"]), "season": data["season"]["name"]}
    title = _("the %(season)s season of %(category)s") % names
    return _won(title, data, data["season"]["url"])


def _won(title: str, data: Data, url: str) -> Message:
    first = [row for row in data["podium"] if row["place"] == 1]
    text = ngettext("%(names)s won %(title)s.", "%(names)s shared first in %(title)s.", len(first))
    if data["replaces"]:
        text = ngettext(
            "%(names)s is now the winner of %(title)s.",
            "%(names)s now share first in %(title)s.",
            len(first),
        )
    rest = _placed(data["podium"][len(first) :])
    return Message(text % {"names": _joined(first), "title": title}, rest, url)


def _placed(podium: Sequence[Data]) -> list[str]:
    return [f"{ordinal(row['place'])}: {_name(row)}" for row in podium]


def _imported(data: Data) -> Message:
    added = ngettext(
        "%(matches)d result was imported.", "%(matches)d results were imported.", data["matches"]
    )
    corrected = ngettext(
        "%(corrected)d result was corrected.",
        "%(corrected)d results were corrected.",
        data["corrected"],
    )
    if data["podium"]:
        lines = [_("Final results of %(contest)s") % {"contest": _name(data["contest"])}]
        lines += _placed(data["podium"])
    else:
        lines = [_name(data["contest"])] if data["contest"] else []
        lines += [added % data] if data["matches"] else []
    lines += [corrected % data] if data["corrected"] else []
    return Message(lines[0], lines[1:] + _leads(data), _import_url(data))


def _import_undone(data: Data) -> Message:
    text = ngettext(
        "An import of %(count)d result was undone.",
        "An import of %(count)d results was undone.",
        count := data["matches"] + data["corrected"],
    )
    return Message(text % {"count": count}, _leads(data), _import_url(data))


def _leads(data: Data) -> list[str]:
    text = _("Top of the %(category)s board: %(names)s with %(rating)d")
    return [text % _lead(each) for each in data["categories"] if each["leaders"]]


def _import_url(data: Data) -> str:
    linked = [data["contest"], *(each["category"] for each in data["categories"])]
    return next((each["url"] for each in linked if each), "")


def _in_category(result: Data) -> str:
    where = result.get("title") or (result["category"] and _name(result["category"]))
    return _parts(_outcome(result), _isolated(where or ""))


def _outcome(result: Data) -> str:
    sides = result["sides"]
    if result["side_count"] == len(sides) == 2:
        drawn = sides[0]["place"] == sides[1]["place"]
        text = _("%(one)s drew with %(other)s") if drawn else _("%(one)s beat %(other)s")
        if drawn and result["status"] == Status.FORFEIT:
            text = _("%(one)s v %(other)s")
        text %= {"one": _joined(_members(sides[0])), "other": _joined(_members(sides[1]))}
        if None not in (scores := [side["score"] for side in sides]):
            text += " " + "–".join(map(plain_number, scores))
    else:
        first = [side for side in sides if side["place"] == 1]
        text = ngettext(
            "%(names)s came first of %(count)d", "%(names)s tied for first of %(count)d", len(first)
        )
        winners = [member for side in first for member in _members(side)]
        text %= {"names": _joined(winners), "count": result["side_count"]}
        for place in range(2, PODIUM + 1):
            if level := [each for s in sides if s["place"] == place for each in _members(s)]:
                text = _parts(text, f"{ordinal(place)}: {_joined(level)}")
    status = "" if result["status"] == Status.PLAYED else str(Status(result["status"]).label)
    return _parts(text, result["sets"], status)


def _players(result: Data) -> list[Data]:
    return [player for side in result["sides"] for player in side["players"]]


def _members(side: Data) -> list[Data]:
    if side["team"]:
        return [{"name": side["team"]}]
    return [*side["players"], *[{"name": str(GUEST_NAME)}] * side["guests"]]


def _ratings(players: Sequence[Data]) -> str:
    told = [
        f"{_name(player)} {player['rating']}"
        + ("" if player.get("change") is None else f" ({signed(player['change'])})")
        for player in players
        if player["rating"] is not None
    ]
    return ", ".join(told[:MOST_RATINGS] + ["…"] * (len(told) > MOST_RATINGS))


def _when(played: str) -> str:
    if "T" in played:
        return when_text(timezone.localtime(datetime.fromisoformat(played)))
    return when_text(date.fromisoformat(played))


def _joined(named: Sequence[Data]) -> str:
    if len(named) <= MOST_NAMES:
        return (" & " if len(named) == 2 else ", ").join(map(_name, named))
    names = ", ".join(map(_name, named[:2]))
    return _("{names} and {count} others").format(names=names, count=len(named) - 2)


def _name(named: Data) -> str:
    return _isolated(Truncator(named["name"]).chars(LONGEST_NAME))


def _isolated(text: str) -> str:
    """Or a name written right to left would reorder the words around it."""
    is_rtl = any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in text)
    return f"\u2068{text}\u2069" if is_rtl else text


def _parts(*parts: str) -> str:
    return " · ".join(filter(None, parts))
