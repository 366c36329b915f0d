"""Logins and their API tokens."""

from typing import Any

from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.db.models import QuerySet
from django.forms import ModelForm
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from contests.models import Category, Token, User


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin[User]):
    list_display = ["username", "group_names", "player", "is_staff", "is_superuser", "is_active"]
    autocomplete_fields = ["player"]
    readonly_fields = ["last_login", "date_joined"]
    fieldsets = [
        (None, {"fields": ["username", "password", "player"]}),
        *(auth_admin.UserAdmin.fieldsets or [])[1:],
    ]
    # Django asks for these on a second page, and a scorekeeper without them cannot log in.
    add_fieldsets = (
        *auth_admin.UserAdmin.add_fieldsets,
        (_("Permissions"), {"fields": ["is_staff", "groups"]}),
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return super().get_queryset(request).select_related("player").prefetch_related("groups")

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        return {"is_staff": True, **super().get_changeform_initial_data(request)}

    @admin.display(description=_("groups"))
    def group_names(self, user: User) -> str:
        return ", ".join(group.name for group in user.groups.all())


@admin.register(Token)
class TokenAdmin(admin.ModelAdmin[Token]):
    list_display = ["name", "user", "works", "created_at", "minute_began_at"]
    list_select_related = ["user"]
    actions = ["revoke"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Token]:
        return super().get_queryset(request).filter(user__in=_users_within_reach(request))

    def get_fields(self, request: HttpRequest, obj: Token | None = None) -> list[Any]:
        return ["name", *(self.get_readonly_fields(request, obj) or ["user"])]

    def get_readonly_fields(self, request: HttpRequest, obj: Token | None = None) -> list[str]:
        return ["user", "created_at", "minute_began_at", "revoked_at"] if obj else []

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
        return TemplateResponse(request, "admin/contests/token/secret.html", context)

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
