"""Logins, their roles and their API tokens."""

from typing import Any

from axes.models import AccessAttempt
from axes.utils import reset
from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.contrib.auth import admin as auth_admin
from django.contrib.auth import forms as auth_forms
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.models import Group
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Exists, OuterRef, QuerySet
from django.forms import ModelForm
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from arena_site.admin.base import WritingAdmin
from contests.models import Category, Token, User

# In Django's pair of lists, a choice that is highlighted but not moved across is not saved.
TICK_BOXES: Any = {models.ManyToManyField: {"widget": forms.CheckboxSelectMultiple}}
RIGHTS = ["is_active", "is_staff", "is_superuser"]


def _check_a_superuser_remains(leaving: list[User]) -> None:
    able = User.objects.filter(**dict.fromkeys(RIGHTS, True))
    able = able.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX)
    if able.exists() and not able.exclude(pk__in=[user.pk for user in leaving]).exists():
        raise ValidationError(_("That would leave no superuser who can log in. Add another first."))


class UserForm(auth_forms.UserChangeForm[User]):
    def clean(self) -> None:
        super().clean()
        if not all(map(self.cleaned_data.get, RIGHTS)):
            _check_a_superuser_remains([self.instance])


class PasswordForm(auth_forms.AdminPasswordChangeForm):  # type: ignore[type-arg]
    def clean_usable_password(self) -> Any:
        if self.cleaned_data["usable_password"] == "false":
            _check_a_superuser_remains([self.user])
        return self.cleaned_data["usable_password"]


@admin.register(User)
class UserAdmin(WritingAdmin[User], auth_admin.UserAdmin[User]):
    form = UserForm
    change_password_form = PasswordForm
    list_display = ["username", "group_names", "player", *RIGHTS, "locked_out"]
    actions = ["unlock"]
    autocomplete_fields = ["player"]
    readonly_fields = ["last_login", "date_joined"]
    filter_horizontal = []
    formfield_overrides = TICK_BOXES
    fieldsets = [
        (None, {"fields": ["username", "password", "player"]}),
        (_("Role"), {"fields": ["groups", "is_superuser", "is_staff", "is_active"]}),
        (_("Further permissions"), {"fields": ["user_permissions"], "classes": ["collapse"]}),
        (_("Personal info"), {"fields": ["first_name", "last_name", "email"]}),
        (_("Important dates"), {"fields": ["last_login", "date_joined"]}),
    ]
    # Django asks for these on a second page, and a scorekeeper without them cannot log in.
    add_fieldsets = (
        *auth_admin.UserAdmin.add_fieldsets,
        (_("Role"), {"fields": ["groups", "is_superuser", "is_staff"]}),
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        locks = AccessAttempt.objects.filter(
            username=OuterRef("username"),
            failures_since_start__gte=settings.AXES_FAILURE_LIMIT,
            attempt_time__gt=timezone.now() - settings.AXES_COOLOFF_TIME,
        )
        users = super().get_queryset(request).select_related("player").prefetch_related("groups")
        return users.annotate(is_locked_out=Exists(locks))

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        return {"is_staff": True, **super().get_changeform_initial_data(request)}

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        field = super().formfield_for_dbfield(db_field, request, **kwargs)
        if field and db_field.many_to_many:
            field.widget.can_add_related = False  # its pop-up cannot add a tick box
        return field

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        if form.instance.invited and User.objects.filter(pk=form.instance.pk, invited=False):
            warning = gettext(
                "An invitation opened this login, so its sessions and password have ended. "
                "Set a new password, and give it to them yourself."
            )
            self.message_user(request, warning, messages.WARNING)

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        _check_a_superuser_remains([obj])
        super().delete_model(request, obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        _check_a_superuser_remains(list(queryset))
        super().delete_queryset(request, queryset)

    @admin.display(description=_("groups"))
    def group_names(self, user: User) -> str:
        return ", ".join(group.name for group in user.groups.all())

    @admin.display(description=_("locked out"), empty_value="")
    def locked_out(self, user: Any) -> str:
        return gettext("Locked out") if user.is_locked_out else ""

    @admin.action(description=_("Unlock the selected users"), permissions=["change"])
    def unlock(self, request: HttpRequest, users: QuerySet[User]) -> None:
        for user in users:
            reset(username=user.username)
        self.message_user(request, gettext("They can try their password again now."))


admin.site.unregister(Group)


@admin.register(Group)
class GroupAdmin(WritingAdmin[Group], auth_admin.GroupAdmin):
    filter_horizontal = []
    formfield_overrides = TICK_BOXES


@admin.register(Token)
class TokenAdmin(WritingAdmin[Token]):
    list_display = ["name", "user", "works", "created_at", "minute_began_at"]
    list_select_related = ["user"]
    actions = ["revoke"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Token]:
        return super().get_queryset(request).filter(user__in=_users_within_reach(request))

    def get_fields(self, request: HttpRequest, obj: Token | None = None) -> list[Any]:
        return ["name", *(self.get_readonly_fields(request, obj) or ["user"])]

    def get_readonly_fields(self, request: HttpRequest, obj: Token | None = None) -> list[str]:
        return ["user", "secret", "created_at", "minute_began_at", "revoked_at"] if obj else []

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        users = _users_within_reach(request).order_by("username")
        return super().formfield_for_foreignkey(db_field, request, queryset=users, **kwargs)

    def save_model(
        self, request: HttpRequest, obj: Token, form: ModelForm[Token], change: bool
    ) -> None:
        if change:
            # Saving every field could undo a revocation made meanwhile.
            obj.save(update_fields=["name"])
        else:
            request.META["arena.secret"] = obj.issue()

    def response_add(
        self, request: HttpRequest, obj: Token, post_url_continue: str | None = None
    ) -> HttpResponse:
        # In this reply alone: a message would put the secret in a cookie or the session.
        context = {
            **self.admin_site.each_context(request),
            "title": gettext("Your new API token"),
            "opts": self.opts,
            "token": obj,
            "secret": request.META["arena.secret"],
            "may_record": obj.user.has_perm("contests.add_match"),
            "category": Category.objects.first(),
            "api_url": request.build_absolute_uri(reverse("api:api-root")),
        }
        headers = {"Content-Location": reverse("admin:contests_token_change", args=[obj.pk])}
        template = "admin/contests/token/secret.html"
        return TemplateResponse(request, template, context, headers=headers)

    @admin.display(description=_("secret"))
    def secret(self, token: Token) -> str:
        return gettext("Shown only once. If you have no copy, revoke this token and add another.")

    @admin.display(description=_("works"), boolean=True)
    def works(self, token: Token) -> bool:
        return token.revoked_at is None and token.user.is_active

    @admin.action(description=_("Revoke the selected tokens"), permissions=["change"])
    def revoke(self, request: HttpRequest, tokens: QuerySet[Token]) -> None:
        count = tokens.filter(revoked_at=None).update(revoked_at=timezone.now())
        message = ngettext("%d token is revoked.", "%d tokens are revoked.", count)
        self.message_user(request, message % count)


def _users_within_reach(request: HttpRequest) -> QuerySet[User]:
    """A token for somebody else would lend its maker that user's permissions."""
    user = request.user
    everyone = User.objects.all()
    return (
        everyone
        if isinstance(user, User) and user.is_superuser
        else everyone.filter(pk=user.pk or 0)
    )
