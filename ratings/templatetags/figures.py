"""Filters that print ratings the same way on every page."""

from django import template
from django.utils.html import format_html
from django.utils.translation import gettext as _

from ratings.engine.tiers import Tier, shown
from ratings.pages import wording

register = template.Library()
register.filter("shown", shown)
register.filter("signed", wording.signed)
register.filter("direction", wording.direction)
register.filter("plain", wording.plain_number)
register.filter("when", wording.when_text)
register.filter("profile", wording.player_address)


@register.filter
def badge(tier: Tier) -> str:
    return format_html('<span class="badge {}">{}</span>', tier.name.lower(), _(tier.name))


@register.filter
def tier_name(tier: Tier) -> str:
    return _(tier.name)
