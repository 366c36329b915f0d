"""Lays out the history chart for `pages/chart.html`.

Every position is a percentage, so one drawing fills any width while its text keeps its size.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from itertools import count
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from dateutil.relativedelta import relativedelta
from django.core.exceptions import BadRequest
from django.http import HttpRequest
from django.utils import timezone
from django.utils.dateformat import format as format_date
from django.utils.html import format_html_join
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from numpy.typing import NDArray

from arena_site.pages.formatting import day_text, finish_text, match_address, signed
from arena_site.pages.query_params import address_with
from ratings.engine.state import DAY
from ratings.engine.tiers import Tiers, shown, shown_change
from ratings.ledger.points import micros, moment
from ratings.queries.rating_history import RatingHistory, rated_part

Floats = NDArray[np.float64]
# A line of more than twice this many points keeps the highest and the lowest of each strip.
STRIPS = 60
# Up to here, every point is drawn as a dot.
FEW_POINTS = 40
MARGIN = 1.5
LEAST_SPAN = 60
POINT = '<a class="point{}" href="{}"><title>{}</title><circle cx="{}%" cy="{}%" r="3"/></a>'

# As many as a phone has room for.
MOST_TICKS = 5
# Each unit with its usual length in days, and the steps that it is counted in.
UNITS = (
    ("minute", 1 / 1440, (1, 5, 15, 30)),
    ("hour", 1 / 24, (1, 2, 3, 6, 12)),
    ("day", 1, (1, 2, 4, 7, 14)),
    ("month", 30.5, (1, 2, 3, 6)),
    ("year", 365.25, (1, 2, 5, 10, 25, 50, 100, 250, 1000, 2500)),
)

RANGES = {
    "1m": (gettext_lazy("Month"), 31),
    "3m": (gettext_lazy("3 months"), 92),
    "1y": (gettext_lazy("Year"), 366),
    "all": (gettext_lazy("All"), None),
}


class Series(NamedTuple):
    name: str
    history: RatingHistory


class Band(NamedTuple):
    style: str
    label: str
    top: str
    height: str


class Curve(NamedTuple):
    name: str
    path: str
    uncertainty: str
    points: str
    dotted: bool


@dataclass(frozen=True)
class Chart:
    summary: str
    bands: list[Band]
    rating_ticks: list[tuple[str, str]]
    time_ticks: list[tuple[str, str]]
    lines: list[Curve]


def thinned(across: Floats, ratings: Floats) -> NDArray[np.intp]:
    """Which points to draw. The first, the last, the peak and the low are always among them."""
    if len(ratings) <= 2 * STRIPS:
        return np.arange(len(ratings))
    reach = (across[-1] - across[0]) or 1.0
    strips = np.minimum(((across - across[0]) / reach * STRIPS).astype(np.intp), STRIPS - 1)
    order = np.lexsort((ratings, strips))
    lows = np.flatnonzero(np.diff(strips, prepend=-1))
    highs = np.append(lows[1:], len(ratings)) - 1
    return np.unique(np.concatenate([order[lows], order[highs], [0, len(ratings) - 1]]))


def draw_chart(
    series: Sequence[Series], tiers: Tiers, marked: Collection[int] = ()
) -> Chart | None:
    """None if there is nothing to draw. The `marked` matches are kept, and stand out."""
    histories = [rated_part(each.history) for each in series]
    drawn = [history for history in histories if len(history)]
    if not drawn:
        return None
    scale = _Scale(drawn)
    lines = [
        _line(each.name, history, scale, marked, named=len(series) > 1)
        for each, history in zip(series, histories, strict=True)
    ]
    summary = " ".join(
        _("%(name)s: lowest %(low)d, highest %(high)d, latest %(last)d.")
        % {
            "name": each.name,
            "low": shown(history["rating"].min()),
            "high": shown(history["rating"].max()),
            "last": shown(history["rating"][-1]),
        }
        for each, history in zip(series, histories, strict=True)
        if len(history)
    )
    return Chart(
        summary,
        _bands(tiers, scale),
        [(f"{scale.down(tick):.1f}", str(tick)) for tick in round_ticks(scale.low, scale.high)],
        [(f"{scale.across(at):.1f}", label) for at, label in time_ticks(scale.start, scale.end)],
        lines,
    )


class _Scale:
    def __init__(self, histories: Sequence[RatingHistory]) -> None:
        self.start = min(int(history["at"][0]) for history in histories)
        self.end = max(int(history["at"][-1]) for history in histories)
        low = min(float((history["rating"] - history["deviation"]).min()) for history in histories)
        high = max(float((history["rating"] + history["deviation"]).max()) for history in histories)
        reach = max(high - low, LEAST_SPAN) * 0.57
        self.low, self.high = (low + high) / 2 - reach, (low + high) / 2 + reach

    def across(self, at: Any) -> Any:
        if self.start == self.end:
            return 50.0
        return MARGIN + (100 - 2 * MARGIN) * ((at - self.start) / (self.end - self.start))

    def down(self, rating: Any) -> Any:
        return 100 * (self.high - rating) / (self.high - self.low)


def _bands(tiers: Tiers, scale: _Scale) -> list[Band]:
    bands = []
    for tier in tiers.all:
        top = 0 if tier.next_starts is None else max(0, scale.down(tier.next_starts))
        bottom = 100 if tier.starts is None else min(100, scale.down(tier.starts))
        if bottom > top:
            label = _(tier.name) if bottom - top > 8 else ""
            bands.append(Band(tier.name.lower(), label, f"{top:.1f}", f"{bottom - top:.1f}"))
    return bands


def _line(
    name: str, history: RatingHistory, scale: _Scale, marked: Collection[int], *, named: bool
) -> Curve:
    if not len(history):
        return Curve(name, "", "", "", False)
    if scale.start < scale.end:
        across = scale.across(history["at"])
    else:
        # All at one moment, as when a file had no dates: spread them out in order.
        across = MARGIN + (100 - 2 * MARGIN) * (np.arange(len(history)) + 0.5) / len(history)
    is_marked = np.isin(history["match_id"], list(marked))
    kept = np.union1d(thinned(across, history["rating"]), np.flatnonzero(is_marked))
    history, xs = history[kept], [f"{x:.1f}" for x in across[kept].tolist()]

    def heights(ratings: Floats) -> list[str]:
        return [f"{y:.1f}" for y in scale.down(ratings).tolist()]

    def pairs(ratings: Floats) -> list[str]:
        return list(map(",".join, zip(xs, heights(ratings), strict=True)))

    ratings, deviations, outline = history["rating"], history["deviation"], []
    if deviations.any():
        outline = pairs(ratings + deviations) + pairs(ratings - deviations)[::-1]
    points = zip(
        [" marked" if mark else "" for mark in is_marked[kept]],
        map(match_address, history["match_id"].tolist()),
        _details(history, f"{name} · " if named else ""),
        xs,
        heights(ratings),
        strict=True,
    )
    markup = format_html_join("", POINT, points)
    return Curve(name, " ".join(pairs(ratings)), " ".join(outline), markup, len(kept) <= FEW_POINTS)


def _details(history: RatingHistory, prefix: str) -> list[str]:
    zone, describe, details = timezone.get_current_timezone(), cache(finish_text), []
    columns = ["at", "rating", "rating_before", "deviation", "outcome", "place", "sides"]
    for at, rating, before, deviation, *finish in history[columns].tolist():
        value = f"{shown(rating)} ±{shown(deviation)}" if deviation else str(shown(rating))
        if not np.isnan(before):
            value += f" ({signed(shown_change(before, rating))})"
        day = day_text(moment(at).astimezone(zone).date())
        details.append(f"{prefix}{value} · {describe(*finish)} · {day}")
    return details


def round_step(span: float, most: int) -> int:
    """The smallest round step that divides the span into at most that many parts."""
    steps: Iterator[int] = (first * 10**power for power in count() for first in (1, 2, 5))
    return next(step for step in steps if span <= step * most)


def round_ticks(low: float, high: float, most: int = 6) -> range:
    step = round_step(high - low, most)
    return range(ceil(low / step) * step, int(high) + 1, step)


def time_ticks(start: int, end: int) -> list[tuple[int, str]]:
    """Round moments from `start` to `end` in the active time zone, each with its label."""
    unit, step = next(
        (unit, step)
        for unit, days, steps in UNITS
        for step in steps
        if end - start < step * days * DAY * MOST_TICKS
    )
    first = timezone.localtime(moment(start))
    ticks: list[tuple[int, str]] = []
    for tick in _round_moments(first, unit, step):
        if micros(tick) > end:
            break
        if micros(tick) >= start:
            ticks.append((micros(tick), _label(tick, unit, is_first=not ticks)))
    return ticks if ticks and start < end else [(start, day_text(first))]


def _round_moments(near: datetime, unit: str, step: int) -> Iterator[datetime]:
    origin = near.replace(hour=0, minute=0, second=0, microsecond=0)
    if unit in {"month", "year"}:
        origin = origin.replace(month=1, day=1)
    if unit == "year":
        origin = origin.replace(year=max(1, origin.year - origin.year % step))
    if unit == "minute":
        origin = origin.replace(hour=near.hour)
    return (origin + relativedelta(None, None, **{f"{unit}s": n * step}) for n in count())


def _label(tick: datetime, unit: str, *, is_first: bool) -> str:
    if unit == "year":
        return str(tick.year)
    # Translators: labels on a time axis, in the letters of Django's date filter.
    month, day, time, day_and_time = _("M Y"), _("j M"), _("H:i"), _("j M H:i")
    if unit == "month":
        return format_date(tick, month)
    if unit == "day" or (tick.hour, tick.minute) == (0, 0):
        return format_date(tick, day)
    return format_date(tick, day_and_time if is_first else time)


def chart_in_range(request: HttpRequest, series: Sequence[Series], tiers: Tiers) -> dict[str, Any]:
    """The context of `pages/history.html`."""
    chosen = request.GET.get("range") or "all"
    if chosen not in RANGES:
        raise BadRequest(_("The range must be one of: %s.") % ", ".join(RANGES))
    if days := RANGES[chosen][1]:
        latest = max(
            (int(history["at"][-1]) for _name, history in series if len(history)), default=0
        )
        series = [
            Series(name, history[history["at"] >= latest - days * DAY]) for name, history in series
        ]
    ranges = [
        (key, label, address_with(request, range=key if span else None), key == chosen)
        for key, (label, span) in RANGES.items()
    ]
    return {"chart": draw_chart(series, tiers), "ranges": ranges}
