"""What a backtest found, in sentences that the command and the admin share."""

from typing import Any, NamedTuple

from django.utils.text import capfirst
from django.utils.translation import gettext as _

from ratings.engine.backtest import COIN_FLIP
from ratings.engine.rules import ELO, EXPECTED_RANK, GLICKO2, Rules
from ratings.models import CategoryRules
from ratings.models.backtests import Backtest
from ratings.models.rules import RULE_NAMES, SYSTEM_NAMES

OWN_SETTINGS = {
    ELO: "k_new k_new_matches k_settling k_settling_matches k_settled pairwise",
    GLICKO2: "deviation max_deviation volatility max_volatility tau period_days field_weight",
    EXPECTED_RANK: "damping anchor",
}


class Setting(NamedTuple):
    label: str
    old: str
    new: str


def changed_settings(old: Rules, new: Rules) -> list[Setting]:
    settings = []
    for name in RULE_NAMES:
        before, after = _shown(old, name), _shown(new, name)
        if after and before != after:
            label = capfirst(str(getattr(CategoryRules, name).field.verbose_name))
            settings.append(Setting(label, before or "–", after))
    return settings


def _shown(rules: Rules, name: str) -> str:
    """Empty if the setting has no effect under these rules."""
    value = getattr(rules, name)
    if any(name in own.split() for system, own in OWN_SETTINGS.items() if system != rules.system):
        return ""
    if value is None or (name == "usual_margin" and not rules.margin_weight):
        return ""
    if isinstance(value, bool):
        return _("on") if value else _("off")
    return str(SYSTEM_NAMES[value]) if name == "system" else f"{value:g}"


def conclusions(backtest: Backtest) -> list[str]:
    report = backtest.report
    *_presets, current, tuned = report["entries"]
    sentences = []
    if report["too_few"]:
        sentences.append(
            _("There are too few matches to tell the systems apart: any gap here may be luck.")
        )
    if min(current["log_loss"], tuned["log_loss"]) >= COIN_FLIP:
        sentences.append(_("So far, the ratings forecast no better than a coin flip."))
    sentences.append(_tuning(backtest, tuned))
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


def _tuning(backtest: Backtest, tuned: dict[str, Any]) -> str:
    if backtest.tuned_rules == backtest.current_rules:
        return _("Tuning found nothing clearly better than the current rules.")
    if not tuned["clear"] or backtest.report["too_few"]:
        return _("On the later half, the tuned rules are not clearly better or worse.")
    if tuned["difference"] < 0:
        return _("On the later half, the tuned rules forecast better than the current ones.")
    return _("On the later half, the tuned rules forecast worse. Keep the current ones.")


def against_current(entry: dict[str, Any]) -> str:
    if not entry["difference"]:
        return "–"
    difference = f"{entry['difference']:+.4f}"
    if entry["interval"] is None:
        return difference
    low, high = (f"{end:+.4f}" for end in entry["interval"])
    return _("%(mean)s (%(low)s to %(high)s)") % {"mean": difference, "low": low, "high": high}


def accuracy(entry: dict[str, Any]) -> str:
    return "–" if entry["accuracy"] is None else f"{entry['accuracy']:.1%}"
