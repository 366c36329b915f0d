"""How far back a chart reaches. It counts from the latest match, so an archive has ranges too."""

from collections.abc import Sequence
from typing import Any

from django.core.exceptions import BadRequest
from django.http import HttpRequest
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from ratings.engine.shapes import DAY
from ratings.engine.tiers import Tiers
from ratings.pages.chart import Series, draw_chart
from ratings.pages.paging import address_with

RANGES = {
    "1m": (gettext_lazy("Month"), 31),
    "3m": (gettext_lazy("3 months"), 92),
    "1y": (gettext_lazy("Year"), 366),
    "all": (gettext_lazy("All"), None),
}


def chart_in_range(request: HttpRequest, series: Sequence[Series], tiers: Tiers) -> dict[str, Any]:
    """The context of `ratings/history.html`."""
    chosen = request.GET.get("range") or "all"
    if chosen not in RANGES:
        raise BadRequest(_("The range must be one of: %s.") % ", ".join(RANGES))
    if days := RANGES[chosen][1]:
        latest = max((int(trail["at"][-1]) for _name, trail in series if len(trail)), default=0)
        series = [Series(name, trail[trail["at"] >= latest - days * DAY]) for name, trail in series]
    ranges = [
        (key, label, address_with(request, range=key if span else None), key == chosen)
        for key, (label, span) in RANGES.items()
    ]
    return {"chart": draw_chart(series, tiers), "ranges": ranges}
