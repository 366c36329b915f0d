from collections.abc import Callable
from typing import Any, TypeVar

from django.contrib import admin, messages
from django.core.exceptions import ValidationError
from django.db import models
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

from contests.transactions import reading, writing

M = TypeVar("M", bound=models.Model)


class WritingAdmin(admin.ModelAdmin[M]):
    """Makes each form post or action one write: checked under the lock, and replayed once."""

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return _in_transaction(super().changeform_view, request, *args, **kwargs)

    def delete_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return _in_transaction(super().delete_view, request, *args, **kwargs)

    def changelist_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return _in_transaction(super().changelist_view, request, *args, **kwargs)


def _in_transaction(
    view: Callable[..., HttpResponse], request: HttpRequest, *args: Any, **kwargs: Any
) -> HttpResponse:
    # Left alone, Django would take SQLite's write lock merely to show a form.
    if request.method != "POST":
        with reading():
            return view(request, *args, **kwargs)
    try:
        with writing():
            return view(request, *args, **kwargs)
    except ValidationError as refusal:
        # A receiver refused the write as it ended, after the view had queued its "saved" message.
        list(messages.get_messages(request))
        messages.error(request, " ".join(refusal.messages))
        return HttpResponseRedirect(request.get_full_path())
