"""Backtests a stored category, words the findings, and adopts the rules that tuning finds."""

from collections import deque
from dataclasses import asdict, replace
from math import isfinite
from typing import Any, NamedTuple

import numpy as np
from django.core.exceptions import ValidationError
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from contests.core.progress import Progress
from contests.models import Category
from contests.transactions import reading, writing
from ratings.boards import Board, Boards
from ratings.engine.backtest import COIN_FLIP
from ratings.engine.history import MemoryReplay, PastMatch
from ratings.engine.rules import PRESETS, SYSTEMS, Rules, load_rules
from ratings.engine.systems.base import described_presets
from ratings.engine.tiers import shown
from ratings.engine.tuning import CURRENT, KEPT, TUNED, Comparison, NothingToScore, compare
from ratings.fingerprints import board_fingerprint, start_counting_writes
from ratings.ledger.catching_up import catch_up_fully
from ratings.ledger.history import Past, read_past
from ratings.models import Adoption, Backtest, CategoryRules
from ratings.models.rules import COMMON_RULES
from ratings.queries.lookups import read_ledgers

# Tuning replays the earlier half about a hundred times; this bounds its time and memory.
MOST_SIDES = 400_000

TOP = 25
MOVERS = 10


def run_backtest(category: Category, progress: Progress, *, keep_floors: bool = False) -> Backtest:
    """Compare and tune rules on the category's history, and store what was found."""
    start_counting_writes(category.pk)
    catch_up_fully(progress)
    with reading():
        inputs = board_fingerprint(category.pk)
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
        "inputs": inputs,
    }
    return Backtest.objects.update_or_create(category=category, defaults=found)[0]


def backtest_job(progress: Progress, category_id: int, keep_floors: bool) -> dict[str, str]:
    backtest = run_backtest(Category.objects.get(pk=category_id), progress, keep_floors=keep_floors)
    return {"message": _("The backtest is ready."), "url": backtest.get_absolute_url()}


def is_stale(backtest: Backtest) -> bool:
    """Whether results, starting ratings or bars have changed since it ran."""
    return backtest.inputs != board_fingerprint(backtest.pk)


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


def preview(board: Board, past: Past, rules: Rules, progress: Progress) -> dict[str, Any]:
    """Tuning leaves tiers and who is ranked alone, so only the ratings on the board differ."""
    replay = MemoryReplay(rules, past.openings)
    for match in past.matches(progress, _("Previewing the board")):
        replay.rater.advance(replay.sides(match), match.at)
    ratings = np.array([replay.states[player].rating for player in board.players.tolist()])
    before = {standing.player_id: standing for standing in board.ranked()[:]}
    rows: list[dict[str, Any]] = [
        {
            "player_id": new.player_id,
            "rank": new.rank,
            "rating": shown(new.rating),
            "tier": board.tiers.of(new.rating).name,
            "old_rank": (old := before[new.player_id]).rank,
            "old_rating": shown(old.rating),
            "old_tier": board.tiers.of(old.rating).name,
        }
        for new in replace(board, ratings=ratings).ranked()[:]
    ]
    moved = [row for row in rows[TOP:] if row["rank"] != row["old_rank"]]
    movers = sorted(moved, key=lambda row: -abs(row["rank"] - row["old_rank"]))[:MOVERS]
    return {
        "ranked": len(rows),
        "new_ranks": sum(row["rank"] != row["old_rank"] for row in rows),
        "new_tiers": sum(row["tier"] != row["old_tier"] for row in rows),
        "rows": rows[:TOP] + sorted(movers, key=lambda row: row["rank"]),
    }


def adopt(category: Category, stamp: str, *, previewed: bool = True) -> None:
    """Adopt the tuned rules of the backtest with that stamp. If `previewed`, that must hold."""
    with writing():
        backtest = Backtest.objects.filter(category=category).first()
        if backtest is None or backtest.stamp != stamp:
            raise ValidationError(_("There is a newer backtest. Look at its preview first."))
        stored = CategoryRules.objects.get(pk=backtest.pk)
        current = stored.as_rules()
        if current == load_rules(backtest.tuned_rules):
            return
        if current != load_rules(backtest.current_rules):
            raise ValidationError(_("The rules have changed since this backtest. Run it again."))
        if previewed and is_stale(backtest):
            raise ValidationError(_("Nothing was adopted, since the preview no longer holds."))
        Adoption.objects.create(
            category_id=backtest.pk,
            replaced_rules=asdict(current),
            replaced_parameters=stored.parameters,
        )
        stored.adopt(load_rules(backtest.tuned_rules))


def restore(category: Category, adoption_id: int) -> None:
    """Undo the latest adoption. Naming it keeps a second click from undoing the one before."""
    with writing():
        adoption = category.adoptions.last()
        if adoption is None or adoption.pk != adoption_id:
            raise ValidationError(_("Those rules have already been restored or replaced."))
        stored = CategoryRules.objects.get(pk=category.pk)
        stored.parameters = adoption.replaced_parameters
        stored.adopt(restored(stored.as_rules(), adoption))
        adoption.delete()


def restored(current: Rules, adoption: Adoption) -> Rules:
    """Settings that tuning never touches stay as they are now, in case they were edited since."""
    return load_rules(adoption.replaced_rules | {name: getattr(current, name) for name in KEPT})


class Setting(NamedTuple):
    label: str
    old: str
    new: str


def changed_settings(old: Rules, new: Rules) -> list[Setting]:
    names = {name: getattr(CategoryRules, name).field.verbose_name for name in COMMON_RULES}
    names |= {name: _(own.label) for name, own in SYSTEMS[new.system].parameters().items()}
    settings = []
    for name, label in names.items():
        before = _shown(old, name) if name in COMMON_RULES or old.system == new.system else ""
        after = _shown(new, name)
        if after and before != after:
            settings.append(Setting(capfirst(str(label)), before or "–", after))
    return settings


def _shown(rules: Rules, name: str) -> str:
    """Empty if the setting has no effect under these rules."""
    value = getattr(rules, name)
    if value is None or (name == "usual_margin" and not rules.margin_weight):
        return ""
    if isinstance(value, bool):
        return _("on") if value else _("off")
    return _(SYSTEMS[value].label) if name == "system" else f"{value:g}"


def conclusions(backtest: Backtest) -> list[str]:
    """The verdict, and then anything else worth knowing."""
    report = backtest.report
    *_presets, current, tuned = report["entries"]
    sentences = [_verdict(backtest)]
    if min(current["log_loss"], tuned["log_loss"]) >= COIN_FLIP:
        sentences.append(_("So far, the ratings forecast no better than a coin flip."))
    preset = PRESETS.get(recommended(backtest) or "")
    if preset and not preset.floors and load_rules(backtest.current_rules).floors:
        sentences.append(
            _("It was tested without tier floors. Choosing it leaves them on: turn them off too.")
        )
    sentences += _scores_consequence(backtest)
    if report["listed_by_result"]:
        sentences.append(
            _(
                "The first side won, or lost, more than 4 in 5 of the matches that have one, so "
                "the sides were probably listed by result. Leave the first-side advantage off."
            )
        )
    if report["left_out"]:
        sentences.append(
            _("The earliest %(count)s matches were left out, to keep the run short.")
            % {"count": f"{report['left_out']:,}"}
        )
    return sentences


def recommended(backtest: Backtest) -> str | None:
    """The name of the best rules that clearly beat the current ones on the later half, if any."""
    entries = backtest.report["entries"]
    better = [entry for entry in entries if _is_supported(backtest, entry)]
    return min(better, key=lambda entry: entry["log_loss"])["name"] if better else None


def _is_supported(backtest: Backtest, entry: dict[str, Any]) -> bool:
    clearly_better = entry["clear"] and entry["difference"] < 0
    return clearly_better and entry["log_loss"] < COIN_FLIP and not backtest.report["too_few"]


def supports_tuned(backtest: Backtest) -> bool:
    return _is_supported(backtest, backtest.report["entries"][-1])


def _scores_consequence(backtest: Backtest) -> list[str]:
    system = SYSTEMS[load_rules(backtest.tuned_rules).system]
    name = system.scores_parameter
    if not backtest.tuned_rules.get(name) or backtest.current_rules.get(name):
        return []
    return [_("Under the tuned rules, scores count. %s") % _(system.parameters()[name].help)]


def _verdict(backtest: Backtest) -> str:
    if backtest.report["too_few"]:
        return _("Keep the current rules: there are too few matches to tell the systems apart.")
    name = recommended(backtest)
    if name is None:
        return _("Keep the current rules: nothing forecast clearly better.")
    if name == TUNED:
        return _("Recommended: the tuned rules.")
    preset = described_presets()[name]
    advice = _("Recommended: “%(label)s”, a preset on the category’s page. In short: %(use)s")
    return advice % {"label": _(preset.label), "use": _(preset.use)}


def labels(backtest: Backtest) -> dict[str, str]:
    """What each row is called. A preset is marked if the current rules rate just as it does."""
    current, tuned = load_rules(backtest.current_rules), load_rules(backtest.tuned_rules)
    own = {name: getattr(current, name) for name in KEPT}
    found = {
        name: _("%s (in use)") % _(label) if replace(rules, **own) == current else _(label)
        for name, (label, _use, rules) in described_presets().items()
    }
    found[CURRENT] = _("Current rules (%s)") % _(SYSTEMS[current.system].label)
    found[TUNED] = _("Tuned rules (%s)") % _(SYSTEMS[tuned.system].label)
    return found


def against_current(entry: dict[str, Any]) -> tuple[str, str]:
    """The difference in log loss, and its interval if it has one."""
    if not entry["difference"]:
        return "–", ""
    difference = f"{entry['difference']:+.4f}"
    if entry["interval"] is None:
        return difference, ""
    low, high = (f"{end:+.4f}" for end in entry["interval"])
    return difference, _("(%(low)s to %(high)s)") % {"low": low, "high": high}


def accuracy(entry: dict[str, Any]) -> str:
    return "–" if entry["accuracy"] is None else f"{entry['accuracy']:.1%}"
