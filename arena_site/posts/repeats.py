"""Gives a repeated post the first one's answer."""

import hashlib
import time
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from django.contrib import messages
from django.db import connection, transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from contests.core.slow_steps import with_slow_steps
from contests.models import AnsweredPost, Site
from contests.transactions import RETIRE_PAGES

View = Callable[[], HttpResponse]

KEPT_FOR = timedelta(days=14)
TOKEN = "csrfmiddlewaretoken"
# In a form that was kept past a login or an outage: the token with which it was first sent.
FIRST_TOKEN = "_first_token"
# Their answer is a cookie, which no receipt can give again.
LEFT_ALONE = ("admin:login", "admin:logout", "login", "logout", "join", "resume")
IN_STEPS = ("admin:contests_import_",)
LONGEST_WAIT_SECONDS = 20


def answer_once(request: HttpRequest, view: View) -> HttpResponse:
    name = request.resolver_match.view_name if request.resolver_match else ""
    # A visitor must not be able to keep writers waiting.
    if name in LEFT_ALONE or not request.user.is_authenticated:
        return view()
    key = _key(request)
    # Reading a file or hashing a password is slow, and an import waits for a lock of its own.
    if name.startswith(IN_STEPS) or request.FILES or any(map(is_password, request.POST)):
        return _answer_in_steps(request, view, key) if key else view()
    return with_slow_steps(partial(_answer_at_once, request, view, key))


def _answer_at_once(request: HttpRequest, view: View, key: str) -> HttpResponse:
    with transaction.atomic():
        # A repeat waits here, then finds the first one's receipt.
        version = Site.lock()
        if first := AnsweredPost.objects.filter(pk=key).first():
            return _answer_again(request, first)
        response, changed = _run(view)
        if not changed and response.status_code == 200:
            # A form with errors, or a question, leaves the cached pages true.
            with connection.cursor() as cursor:
                cursor.execute(RETIRE_PAGES, [version])
        elif key and changed and (location := _location(request, response)):
            _keep(key, location)
        return response


def is_password(field_name: str) -> bool:
    return "password" in field_name


def _answer_in_steps(request: HttpRequest, view: View, key: str) -> HttpResponse:
    """No one transaction holds the write, so the receipt goes first and its answer follows."""
    deadline = time.monotonic() + LONGEST_WAIT_SECONDS
    while True:
        receipt, is_first = AnsweredPost.objects.get_or_create(pk=key)
        if is_first:
            break
        if receipt.location or time.monotonic() > deadline:
            return _answer_again(request, receipt)
        time.sleep(0.1)
    location = ""
    try:
        response, changed = _run(view)
        # A file is stored before it is read, so its refusal changes rows too.
        if changed and response.status_code == 302:
            location = _location(request, response)
        return response
    finally:
        if location:
            _keep(key, location)
        else:
            receipt.delete()


def _key(request: HttpRequest) -> str:
    """The same for a form sent twice, but not for one that is gone back to and changed.

    Django masks the CSRF token afresh for each page, so it tells one rendering from another.
    The sender is left out, since the next person to log in on that browser may send it again.
    """
    fields = dict(request.POST.lists())
    if FIRST_TOKEN in fields:
        fields[TOKEN] = fields.pop(FIRST_TOKEN)
    if not any(fields.get(TOKEN, ())):
        return ""
    files = hashlib.sha256()
    for _name, uploads in request.FILES.lists():
        for upload in uploads:
            for chunk in upload.chunks():
                files.update(chunk)
            upload.seek(0)
    sent = request.get_full_path(), sorted(fields.items()), files.digest()
    return salted_hmac("arena.post", ascii(sent), algorithm="sha256").hexdigest()


class Changes:
    """Watches a connection's statements for a change to a row."""

    def __init__(self) -> None:
        self.begun = self.committed = False

    def __call__(self, execute: Callable[..., Any], sql: str, *args: Any) -> Any:
        result = execute(sql, *args)
        writes = sql.startswith(("INSERT", "UPDATE", "DELETE"))
        is_bookkeeping = sql == RETIRE_PAGES or AnsweredPost._meta.db_table in sql
        if writes and not is_bookkeeping and not self.stand():
            self.begun = True
            transaction.on_commit(self._mark)
        return result

    def _mark(self) -> None:
        self.committed = True

    def stand(self) -> bool:
        """Whether a row has changed. As a commit hook, the mark goes with a rollback."""
        return self.committed or any(hook[1] == self._mark for hook in connection.run_on_commit)


def _run(view: View) -> tuple[HttpResponse, bool]:
    changes = Changes()
    with connection.execute_wrapper(changes):
        return view(), changes.stand()


def was_answered(request: HttpRequest) -> bool:
    return AnsweredPost.objects.filter(pk=_key(request)).exclude(location="").exists()


def _location(request: HttpRequest, response: HttpResponse) -> str:
    """Where to lead a repeat: nowhere, if this post may be tried again."""
    location = response.get("Location") or response.get("Content-Location")
    is_fragment = "HX-Request" in request.headers and not location
    if is_fragment or response.status_code >= 400:
        return ""
    return _without_words(location or request.get_full_path())


def _without_words(location: str) -> str:
    """A search in the address may be for somebody's name. Numbers, such as a round's, stay."""
    parts = urlsplit(location)
    numbers = [(name, value) for name, value in parse_qsl(parts.query) if value.isdecimal()]
    return parts._replace(query=urlencode(numbers)).geturl()


def _keep(key: str, location: str) -> None:
    AnsweredPost.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()
    AnsweredPost(pk=key, location=location).save()


def _answer_again(request: HttpRequest, first: AnsweredPost) -> HttpResponse:
    if first.location:
        messages.info(request, _("This form had already been sent. It counts once."))
    else:
        unfinished = _("This form was sent before, and has not finished. Check whether it worked.")
        messages.warning(request, unfinished)
    return HttpResponseRedirect(first.location or request.get_full_path())
