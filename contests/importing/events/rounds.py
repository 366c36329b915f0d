"""Meetings in rounds, recognised as a Swiss or a round robin."""

from collections import Counter

from django.utils.translation import gettext as _

from contests.formats.cards import Meeting, SitOut
from contests.importing.dates import When, moment
from contests.importing.events.records import ContestRecord, EntrantRecord
from contests.models.events import Format


def tournament(
    entrants: list[EntrantRecord],
    meetings: list[tuple[Meeting, When | None]],
    sit_outs: list[SitOut],
) -> ContestRecord:
    times_met = Counter(frozenset((meeting.first, meeting.second)) for meeting, _when in meetings)
    format_ = Format.SWISS
    if len(times_met) == len(entrants) * (len(entrants) - 1) // 2 and not sit_outs:
        cycles = set(times_met.values())
        if cycles == {1}:
            format_ = Format.ROUND_ROBIN
        elif cycles == {2}:
            format_ = Format.DOUBLE_ROUND_ROBIN
    record = ContestRecord(
        format_,
        entrants,
        when=min((when for _meeting, when in meetings if when), key=moment, default=None),
        meetings=sorted(meetings, key=lambda each: each[0].round),
        sit_outs=sit_outs,
    )
    if waiting := sum(meeting.result is None for meeting, _when in meetings):
        record.unfinished = _("Games without a result: {count}.").format(count=waiting)
    return record
