import json
from typing import Any

from django.core.management import CommandParser

from arena_site.management.base import ArenaCommand
from contests.core.progress import progress_bar
from ratings.backtests import (
    accuracy,
    against_current,
    changed_settings,
    conclusions,
    labels,
    run_backtest,
    supports_tuned,
)
from ratings.engine.backtest import COIN_FLIP
from ratings.engine.rules import load_rules


class Command(ArenaCommand):
    help = "Score each preset, the current rules and tuned rules on a category's later matches."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--category", metavar="SLUG", required=True)
        parser.add_argument("--json", action="store_true", help="print the scores as JSON")
        parser.add_argument(
            "--keep-floors", action="store_true", help="do not let tuning turn tier floors off"
        )

    def run(self, **options: Any) -> None:
        category = self.category(options["category"])
        with progress_bar() as progress:
            backtest = run_backtest(category, progress, keep_floors=options["keep_floors"])
        report, write = backtest.report, self.stdout.write
        self.note(
            f"Tuned on {report['earlier']:,} matches, scored on the next {report['later']:,}."
        )
        if options["json"]:
            keys = ("name", "log_loss", "accuracy")
            write(json.dumps([{key: e[key] for key in keys} for e in report["entries"]], indent=2))
        else:
            names = labels(backtest)
            width = 2 + max(map(len, names.values()))
            write(f"{'rules':{width}}{'log loss':10}{'accuracy':10}against current (95% interval)")
            for entry in report["entries"]:
                scores = f"{entry['log_loss']:<10.4f}{accuracy(entry):10}"
                scores += " ".join(against_current(entry)).strip()
                write(f"{names[entry['name']]:{width}}{scores}")
            write(f"{'Coin flip':{width}}{COIN_FLIP:<10.4f}50.0%")
        for sentence in conclusions(backtest):
            self.note(sentence)
        current, tuned = load_rules(backtest.current_rules), load_rules(backtest.tuned_rules)
        if settings := changed_settings(current, tuned):
            self.note("The tuned rules differ in:")
        for label, old, new in settings:
            self.note(f"  {label}: {old} -> {new}")
        if supports_tuned(backtest):
            self.note(f"Preview and adopt them at {backtest.get_absolute_url()}")
