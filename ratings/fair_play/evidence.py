"""A flag's evidence, in words."""

from typing import Any

from django.utils.text import get_text_list
from django.utils.translation import gettext as _

from contests.models import Player
from ratings.engine.fair_play.checks import FLOOR_SITTING, SANDBAGGING
from ratings.engine.tiers import shown
from ratings.models.flags import Flag

# Past this, the figure says more about the model than about the player.
LONGEST_ODDS = 1e9


def evidence(flag: Flag) -> str:
    facts = flag.facts
    values = {
        **facts,
        **{name: shown(facts[name]) for name in ("rating", "floor", "opposition", "absorbed")},
        "count": len(flag.match_ids),
        "points": abs(shown(facts["points"])),
        "odds": _odds(facts["chance"]),
    }
    if flag.kind == SANDBAGGING:
        finding = _sandbagging(facts)
    elif flag.kind == FLOOR_SITTING:
        finding = _floor_sitting()
    else:
        finding = _boosting(facts)
        others = Player.everything.filter(pk__in=facts["others"]).order_by("name")
        values["names"] = get_text_list([str(other) for other in others], _("and"))
    chance = _("Had those matches been played honestly, the chance of that was %(odds)s.")
    return " ".join([finding, chance, _record(facts)]) % values


def _sandbagging(facts: dict[str, Any]) -> str:
    if facts["duels"]:
        return _(
            "Lost %(count)d in a row, starting at %(rating)d, against opponents rated "
            "%(opposition)d on average, and dropped %(points)d points."
        )
    return _(
        "Finished in the bottom half %(count)d times in a row, starting at %(rating)d, in fields "
        "rated %(opposition)d on average, and dropped %(points)d points."
    )


def _floor_sitting() -> str:
    return _(
        "Lost %(count)d of %(among)d matches begun at or just above the floor of %(floor)d, "
        "against opponents rated %(opposition)d on average. The floor absorbed %(absorbed)d points."
    )


def _boosting(facts: dict[str, Any]) -> str:
    if facts["exclusive"]:
        return _(
            "Gained %(points)d points by winning %(count)d of %(among)d against %(names)s, who "
            "played almost nobody else."
        )
    return _("Gained %(points)d points by winning %(count)d of %(among)d against %(names)s.")


def _record(facts: dict[str, Any]) -> str:
    if facts["duels"]:
        return _(
            "In the window: played %(played)d, won %(wins)d (longest run %(longest_wins)d), "
            "lost %(losses)d (longest run %(longest_losses)d)."
        )
    return _(
        "In the window: played %(played)d, first in %(wins)d (longest run %(longest_wins)d), "
        "bottom half in %(losses)d (longest run %(longest_losses)d)."
    )


def _odds(chance: float) -> str:
    if chance * LONGEST_ODDS < 1:
        return _("under 1 in a billion")
    return _("about 1 in %s") % f"{float(f'{1 / chance:.2g}'):,.0f}"
