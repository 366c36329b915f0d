"""What a link opens on a members-only site: its own view, and the pictures that the view shows.

The view's address carries the link's secret as `key`. Each picture's address carries a `pass`,
which is signed for that address alone. So no page, and no cached copy of one, holds the secret.
"""

from urllib.parse import unquote

from django.core.signing import BadSignature, Signer
from django.http import HttpRequest

from arena_site.pages.query_params import query_string
from arena_site.sharing.models import ViewLink
from arena_site.sharing.targets import Target
from contests.core.page_cache import site_state
from contests.models.users import hashed

KEY, PASS = "key", "pass"


def _signer(path: str) -> Signer:
    return Signer(salt=f"arena.pass:{path}")


def key_opens(request: HttpRequest) -> bool:
    link = _working(hashed(request.GET[KEY]))
    target = Target.from_code(link.opens) if link else None
    return target is not None and unquote(target.path) == request.path


def pass_opens(request: HttpRequest) -> bool:
    try:
        return bool(_working(_signer(request.path).unsign(request.GET.get(PASS, ""))))
    except BadSignature:
        return False


def _working(secret_hash: str) -> ViewLink | None:
    return ViewLink.objects.filter(revoked_at=None, secret_hash=secret_hash).first()


def with_pass(request: HttpRequest, path: str) -> str:
    """A picture's address, as the holder of this request's link can open it."""
    if not (path and KEY in request.GET and site_state(request).members_only):
        return path
    return path + query_string(**{PASS: _signer(path).sign(hashed(request.GET[KEY]))})
