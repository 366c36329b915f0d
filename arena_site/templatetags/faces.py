"""Filters that show a player's picture, flag and organisation the same way on every page."""

import re
from zlib import crc32

from django import template
from django.templatetags.static import static
from django.utils.html import format_html
from django_countries import countries

from ratings.queries.affiliations import Face

register = template.Library()

TINTS = 6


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
    """A picture, since Windows and many kiosks cannot draw flags as emoji."""
    if not code:
        return ""
    markup = '<img class="flag" src="{0}" width="16" height="11" alt="{1}" title="{1}">'
    return format_html(markup, static(f"flags/{code.lower()}.gif"), countries.name(code))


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
