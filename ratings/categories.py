from dataclasses import replace
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from contests.models import Category
from contests.transactions import writing
from ratings.engine.rules import DEFAULT_PRESET, PRESETS, SYSTEMS, Rules


def new_rules(preset: str, provisional: int | None = None, use_scores: bool = False) -> Rules:
    """Raises a ValidationError if scores are to count under a system that has no such choice."""
    rules = PRESETS[preset]
    changes: dict[str, Any] = {} if provisional is None else {"provisional_matches": provisional}
    if use_scores:
        if not (parameter := SYSTEMS[rules.system].scores_parameter):
            message = _("“Scores count” is not a choice under %s. Choose another rating system.")
            raise ValidationError(message % preset)
        changes[parameter] = True
    return replace(rules, **changes)


def create_category(
    *,
    name: str,
    slug: str,
    preset: str = DEFAULT_PRESET,
    provisional: int | None = None,
    use_scores: bool = False,
    seasons: str = "",
) -> Category:
    """Raises a ValidationError, and stores nothing, if a value is out of bounds."""
    rules = new_rules(preset, provisional, use_scores)
    with writing():
        category = Category(name=name, slug=slug)
        category.full_clean()
        category.save()
        category.rules.season_length = seasons
        category.rules.adopt(rules)
    return category
