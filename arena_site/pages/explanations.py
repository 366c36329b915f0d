"""One plain sentence for a rating change, from what the ledger recorded."""

from django.utils.translation import gettext as _

from arena_site.pages.formatting import plain_number, signed
from ratings.engine.rules import SYSTEMS, Rules
from ratings.engine.systems.base import Text
from ratings.engine.tiers import shown, shown_change
from ratings.queries.disclosure import PublicChange


def translate(text: Text) -> str:
    return _(text.message) % {name: plain_number(value) for name, value in text.numbers.items()}


def score_or_rank(value: float, rules: Rules) -> str:
    return plain_number(value, SYSTEMS[rules.system].decimals)


def expectation(value: float, rules: Rules) -> str:
    return f"{value:.{SYSTEMS[rules.system].decimals}f}"


def explain(change: PublicChange, rules: Rules) -> str:
    if change.after is None:
        progress = {"matches": change.matches, "needed": rules.provisional_matches}
        return _("Provisional, %(matches)d of %(needed)d, so no rating is shown yet.") % progress
    if change.before is None:
        return _("This match established their rating, at %d.") % shown(change.after)
    unlimited = change.after - (change.adjustment or 0)
    parts = {
        "result": _result(change, rules),
        "cause": _cause(change, rules),
        "points": signed(shown_change(change.before, unlimited)),
    }
    wording = (
        _("%(result)s; %(cause)s that is %(points)s.")
        if parts["cause"]
        else _("%(result)s; that is %(points)s.")
    )
    notes = _advantage(change.advantage), _limit(change, unlimited, change.after)
    return " ".join(filter(None, [wording % parts, *notes]))


def _result(change: PublicChange, rules: Rules) -> str:
    system, values = SYSTEMS[rules.system], {"actual": score_or_rank(change.actual, rules)}
    if change.expected is None:
        return _(system.actual_text) % values
    return _(system.expected_text) % {**values, "expected": expectation(change.expected, rules)}


def _cause(change: PublicChange, rules: Rules) -> str:
    system = SYSTEMS[rules.system](rules)
    causes = [translate(cause) for cause in system.causes(change.k, change.deviation_before)]
    if change.margin not in {None, 1}:
        causes.append(_("with ×%.2f for the margin of victory") % change.margin)
    return ", ".join(causes)


def _advantage(points: float | None) -> str:
    if not points:
        return ""
    wording = (
        _("The first-side advantage counted as %s points in their favour.")
        if points > 0
        else _("The first-side advantage counted as %s points against them.")
    )
    return wording % plain_number(abs(points), 1)


def _limit(change: PublicChange, unlimited: float, after: float) -> str:
    if not change.adjustment:
        return ""
    if change.adjustment < 0:
        wording = _("The maximum of %(limit)d then took off %(points)d.")
    elif change.floor == after:
        wording = _("Their floor of %(limit)d then gave back %(points)d.")
    else:
        wording = _("The minimum of %(limit)d then gave back %(points)d.")
    return wording % {"limit": shown(after), "points": abs(shown_change(unlimited, after))}
