from typing import Any

from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from contests.models import User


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
