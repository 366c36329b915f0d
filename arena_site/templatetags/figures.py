"""Filters that print ratings the same way on every page."""

from django import template
from django.utils.html import format_html
from django.utils.translation import gettext as _

from arena_site.pages.formatting import (
    category_address,
    direction,
    plain_number,
    player_address,
    signed,
    when_text,
)
from ratings.engine.tiers import Tier, shown

register = template.Library()
register.filter("shown", shown)
register.filter("signed", signed)
register.filter("direction", direction)
register.filter("plain", plain_number)
register.filter("when", when_text)
register.filter("board", category_address)
register.filter("profile", player_address)


@register.filter
def badge(tier: Tier) -> str:
    return format_html('<span class="badge {}">{}</span>', tier.name.lower(), _(tier.name))


@register.filter
def tier_name(tier: Tier) -> str:
    return _(tier.name)
