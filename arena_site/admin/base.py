"""What admin screens share: one transaction for each request, and pages of their own."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.contrib import admin, messages
from django.contrib.admin.utils import unquote
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import models
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect
from django.template.response import TemplateResponse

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


def admin_page(
    model_admin: admin.ModelAdmin[Any], request: HttpRequest, template: str, **context: Any
) -> HttpResponse:
    shared = {**model_admin.admin_site.each_context(request), "opts": model_admin.opts}
    return TemplateResponse(request, f"admin/contests/{template}", shared | context)


class HistoryAdmin(admin.ModelAdmin[M]):
    """For rows that say what happened. Nobody edits one; its page offers to take it back."""

    def show(self, request: HttpRequest, obj: M) -> HttpResponse:
        raise NotImplementedError

    def act(self, request: HttpRequest, obj: M) -> HttpResponse:
        """Answers a POST to the row's page, and checks the permission for it."""
        raise NotImplementedError

    def change_view(
        self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        obj = self.get_object(request, unquote(object_id))
        if obj is None:
            raise Http404
        if request.method != "POST":
            return self.show(request, obj)
        try:
            return self.act(request, obj)
        except ValidationError as error:
            self.message_user(request, " ".join(error.messages), messages.ERROR)
            return redirect(request.path)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return False
