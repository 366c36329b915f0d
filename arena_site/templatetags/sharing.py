"""Pictures on the TV and in embeds, which the holder of a link must be able to open too."""

from django import template
from django.http import HttpRequest

from arena_site.sharing.links import with_pass
from arena_site.templatetags.faces import avatar
from ratings.queries.affiliations import Face

register = template.Library()


@register.filter
def passed(path: str, request: HttpRequest) -> str:
    return with_pass(request, path)


@register.filter
def passed_avatar(face: Face | None, request: HttpRequest) -> str:
    return avatar(face._replace(picture=with_pass(request, face.picture))) if face else ""
