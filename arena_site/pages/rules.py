"""A category's rules in words, written from the settings that its ratings follow."""

from typing import Any, NamedTuple

import numpy as np
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from numpy.typing import NDArray

from arena_site.pages.charts import round_step, round_ticks
from arena_site.pages.explanations import translate
from contests.core.page_cache import public_page
from ratings.engine.rater import LARGEST_MULTIPLIER, Rater
from ratings.engine.state import Side, State
from ratings.engine.tiers import MATCHES_BEFORE_FLOORS, Tiers, shown
from ratings.queries.forecasts import rater_now, track_record
from ratings.queries.leaderboard import ranked_ratings
from ratings.queries.lookups import is_updating, ledger_at, read_ledgers

MOST_BARS = 30
EXAMPLE_GAPS = (200, 0, -200)
# The examples' regular player: past any system's early stages, and with this deviation if any.
EXAMPLE_MATCHES, EXAMPLE_DEVIATION = 1_000_000, 80


class Bar(NamedTuple):
    style: str
    label: str
    left: str
    width: str
    top: str
    height: str


@public_page
def how_ratings_work(request: HttpRequest, slug: str) -> HttpResponse:
    ledger = ledger_at(slug, read_ledgers())
    rules, tiers = ledger.rules, ledger.tiers
    ratings = np.floor(ranked_ratings(ledger) + 0.5).astype(np.int64)
    counts = np.bincount(np.searchsorted(tiers.thresholds, ratings, "right"), minlength=5).tolist()
    rater = rater_now(ledger)
    system = _(rater.system.label)
    record = track_record(ledger)
    context = {
        "section": "boards",
        "title": _("How %s ratings work") % ledger.category.name,
        "description": _("The rating system (%s), its tiers, and how to earn a rank.") % system,
        "category": ledger.category,
        "rules": rules,
        "system": system,
        "paragraphs": [translate(text) for text in rater.system.describe()],
        "learnt": [translate(text) for text in rater.system.learnt()],
        "newcomer": shown(rater.newcomer().rating) if rater.system.has_experience else None,
        "record": record,
        "dots": [_dot(*step) for step in record.steps] if record else [],
        "score_ticks": [(100 - score, score) for score in range(0, 101, 25)],
        "chance_ticks": [(2 * chance - 100, chance) for chance in range(50, 101, 10)],
        "updating": is_updating([ledger]),
        "tiers": [
            (tier, tiers.floor_earned_by(tier.starts) if tier.starts else 0, count)
            for tier, count in zip(tiers.all, counts, strict=True)
        ][::-1],
        "floors_from": max(MATCHES_BEFORE_FLOORS, rules.provisional_matches),
        "largest_multiplier": LARGEST_MULTIPLIER,
        "examples": [_example(rater, gap) for gap in EXAMPLE_GAPS],
        "example_deviation": rater.system.spread([_regular(rater, 0)], 0),
        "ranked_count": len(ratings),
        "distribution": _distribution(ratings, tiers) if len(ratings) else None,
    }
    return render(request, "pages/how_ratings_work.html", context)


def _regular(rater: Rater, above_start: int) -> State:
    state = rater.opening(rater.rules.start, EXAMPLE_DEVIATION, EXAMPLE_MATCHES)
    # Added afterwards, so that no limit narrows the gap that the example names.
    state.rating += above_start
    return state


def _example(rater: Rater, gap: int) -> tuple[int, list[int]]:
    """What a regular gets for a win, a draw and a loss against one rated `gap` higher."""
    changes = []
    for place, other_place in ((1, 2), (1, 1), (2, 1)):
        sides = [Side([_regular(rater, 0)], place), Side([_regular(rater, gap)], other_place)]
        change = rater.what_if(sides, 0)[0]
        changes.append(shown(change.rating - change.adjustment - change.rating_before))
    return gap, changes


def _dot(expected: float, scored: float, count: int) -> dict[str, Any]:
    """Across, 50% to 100% expected. Down, 100% to 0% scored."""
    place = {"x": f"{200 * expected - 100:.1f}", "y": f"{100 - 100 * scored:.1f}"}
    return {**place, "expected": f"{expected:.0%}", "scored": f"{scored:.0%}", "count": count}


def _distribution(ratings: NDArray[np.int64], tiers: Tiers) -> dict[str, Any]:
    step = max(20, round_step(int(np.ptp(ratings)), min(MOST_BARS, 8 + len(ratings) // 4)))
    low = (int(ratings.min()) // step - 1) * step
    counts = [*np.bincount((ratings - low) // step).tolist(), 0]
    span, tallest = len(counts) * step, max(counts)
    bars = []
    for number, count in enumerate(counts):
        if count:
            start, height = low + number * step, 95 * count / tallest
            label = ngettext(
                "%(from)d to %(to)d: %(count)d player",
                "%(from)d to %(to)d: %(count)d players",
                count,
            ) % {"from": start, "to": start + step - 1, "count": count}
            box = (number + 0.05) * 100 / len(counts), 90 / len(counts), 100 - height, height
            style = tiers.of(start + step / 2).name.lower()
            bars.append(Bar(style, label, *(f"{edge:.2f}" for edge in box)))
    return {
        "bars": bars,
        "median": shown(float(np.median(ratings))),
        "rating_ticks": [
            (f"{100 * (tick - low) / span:.2f}", str(tick)) for tick in round_ticks(low, low + span)
        ],
        "count_ticks": [
            (f"{100 - 95 * tick / tallest:.2f}", tick) for tick in round_ticks(0, tallest)
        ],
    }
