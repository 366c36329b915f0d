"""Compresses what is the same for everyone, and so has an ETag: public pages, and static files.

Nothing else is compressed. The compressed size of a page that holds both a secret and a stranger's
text gives the secret away (BREACH).
"""

import gzip
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from django.http import FileResponse, HttpRequest, HttpResponse

from contests.core.page_cache import LARGEST_PAGE

ACCEPTS_GZIP = re.compile(r"\bgzip\b(?!\s*;\s*q=0(?!\.\d*[1-9]))")
TEXT = ("text/", "application/json", "image/svg+xml")
SMALLEST = 500


def compress(content: bytes) -> bytes:
    return gzip.compress(content, compresslevel=6, mtime=0)


compress_once = lru_cache(maxsize=128)(compress)


class CompressionMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        meta = request.META
        if "HTTP_IF_NONE_MATCH" in meta:
            # WhiteNoise knows only the strong form of its tags.
            meta["HTTP_IF_NONE_MATCH"] = meta["HTTP_IF_NONE_MATCH"].removeprefix("W/")
        response = self.get_response(request)
        may_compress = _may_compress(request, response)
        # A cache replaces its page's headers with those of a 304.
        if may_compress or response.status_code == 304:
            vary = response.get("Vary")
            response["Vary"] = f"{vary}, Accept-Encoding" if vary else "Accept-Encoding"
        if may_compress and ACCEPTS_GZIP.search(meta.get("HTTP_ACCEPT_ENCODING", "")):
            _compress_body(response)
        return response


def _may_compress(request: HttpRequest, response: HttpResponse) -> bool:
    # On a members-only site every page is a secret, and a query may be a stranger's text.
    if request.META.get("QUERY_STRING") and "private" in response.get("Cache-Control", ""):
        return False
    return (
        request.method == "GET"
        and response.status_code == 200
        and "ETag" in response
        and response.get("Content-Type", "").startswith(TEXT)
        and int(response.get("Content-Length", "0")) >= SMALLEST
    )


def _compress_body(response: Any) -> None:
    if isinstance(response, FileResponse):
        packed = compress_once(response.getvalue())
        response.streaming_content = [packed]
    else:
        pack = compress if len(response.content) > LARGEST_PAGE else compress_once
        packed = response.content = pack(response.content)
    response["Content-Encoding"], response["Content-Length"] = "gzip", len(packed)
    response["ETag"] = f"W/{response['ETag']}"
