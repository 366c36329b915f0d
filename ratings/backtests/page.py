"""What the admin's backtest page shows."""

from typing import Any, NamedTuple

from contests.models import Category, Player
from ratings.backtests import words
from ratings.backtests.adopting import restored
from ratings.engine.backtest import COIN_FLIP
from ratings.engine.rules import Rules
from ratings.models.backtests import Backtest

# The plot's square, in the units of calibration.html: forecasts of 50-100%, results of 0-100%.
LEFT, TOP, WIDTH, HEIGHT = 50, 10, 290, 240
# A dot from fewer pairs would be mostly noise.
FEWEST_PAIRS = 5


class Dot(NamedTuple):
    x: int
    y: int
    forecast: str
    actual: str
    pairs: int


def describe(category: Category) -> dict[str, Any]:
    rules, adoption = category.rules.as_rules(), category.adoptions.last()
    context: dict[str, Any] = {"category": category, "floors": rules.floors, "adoption": adoption}
    if adoption:
        context["restored_settings"] = words.changed_settings(rules, restored(rules, adoption))
    backtest = Backtest.objects.filter(category=category).first()
    if backtest is None:
        return context

    tested, tuned = Rules(**backtest.current_rules), Rules(**backtest.tuned_rules)
    entries, rows = backtest.report["entries"], backtest.preview["rows"]
    players = Player.objects.in_bulk([row["player_id"] for row in rows])
    best = min(entry["log_loss"] for entry in entries)
    return {
        **context,
        "backtest": backtest,
        "conclusions": words.conclusions(backtest),
        "coin_flip": COIN_FLIP,
        "entries": [
            {
                **entry,
                "best": entry["log_loss"] == best and not backtest.report["too_few"],
                "accuracy": words.accuracy(entry),
                "against_current": words.against_current(entry),
            }
            for entry in entries
        ],
        "curves": {entry["name"]: _dots(entry["calibration"]) for entry in entries[-2:]},
        "adopted": rules == tuned != tested,
        "outdated": rules not in (tested, tuned),
        "settings": words.changed_settings(tested, tuned) if rules == tested else [],
        "loses_floors": tested.floors and not tuned.floors,
        "board": [
            {**row, "player": players[row["player_id"]]}
            for row in rows
            if row["player_id"] in players
        ],
    }


def _dots(bins: list[list[Any]]) -> list[Dot]:
    return [
        Dot(
            round(LEFT + WIDTH * (2 * forecast - 1)),
            round(TOP + HEIGHT * (1 - actual)),
            f"{forecast:.0%}",
            f"{actual:.0%}",
            pairs,
        )
        for forecast, actual, pairs in bins
        if pairs >= FEWEST_PAIRS
    ]
