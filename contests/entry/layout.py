"""How many name boxes each side has on the form. It travels as text: "2-2" is doubles."""

import re
from collections.abc import Mapping
from itertools import zip_longest
from typing import Any

from django.utils.translation import gettext as _

Layout = list[int]
DUEL = [1, 1]
# A larger match is corrected a page of sides at a time.
SIDES_PER_PAGE = 50
MOST_SIDES = 100
MOST_BOXES = 1000


def box_name(side: int, member: int) -> str:
    return f"side{side}_player{member}"


def read_layout(text: str) -> Layout | None:
    if not re.fullmatch(r"[1-9][0-9]{0,3}(-[1-9][0-9]{0,3})*", text):
        return None
    layout = [int(size) for size in text.split("-")]
    return layout if fits(layout) else None


def as_text(layout: Layout) -> str:
    return "-".join(map(str, layout))


def fits(layout: Layout) -> bool:
    return len(layout) <= MOST_SIDES and sum(layout) <= MOST_BOXES


def holding_entries(wanted: Layout, current: Layout, data: Mapping[str, Any]) -> Layout:
    """The wanted layout, grown wherever it would drop a name that has been typed."""
    filled = [
        max((n for n in range(1, size + 1) if data.get(box_name(side, n))), default=0)
        for side, size in enumerate(current, 1)
    ]
    while filled and not filled[-1]:
        filled.pop()
    grown = [max(*sizes, 1) for sizes in zip_longest(wanted, filled, fillvalue=0)]
    return grown if fits(grown) else current


def shapes(layout: Layout) -> list[tuple[str, str, bool]]:
    """The usual shapes of match: each one's label, its layout, and whether this is one."""
    teams, many = max(layout) > 1, len(layout) > 2
    return [
        (_("Duel"), "1-1", not teams and not many),
        (_("Teams"), "2-2", teams and not many),
        (_("Free-for-all"), "1-1-1-1", many and not teams),
        (_("Many teams"), "2-2-2", many and teams),
    ]


def extensions(layout: Layout) -> list[tuple[str, str]]:
    sides = [*layout, layout[-1]] if max(layout) > 1 or len(layout) < 4 else [*layout, 1, 1, 1, 1]
    options = [(_("More sides"), sides), (_("Bigger teams"), [size + 1 for size in layout])]
    return [(label, as_text(larger)) for label, larger in options if fits(larger)]
