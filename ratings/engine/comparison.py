"""The presets, the current rules and tuned rules, side by side on the later half of a history."""

from collections.abc import Sequence
from typing import NamedTuple

from .backtest import Backtest, Bin, Difference, Score
from .history import Openings, PastMatch
from .knobs import listed_by_result
from .rules import PRESETS, Rules
from .tuning import Progress, tune

CURRENT, TUNED = "current", "tuned"
FEWEST_PAIRS = 100
# A few home wins in a row are no reason to tell anyone that their file is at fault.
FEWEST_TO_SUSPECT = 20
TUNING_SHARE = 0.9


class NothingToScore(ValueError):
    pass


class Entry(NamedTuple):
    name: str
    rules: Rules
    score: Score
    against_current: Difference
    calibration: list[Bin]


class Comparison(NamedTuple):
    entries: list[Entry]
    earlier: int
    later: int
    too_few: bool  # to tell even the best rules from the worst
    listed_by_result: bool


def compare(
    matches: Sequence[PastMatch],
    openings: Openings,
    current: Rules,
    *,
    keep_floors: bool = False,
    progress: Progress = lambda share: None,
) -> Comparison:
    half = len(matches) // 2
    backtest = Backtest(matches, openings, first_scored=half)
    if not len(backtest):
        raise NothingToScore
    tuned = tune(
        matches[:half],
        openings,
        current,
        keep_floors=keep_floors,
        progress=lambda share: progress(share * TUNING_SHARE),
    )
    progress(TUNING_SHARE)
    candidates = {**PRESETS, CURRENT: current, TUNED: tuned}
    forecasts = {rules: backtest.forecast(rules) for rules in set(candidates.values())}
    entries = [
        Entry(
            name,
            rules,
            backtest.score(forecasts[rules]),
            backtest.difference(forecasts[rules], forecasts[current]),
            backtest.calibration(forecasts[rules]),
        )
        for name, rules in candidates.items()
    ]
    best, *_, worst = sorted(entries, key=lambda entry: entry.score.log_loss)
    apart = backtest.difference(forecasts[best.rules], forecasts[worst.rules])
    too_few = len(backtest) < FEWEST_PAIRS or not apart.clear
    suspect = listed_by_result(matches, FEWEST_TO_SUSPECT)
    return Comparison(entries, half, len(matches) - half, too_few, suspect)
