"""Tells django-cors-headers which requests another site's script may read."""

from urllib.parse import urlsplit

from corsheaders.signals import check_request_enabled
from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.dispatch import receiver
from django.http import HttpRequest
from django.utils.translation import gettext as _

from arena_site.sharing.models import AllowedOrigin
from contests.core.page_cache import site_state

USUAL_PORTS = {"http": 80, "https": 443}


@receiver(check_request_enabled)
def may_read(request: HttpRequest, **kwargs: object) -> bool:
    if not request.path.startswith("/api/") or "Origin" not in request.headers:
        return False
    method = request.method
    if method == "OPTIONS":
        method = request.headers.get("Access-Control-Request-Method")
    return (
        method in {"GET", "HEAD"}
        and not site_state(request).members_only
        and AllowedOrigin.objects.filter(origin=request.headers["Origin"]).exists()
    )


def origin_of(address: str) -> str:
    """As a browser sends it: in lower case, with no path and no usual port."""
    message = _("Give one site’s address, such as https://club.example.org, with no wildcard.")
    URLValidator(list(USUAL_PORTS), message=message)(address)
    url = urlsplit(address)
    try:
        host, port = str(url.hostname), url.port
    except ValueError:
        raise ValidationError(message) from None
    if not host.isascii():
        raise ValidationError(_("Give this site’s name in its ASCII form, which has xn-- in it."))
    host = f"[{host}]" if ":" in host else host
    return f"{url.scheme}://{host}" + (
        "" if port in {None, USUAL_PORTS[url.scheme]} else f":{port}"
    )
