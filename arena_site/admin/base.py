"""What admin screens share: one transaction for each request, and pages of their own."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.contrib.admin.utils import unquote
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import models
from django.forms import ModelForm
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _

from arena_site.posts.versions import Shown, check_seen, shown_in
from contests.models import User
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

    def describe(self, rows: Sequence[M]) -> list[str]:
        """Each row in a few words, which must cover whatever it holds in other tables."""
        return [str(row) for row in rows]

    def _shown_rows(self, rows: Sequence[M]) -> dict[str, Shown]:
        fields = [field for field in self.opts.concrete_fields if field.editable]
        names = [field.attname for field in fields if field.name not in self.readonly_fields]
        return {
            str(row.pk): Shown(self.opts.verbose_name, text, [text, *map(vars(row).get, names)])
            for row, text in zip(rows, self.describe(rows), strict=True)
        }

    def response_action(self, request: HttpRequest, queryset: models.QuerySet[M]) -> Any:
        """The ticked rows must be as the list, or the question that followed it, showed them."""
        ticked = [pk for pk in request.POST.getlist(ACTION_CHECKBOX_NAME) if pk.isdecimal()]
        gone = dict.fromkeys(ticked, Shown(self.opts.verbose_name, _("gone")))
        present = self._shown_rows(list(self.get_queryset(request).filter(pk__in=ticked)))
        if stale := check_seen(request, gone | present, in_part=True):
            raise stale
        return super().response_action(request, queryset)

    def _check_seen(
        self, request: HttpRequest, object_id: str | None, *, deleting: bool = False
    ) -> ValidationError | None:
        obj = self.get_object(request, unquote(object_id)) if object_id else None
        if obj is None or not self.has_view_or_change_permission(request, obj):
            return None
        shown = self.shown(request, obj)
        if deleting:
            counts = self.get_deleted_objects([obj], request)[1]
            listed = ", ".join(sorted(f"{name}: {count}" for name, count in counts.items()))
            shown["deleted"] = Shown(_("What would be deleted"), listed)
        return check_seen(request, shown)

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
        def view() -> HttpResponse:
            request.META[STALE] = self._check_seen(request, object_id)
            return super(WritingAdmin, self).changeform_view(request, object_id, *args, **kwargs)

        return _in_transaction(view, request)

    def delete_view(
        self, request: HttpRequest, object_id: str, extra_context: Any = None
    ) -> HttpResponse:
        def view() -> HttpResponse:
            if stale := self._check_seen(request, object_id, deleting=True):
                raise stale
            return super(WritingAdmin, self).delete_view(request, object_id, extra_context)

        return _in_transaction(view, request)

    def changelist_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        def view() -> HttpResponse:
            response = super(WritingAdmin, self).changelist_view(request, *args, **kwargs)
            context = getattr(response, "context_data", {})
            if context.get("action_form"):
                check_seen(request, self._shown_rows(list(context["cl"].result_list)))
            return response

        return _in_transaction(view, request)


def _in_transaction(view: Callable[[], HttpResponse], request: HttpRequest) -> HttpResponse:
    # Left alone, Django would take SQLite's write lock merely to show a form.
    if request.method != "POST":
        with reading():
            return view()
    try:
        with writing():
            return view()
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


class SuperuserAdmin(WritingAdmin[M]):
    """For superusers alone, whatever permissions anyone else is given."""

    def has_module_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return isinstance(request.user, User) and request.user.is_superuser

    has_add_permission = has_view_permission = has_module_permission
    has_change_permission = has_delete_permission = has_module_permission


class HistoryAdmin(WritingAdmin[M]):
    """For rows that say what happened. Nobody edits one; its page offers to take it back."""

    # For a list with actions: the column that says what a row is about.
    subject = "match_id"

    def describe(self, rows: Sequence[M]) -> list[str]:
        """A row never changes, but taking it back also takes back the later ones on its subject."""
        subjects = [getattr(row, self.subject) for row in rows]
        related = self.model._default_manager.filter(**{f"{self.subject}__in": subjects})
        latest = dict(related.order_by().values_list(self.subject).annotate(models.Max("pk")))
        return [
            str(row)
            if latest.get(subject, row.pk) == row.pk
            else _("followed by line %d") % latest[subject]
            for row, subject in zip(rows, subjects, strict=True)
        ]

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
