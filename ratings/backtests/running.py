from collections import deque
from dataclasses import asdict
from math import isfinite
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from contests.models import Category
from contests.progress import Progress
from contests.transactions import reading
from ratings.backtests.preview import preview
from ratings.boards import Boards, read_ledgers
from ratings.engine.comparison import Comparison, NothingToScore, compare
from ratings.engine.history import PastMatch
from ratings.ledger.catching_up import catch_up_fully
from ratings.models.backtests import Backtest
from ratings.past import Past, read_past

# Tuning replays the earlier half about a hundred times; this bounds its time and memory.
MOST_SIDES = 400_000


def run_backtest(category: Category, progress: Progress, *, keep_floors: bool = False) -> Backtest:
    """Compare and tune rules on the category's history, and store what was found."""
    catch_up_fully(progress)
    with reading():
        past = read_past(category.pk)
        board = Boards(read_ledgers(pk=category.pk)).of(category.pk)
    matches, left_out = _latest(past, progress)
    try:
        comparison = compare(
            matches,
            past.openings,
            past.rules,
            keep_floors=keep_floors,
            progress=lambda share: progress(_("Trying rules"), round(100 * share), 100),
        )
    except NothingToScore:
        message = _("%s has too few rated matches to backtest: there is no result to forecast.")
        raise ValidationError(message % category) from None
    tuned = comparison.entries[-1].rules
    found = {
        "current_rules": asdict(past.rules),
        "tuned_rules": asdict(tuned),
        "report": _report(comparison, left_out),
        "preview": preview(board, past, tuned, progress),
    }
    return Backtest.objects.update_or_create(category=category, defaults=found)[0]


def backtest_job(progress: Progress, category_id: int, keep_floors: bool) -> dict[str, str]:
    backtest = run_backtest(Category.objects.get(pk=category_id), progress, keep_floors=keep_floors)
    return {"message": _("The backtest is ready."), "url": backtest.get_absolute_url()}


def _latest(past: Past, progress: Progress) -> tuple[list[PastMatch], int]:
    """The latest matches that fit the limit, and how many earlier ones do not."""
    kept: deque[PastMatch] = deque()
    sides = left_out = 0
    for match in past.matches(progress, _("Reading matches")):
        kept.append(match)
        sides += len(match.sides)
        while sides > MOST_SIDES:
            sides -= len(kept.popleft().sides)
            left_out += 1
    return list(kept), left_out


def _report(comparison: Comparison, left_out: int) -> dict[str, Any]:
    entries = [
        {
            "name": name,
            **score._asdict(),
            "difference": difference.mean,
            "interval": [difference.low, difference.high] if isfinite(difference.low) else None,
            "clear": difference.clear,
            "calibration": calibration,
        }
        for name, _rules, score, difference, calibration in comparison.entries
    ]
    return {**comparison._asdict(), "entries": entries, "left_out": left_out}
