"""Filters that show a player's picture, flag and organisation the same way on every page."""

import re
from zlib import crc32

from django import template
from django.utils.html import format_html
from django_countries import countries

from ratings.queries.affiliations import Face

register = template.Library()

TINTS = 6
# A flag is its country's two letters, in Unicode's regional indicators.
_AS_FLAG = {ord("A") + n: 0x1F1E6 + n for n in range(26)}


def initials(name: str) -> str:
    letters = re.findall(r"(?<![\w'’-])\w", name) or [name[:1]]
    return "".join(letters[:1] + letters[1:][-1:]).upper()


@register.filter
def avatar(face: Face) -> str:
    """Decoration, since the name is always beside it. The style sheet draws the initials."""
    if face.picture:
        return format_html('<img class="avatar" src="{}" alt="" loading="lazy">', face.picture)
    markup = '<span class="avatar tint-{}" data-text="{}" aria-hidden="true"></span>'
    return format_html(markup, crc32(face.slug.encode()) % TINTS, initials(face.name))


@register.filter
def flag(code: str) -> str:
    if not code:
        return ""
    markup = '<span class="flag" data-text="{0}" role="img" aria-label="{1}" title="{1}"></span>'
    return format_html(markup, code.translate(_AS_FLAG), countries.name(code))


@register.filter
def affiliation(face: Face) -> str:
    """What follows a name in a list."""
    if not (face.country or face.organisation):
        return ""
    markup = ' <small class="affiliation">{}<bdi>{}</bdi></small>'
    return format_html(markup, flag(face.country), face.organisation)


@register.filter
def ranks(true: int | None, local: int | None) -> str:
    """In a narrowed list, the rank within it and then the rank among everyone."""
    if local is None:
        return str(true or "–")
    return format_html('{} <small class="true-rank">({})</small>', local, true)
