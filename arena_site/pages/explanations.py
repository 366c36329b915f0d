"""One plain sentence for a rating change, from what the ledger recorded."""

from math import copysign

from django.utils.translation import gettext as _

from arena_site.pages.formatting import plain_number, signed, typeset
from ratings.engine.rules import SYSTEMS, Rules
from ratings.engine.systems.base import Text
from ratings.engine.tiers import shown, shown_change
from ratings.queries.disclosure import PublicChange

MOST_DECIMALS = 6


def translate(text: Text) -> str:
    return _(text.message) % {name: plain_number(value) for name, value in text.numbers.items()}


def score_or_rank(change: PublicChange, rules: Rules) -> str:
    return plain_number(change.actual, _decimals(change, rules))


def expectation(change: PublicChange, rules: Rules) -> str:
    return typeset(f"{change.expected:.{_decimals(change, rules)}f}")


def _tenths(points: float) -> float:
    """Rounded as by hand: a half goes away from zero, even if floats leave it a hair short."""
    return copysign(shown(10 * abs(points) + 1e-9) / 10, points)


def _decimals(change: PublicChange, rules: Rules) -> int:
    """The fewest with which K × (score − expected) × margin, as printed, comes to the change."""
    usual, multiplies = SYSTEMS[rules.system].decimals, SYSTEMS[rules.system].k_label
    if multiplies and change.k and change.expected is not None and change.before and change.after:
        points = _tenths(change.after - (change.adjustment or 0) - change.before)
        for decimals in range(usual, MOST_DECIMALS + 1):
            surprise = round(change.actual, decimals) - round(change.expected, decimals)
            if _tenths(change.k * surprise * round(change.margin or 1, decimals)) == points:
                return decimals
    return usual


def _points(change: PublicChange, start: float, end: float) -> str:
    """Signed, and to a decimal unless that would give away an expectation that is hidden."""
    if change.expected is None:
        return signed(shown_change(start, end))
    return _signed_tenths(end - start)


def _signed_tenths(points: float) -> str:
    points = _tenths(points)
    return typeset(f"{points:+.1f}" if points else "0.0")


def explain(change: PublicChange, rules: Rules) -> str:
    if change.after is None:
        progress = {"matches": change.matches, "needed": rules.provisional_matches}
        return _("Provisional, %(matches)d of %(needed)d, so no rating is shown yet.") % progress
    if change.before is None:
        return _("This match established their rating, at %d.") % shown(change.after)
    unlimited = change.after - (change.adjustment or 0)
    earned = unlimited - (change.experience or 0)
    parts = {
        "result": _result(change, rules),
        "cause": _cause(change, rules),
        "points": _points(change, change.before, earned),
    }
    wording = (
        _("%(result)s; %(cause)s that is %(points)s.")
        if parts["cause"]
        else _("%(result)s; that is %(points)s.")
    )
    notes = (
        _experience(change, change.before, earned, unlimited),
        _advantage(change.advantage),
        _limit(change, unlimited, change.after),
        _rounding(change, change.before, change.after),
    )
    return " ".join(filter(None, [wording % parts, *notes]))


def _result(change: PublicChange, rules: Rules) -> str:
    system, values = SYSTEMS[rules.system], {"actual": score_or_rank(change, rules)}
    if change.expected is None:
        return _(system.actual_text) % values
    return _(system.expected_text) % {**values, "expected": expectation(change, rules)}


def _cause(change: PublicChange, rules: Rules) -> str:
    system = SYSTEMS[rules.system](rules)
    causes = [translate(cause) for cause in system.causes(change.k, change.deviation_before)]
    if change.margin not in {None, 1}:
        margin = typeset(f"{change.margin:.{max(2, _decimals(change, rules))}f}")
        causes.append(_("with ×%s for the margin of victory") % margin)
    return ", ".join(causes)


def _experience(change: PublicChange, before: float, earned: float, unlimited: float) -> str:
    if not change.experience:
        return ""
    # What is left of the total once both are rounded, so that the printed parts add up.
    if change.expected is None:
        part = signed(shown_change(earned, unlimited))
    else:
        part = _signed_tenths(_tenths(unlimited - before) - _tenths(earned - before))
    total = _points(change, before, unlimited)
    return _("With %(part)s from experience, it comes to %(total)s.") % {
        "part": part,
        "total": total,
    }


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
        wording = _("The maximum of %(limit)d then took off %(points)s.")
    elif change.floor == after:
        wording = _("Their floor of %(limit)d then gave back %(points)s.")
    else:
        wording = _("The minimum of %(limit)d then gave back %(points)s.")
    return wording % {
        "limit": shown(after),
        "points": _points(change, unlimited, after).lstrip("+−"),
    }


def _rounding(change: PublicChange, before: float, after: float) -> str:
    whole = shown_change(before, after)
    if change.expected is None or abs(_tenths(after - before) - whole) <= 0.5:
        return ""
    return _("Ratings are shown rounded, so it appears as %s.") % signed(whole)
