"""Serves players' pictures."""

from django.http import Http404, HttpRequest, HttpResponse
from django.utils.cache import get_conditional_response
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from contests.models import Picture

# An address always has the same picture. A day bounds how long a removed one outlives it.
CACHE_CONTROL = "max-age=86400, immutable"


@require_safe
def picture(request: HttpRequest, key: str) -> HttpResponse:
    content = Picture.objects.filter(key=key).values_list("content", flat=True).first()
    if content is None:
        raise Http404(_("There is no such picture."))
    headers = {"ETag": f'"{key}"', "Cache-Control": CACHE_CONTROL}
    response = HttpResponse(bytes(content), content_type="image/webp", headers=headers)
    return get_conditional_response(request, headers["ETag"], response=response) or response
