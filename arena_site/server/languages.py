"""Gives each request its language: that of `?lang=`, else the visitor's choice, else the
browser's. What admins and programs read is always English."""

from collections.abc import Callable
from datetime import timedelta

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils import translation
from django.utils.encoding import escape_uri_path
from django.utils.http import escape_leading_slashes

PARAMETER = "lang"
CHOICE_KEPT_FOR = timedelta(days=365)
# No other post's body is read here, before the checks on it.
CHOICE_LENGTHS = {str(len(f"{PARAMETER}={code}")) for code, _name in settings.LANGUAGES}
CHOSEN_BY = "Accept-Language, Cookie"


def is_english_only(path: str) -> bool:
    return path.startswith(("/admin/", "/api/", "/healthz")) or path.endswith(".csv")


def language_context(request: HttpRequest) -> dict[str, object]:
    return {"languages": () if is_english_only(request.path_info) else settings.LANGUAGES}


class LanguageMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if is_english_only(request.path_info):
            return self.get_response(request)
        if _is_choice(request):
            return _remember(request, _supported(request.POST[PARAMETER]))
        language = named_in_address(request) or translation.get_language_from_request(request)
        if language == settings.LANGUAGE_CODE:
            response = self.get_response(request)
        else:
            translation.activate(language)
            try:
                response = self.get_response(request)
            finally:
                translation.deactivate()
        # Quicker than `patch_vary_headers`, which counts on a cached page.
        vary = response.get("Vary")
        response["Vary"] = f"{vary}, {CHOSEN_BY}" if vary else CHOSEN_BY
        return response


def named_in_address(request: HttpRequest) -> str:
    is_named = f"{PARAMETER}=" in request.META.get("QUERY_STRING", "")
    return _supported(request.GET.get(PARAMETER, "")) if is_named else ""


def _supported(code: str) -> str:
    try:
        return translation.get_supported_language_variant(code)
    except LookupError:
        return ""


def _is_choice(request: HttpRequest) -> bool:
    """The footer's form posts to the open page's own address, so no page has to repeat its query,
    which may be a secret. Cached pages hold no CSRF token, and a forged choice harms nothing."""
    return (
        request.method == "POST"
        and request.META.get("CONTENT_LENGTH") in CHOICE_LENGTHS
        and request.content_type == "application/x-www-form-urlencoded"
        and PARAMETER in request.POST
    )


def _remember(request: HttpRequest, language: str) -> HttpResponse:
    query = request.GET.copy()
    query.pop(PARAMETER, None)
    path = escape_leading_slashes(escape_uri_path(request.path))
    response = HttpResponseRedirect(f"{path}?{query.urlencode()}" if query else path, status=303)
    response.set_cookie(
        settings.LANGUAGE_COOKIE_NAME,
        language or settings.LANGUAGE_CODE,
        max_age=CHOICE_KEPT_FOR,
        secure=request.is_secure(),
        httponly=True,
        samesite="Lax",
    )
    return response
