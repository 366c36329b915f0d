"""Numbers, dates and tiers as pages print them."""

from datetime import date, datetime
from functools import cache, lru_cache
from urllib.parse import quote

from django.contrib.humanize.templatetags.humanize import ordinal
from django.urls import reverse
from django.utils.dateformat import format as format_date
from django.utils.formats import get_format
from django.utils.translation import get_language, gettext_noop
from django.utils.translation import gettext as _

from contests.models import Category
from ratings.engine.rater import DRAW, LOSS, WIN

TIER_LABELS = [
    gettext_noop("Bronze"),
    gettext_noop("Silver"),
    gettext_noop("Gold"),
    gettext_noop("Platinum"),
    gettext_noop("Diamond"),
]
OUTCOME_STYLES = {WIN: "win", DRAW: "draw", LOSS: "loss"}


def typeset(number: str) -> str:
    """With a true minus and the language's decimal mark. For people to read, not for programs."""
    if "." in number:
        number = number.replace(".", get_format("DECIMAL_SEPARATOR"))
    return number.replace("-", "−")


def signed(change: float) -> str:
    return typeset(f"{change:+g}") if change else "0"


def direction(change: float | None) -> str:
    """The style of a change."""
    return "muted" if not change else "up" if change > 0 else "down"


def plain_number(value: float, decimals: int = 6) -> str:
    """With no trailing zeros, and no exponent."""
    return typeset(f"{round(value, decimals) + 0.0:.{decimals}f}".rstrip("0").rstrip("."))


def day_text(day: date) -> str:
    return _day_text(day.date() if isinstance(day, datetime) else day, get_language())


@lru_cache(maxsize=4096)
def _day_text(day: date, language: str) -> str:
    """Remembered, since a chart prints over a hundred dates and Django is slow at each."""
    # Translators: a date, in the letters of Django's date filter.
    return format_date(day, _("j M Y"))


def when_text(played: date | datetime) -> str:
    # Translators: a date and time, in the letters of Django's date filter.
    return (
        format_date(played, _("j M Y, H:i")) if isinstance(played, datetime) else day_text(played)
    )


def finish_text(outcome: int, place: int, sides: int) -> str:
    if sides > 2:
        return _("%(place)s of %(sides)d") % {"place": ordinal(place), "sides": sides}
    return _("Won") if outcome == WIN else _("Drew") if outcome == DRAW else _("Lost")


def finish_mark(outcome: int, place: int, sides: int) -> tuple[str, str]:
    """A letter or a place that fits a small square, and its style."""
    if sides <= 2:
        # Translators: one letter each for a win, a draw and a loss.
        letter = _("W") if outcome == WIN else _("D") if outcome == DRAW else _("L")
        return letter, OUTCOME_STYLES[outcome]
    style = "win" if place == 1 else "draw" if 2 * place <= sides + 1 else "loss"
    return str(place) if place < 1000 else f"{place // 1000}k", style


@cache
def _address_parts(name: str) -> list[str]:
    return reverse(name, args=["0"]).rsplit("0", 1)


def player_address(slug: str, category: Category | None = None) -> str:
    """The profile, opened on that category. Far quicker than reversing a URL for every row."""
    query = f"?category={quote(category.slug)}" if category else ""
    return quote(slug).join(_address_parts("player")) + query


def category_address(slug: str) -> str:
    return quote(slug).join(_address_parts("category"))


def match_address(match_id: int) -> str:
    return str(match_id).join(_address_parts("match"))
