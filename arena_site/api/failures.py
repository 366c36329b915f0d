"""Keeps the promise that the API answers in JSON, whatever goes wrong and wherever it does."""

import io
import json
from collections.abc import Callable, Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.translation import gettext as _

PREFIX = "/api/"
JSON = "application/json"


def refusal(status: int, detail: str, **headers: str) -> JsonResponse:
    return JsonResponse({"detail": detail}, status=status, headers=headers)


def too_large() -> JsonResponse:
    return refusal(413, _("A body holds at most %d bytes.") % settings.DATA_UPLOAD_MAX_MEMORY_SIZE)


def _lacks_length(environ: WSGIEnvironment) -> bool:
    return "HTTP_TRANSFER_ENCODING" in environ and not environ.get("CONTENT_LENGTH")


def with_chunked_bodies(application: WSGIApplication) -> WSGIApplication:
    """Django reads a body of no stated length as empty, so it is measured first."""

    def measuring(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        # Only a server that says so ends the stream with the body. Another would leave us waiting.
        readable = _lacks_length(environ) and environ.get("wsgi.input_terminated")
        if readable and environ["PATH_INFO"].startswith(PREFIX):
            body = environ["wsgi.input"].read(settings.DATA_UPLOAD_MAX_MEMORY_SIZE + 1)
            environ |= {"wsgi.input": io.BytesIO(body), "CONTENT_LENGTH": str(len(body))}
        return application(environ, start_response)

    return measuring


class JsonErrorsMiddleware:
    """Rewrites the errors that Django and the site's middleware give as pages or plain text."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if not request.path_info.startswith(PREFIX):
            return self.get_response(request)
        if _lacks_length(request.META):
            return refusal(411, _("This server cannot read a chunked body. Send Content-Length."))
        response = self.get_response(request)
        if response.status_code >= 400 and not response.get("Content-Type", "").startswith(JSON):
            response.content = json.dumps({"detail": _reason(response)})
            response["Content-Type"], response["Content-Length"] = JSON, len(response.content)
        return response


def _reason(response: HttpResponse) -> str:
    if response.get("Content-Type", "").startswith("text/plain"):
        return response.text
    reasons = {
        400: _("The address is malformed, or its host is not the one in ARENA_PUBLIC_URL."),
        404: _("The API has no such address. /api/v1/docs lists those it has."),
        405: _("This address takes only: %s.") % response.get("Allow"),
        500: _("Something went wrong on the server. Its log says what."),
    }
    return reasons.get(response.status_code, response.reason_phrase)
