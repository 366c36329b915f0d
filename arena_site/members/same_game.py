"""One game or two? Where a new result may be a game that is already known, its reporter says."""

from datetime import datetime
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

from arena_site.members.lineups import read_stamp, stamp
from arena_site.members.report_lines import result_text
from arena_site.pages.formatting import when_text
from contests.models import Player
from contests.reports.filing import Filed, Told, already_told, file_report, own_repeats
from contests.reports.tables import Seat, reportable_tables, seats
from contests.results import Result
from contests.transactions import writing


class Choice(NamedTuple):
    """A known game or an open table. With neither it is a new game, and `value` is its `after`."""

    value: str
    label: str
    detail: str = ""
    told: Told | None = None
    seat: Seat | None = None


def choices(player: Player, result: Result, after: datetime | None) -> list[Choice]:
    """The games that this one may be, then a new one. Empty if there is nothing to ask."""
    known = _known(player, result, after)
    found = [
        Choice(
            f"{told.source._meta.model_name}-{told.source.pk}",
            result_text(told.result),
            _("Already entered for %s") % when_text(timezone.localtime(told.source.played_at)),
            told=told,
        )
        for told in known
    ]
    found += [
        Choice(
            f"{tournament.contest.pk}-{table.round}-{table.number}",
            _("Our table in %s") % tournament.contest.name,
            tournament.stage(table.position),
            seat=(tournament, table),
        )
        for tournament, table in reportable_tables(player)
        if tournament.contest.category == result.category and seats(table, result)
    ]
    latest = max((told.source.played_at for told in known), default=after)
    return [*found, Choice(stamp(latest) if latest else "0", _("Another game"))] if found else []


def _known(player: Player, result: Result, after: datetime | None) -> list[Told]:
    return already_told(player, result, after=after) + own_repeats(player, result, after)


def file_as_chosen(player: Player, result: Result, after: datetime | None, answer: str) -> Filed:
    with writing():
        offered = choices(player, result, after)
        chosen = next((each for each in offered if each.value == answer), None)
        if chosen and (chosen.told or chosen.seat):
            return file_report(player, result, same_as=chosen.told, seat=chosen.seat)
        if answer.isdecimal():
            after = read_stamp(answer) or after
            if not _known(player, result, after):
                return file_report(player, result, after=after)
        if offered:
            raise ValidationError(_("Not saved yet. Say which game this is."))
        if answer:
            raise ValidationError(
                _("The game that you chose is settled or gone. Save again only to add a new one.")
            )
        return file_report(player, result, after=after)
