from collections.abc import Callable
from typing import Any, TypeVar

from django.contrib import admin
from django.db import models
from django.http import HttpRequest, HttpResponse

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
    with writing() if request.method == "POST" else reading():
        return view(request, *args, **kwargs)
