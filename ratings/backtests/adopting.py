"""Adopting tuned rules, and going back."""

from dataclasses import asdict, replace
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from contests.models import Category
from contests.transactions import writing
from ratings.engine.knobs import KEPT
from ratings.engine.rules import Rules
from ratings.models import CategoryRules
from ratings.models.backtests import Adoption, Backtest


def adopt(category: Category, stamp: str) -> None:
    """Adopt the tuned rules of the backtest with that stamp, which the admin has previewed."""
    with writing():
        backtest = Backtest.objects.filter(category=category).first()
        if backtest is None or backtest.stamp != stamp:
            raise ValidationError(_("There is a newer backtest. Look at its preview first."))
        stored = CategoryRules.objects.get(pk=backtest.pk)
        current = stored.as_rules()
        if current == Rules(**backtest.tuned_rules):
            return
        if current != Rules(**backtest.current_rules):
            raise ValidationError(_("The rules have changed since this backtest. Run it again."))
        Adoption.objects.create(category_id=backtest.pk, replaced_rules=asdict(current))
        stored.adopt(Rules(**backtest.tuned_rules))


def restore(category: Category, adoption_id: int) -> None:
    """Undo the latest adoption. Naming it keeps a second click from undoing the one before."""
    with writing():
        adoption = category.adoptions.last()
        if adoption is None or adoption.pk != adoption_id:
            raise ValidationError(_("Those rules have already been restored or replaced."))
        stored = CategoryRules.objects.get(pk=category.pk)
        stored.adopt(restored(stored.as_rules(), adoption))
        adoption.delete()


def restored(current: Rules, adoption: Adoption) -> Rules:
    """Settings that tuning never touches stay as they are now, in case they were edited since."""
    tunable: dict[str, Any] = {
        name: value for name, value in adoption.replaced_rules.items() if name not in KEPT
    }
    return replace(current, **tunable)
