"""What admin screens share: one transaction for each request, and pages of their own."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.contrib import admin, messages
from django.contrib.admin.utils import unquote
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import models
from django.forms import ModelForm
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from arena_site.posts.versions import Shown, check_seen, shown_in
from contests.transactions import reading, writing

M = TypeVar("M", bound=models.Model)
STALE = "arena.stale"


class WritingAdmin(admin.ModelAdmin[M]):
    """Makes each form post or action one write, and refuses one from a stale page."""

    def shown(self, request: HttpRequest, obj: M) -> dict[str, Shown]:
        """What must be as the page showed it, for the row to be changed or deleted."""
        forms: list[Any] = [self.get_form(request, obj, change=True)(instance=obj)]
        for formset_class, inline in self.get_formsets_with_inlines(request, obj):
            formset = formset_class(instance=obj, queryset=inline.get_queryset(request))
            forms += [formset.management_form, *formset.initial_forms]
        return shown_in(*forms)

    def _check_seen(self, request: HttpRequest, object_id: str | None) -> ValidationError | None:
        obj = self.get_object(request, unquote(object_id)) if object_id else None
        if obj is None or not self.has_view_or_change_permission(request, obj):
            return None
        return check_seen(request, self.shown(request, obj))

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> type[ModelForm[M]]:
        form: Any = super().get_form(request, *args, **kwargs)

        class StaleForm(form):  # type: ignore[misc]
            def clean(self) -> None:
                super().clean()
                raise request.META[STALE]

        return StaleForm if request.META.get(STALE) else form

    def changeform_view(
        self, request: HttpRequest, object_id: str | None = None, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        def view(request: HttpRequest) -> HttpResponse:
            request.META[STALE] = self._check_seen(request, object_id)
            return super(WritingAdmin, self).changeform_view(request, object_id, *args, **kwargs)

        return _in_transaction(view, request)

    def delete_view(
        self, request: HttpRequest, object_id: str, extra_context: Any = None
    ) -> HttpResponse:
        def view(request: HttpRequest) -> HttpResponse:
            if stale := self._check_seen(request, object_id):
                raise stale
            return super(WritingAdmin, self).delete_view(request, object_id, extra_context)

        return _in_transaction(view, request)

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
        # A receiver may refuse the write as it ends, after the view has queued its "saved" message.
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
