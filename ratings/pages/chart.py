"""Lays out the history chart for `ratings/chart.html`.

Every position is a percentage, so one drawing fills any width while its text keeps its size.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from django.utils import timezone
from django.utils.html import format_html_join
from django.utils.translation import gettext as _
from numpy.typing import NDArray

from ratings.engine.tiers import Tiers, shown, shown_change
from ratings.ledger.points import moment
from ratings.pages.axes import round_ticks, time_ticks
from ratings.pages.wording import day_text, finish_text, match_address, signed
from ratings.public.trails import Trail, rated_part

Floats = NDArray[np.float64]
# A line of more than twice this many points keeps the highest and the lowest of each strip.
STRIPS = 60
# Up to here, every point is drawn as a dot.
FEW_POINTS = 40
MARGIN = 1.5
LEAST_SPAN = 60
POINT = '<a class="point{}" href="{}"><title>{}</title><circle cx="{}%" cy="{}%" r="3"/></a>'


class Series(NamedTuple):
    name: str
    trail: Trail


class Band(NamedTuple):
    style: str
    label: str
    top: str
    height: str


class Line(NamedTuple):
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
    lines: list[Line]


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
    trails = [rated_part(each.trail) for each in series]
    drawn = [trail for trail in trails if len(trail)]
    if not drawn:
        return None
    scale = _Scale(drawn)
    lines = [
        _line(each.name, trail, scale, marked, named=len(series) > 1)
        for each, trail in zip(series, trails, strict=True)
    ]
    summary = " ".join(
        _("%(name)s: lowest %(low)d, highest %(high)d, latest %(last)d.")
        % {
            "name": each.name,
            "low": shown(trail["rating"].min()),
            "high": shown(trail["rating"].max()),
            "last": shown(trail["rating"][-1]),
        }
        for each, trail in zip(series, trails, strict=True)
        if len(trail)
    )
    return Chart(
        summary,
        _bands(tiers, scale),
        [(f"{scale.down(tick):.1f}", str(tick)) for tick in round_ticks(scale.low, scale.high)],
        [(f"{scale.across(at):.1f}", label) for at, label in time_ticks(scale.start, scale.end)],
        lines,
    )


class _Scale:
    def __init__(self, trails: Sequence[Trail]) -> None:
        self.start = min(int(trail["at"][0]) for trail in trails)
        self.end = max(int(trail["at"][-1]) for trail in trails)
        low = min(float((trail["rating"] - trail["deviation"]).min()) for trail in trails)
        high = max(float((trail["rating"] + trail["deviation"]).max()) for trail in trails)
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


def _line(name: str, trail: Trail, scale: _Scale, marked: Collection[int], *, named: bool) -> Line:
    if not len(trail):
        return Line(name, "", "", "", False)
    if scale.start < scale.end:
        across = scale.across(trail["at"])
    else:
        # All at one moment, as when a file had no dates: spread them out in order.
        across = MARGIN + (100 - 2 * MARGIN) * (np.arange(len(trail)) + 0.5) / len(trail)
    is_marked = np.isin(trail["match_id"], list(marked))
    kept = np.union1d(thinned(across, trail["rating"]), np.flatnonzero(is_marked))
    trail, xs = trail[kept], [f"{x:.1f}" for x in across[kept].tolist()]

    def heights(ratings: Floats) -> list[str]:
        return [f"{y:.1f}" for y in scale.down(ratings).tolist()]

    def pairs(ratings: Floats) -> list[str]:
        return list(map(",".join, zip(xs, heights(ratings), strict=True)))

    ratings, deviations, outline = trail["rating"], trail["deviation"], []
    if deviations.any():
        outline = pairs(ratings + deviations) + pairs(ratings - deviations)[::-1]
    points = zip(
        [" marked" if mark else "" for mark in is_marked[kept]],
        map(match_address, trail["match_id"].tolist()),
        _details(trail, f"{name} · " if named else ""),
        xs,
        heights(ratings),
        strict=True,
    )
    markup = format_html_join("", POINT, points)
    return Line(name, " ".join(pairs(ratings)), " ".join(outline), markup, len(kept) <= FEW_POINTS)


def _details(trail: Trail, prefix: str) -> list[str]:
    zone, describe, details = timezone.get_current_timezone(), cache(finish_text), []
    columns = ["at", "rating", "rating_before", "deviation", "outcome", "place", "sides"]
    for at, rating, before, deviation, *finish in trail[columns].tolist():
        value = f"{shown(rating)} ±{shown(deviation)}" if deviation else str(shown(rating))
        if not np.isnan(before):
            value += f" ({signed(shown_change(before, rating))})"
        day = day_text(moment(at).astimezone(zone).date())
        details.append(f"{prefix}{value} · {describe(*finish)} · {day}")
    return details
