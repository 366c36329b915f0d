from dataclasses import replace

from contests.models import Category
from contests.transactions import writing
from ratings.engine.rules import DEFAULT_PRESET, PRESETS


def create_category(
    *, name: str, slug: str, preset: str = DEFAULT_PRESET, provisional: int | None = None
) -> Category:
    """Raises a ValidationError, and stores nothing, if a value is out of bounds."""
    rules = PRESETS[preset]
    if provisional is not None:
        rules = replace(rules, provisional_matches=provisional)
    with writing():
        category = Category(name=name, slug=slug)
        category.full_clean()
        category.save()
        category.rules.adopt(rules)
    return category
