from typing import Any

from django import template
from django.db.models import Q

from arena_site.pages.contest_displays import figure
from contests.models import Contest, Match, Player
from ratings.queries.standings import appearances, memberships

register = template.Library()
register.filter(figure)

ON_A_PROFILE = 8


@register.inclusion_tag("pages/contests/appearances.html")
def player_contests(player: Player) -> dict[str, Any]:
    found = appearances(memberships(player.pk)[: ON_A_PROFILE + 1])
    return {"player": player, "appearances": found[:ON_A_PROFILE], "more": found[ON_A_PROFILE:]}


@register.simple_tag
def contest_of(match: Match) -> Contest | None:
    seated = Contest.objects.filter(pairings__match=match).values("pk")
    return Contest.objects.public().filter(Q(match=match) | Q(pk__in=seated)).first()


@register.filter
def signed(change: float) -> str:
    return f"{round(change):+}".replace("-", "−") if round(change) else "±0"
