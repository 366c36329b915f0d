"""The page that lists the automatic backups, and hands one to a superuser."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.contrib.auth import authenticate
from django.core.exceptions import PermissionDenied
from django.http import FileResponse, HttpRequest
from django.http.response import HttpResponseBase
from django.template.defaultfilters import date, filesizeformat
from django.utils.timezone import localtime
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from arena_site.admin.base import admin_page
from arena_site.backups.daily import backup_status
from arena_site.backups.folder import Saved
from contests.models import Site


def label(backup: Saved) -> str:
    words = (
        gettext("%(time)s, before an upgrade (%(size)s)")
        if backup.before_upgrade
        else gettext("%(time)s (%(size)s)")
    )
    time = date(localtime(backup.made_at), "DATETIME_FORMAT")
    return words % {"time": time, "size": filesizeformat(backup.size)}


class DownloadForm(forms.Form):
    backup = forms.ChoiceField(
        label=_("Backup"),
        error_messages={"invalid_choice": _("That backup has expired. Choose another.")},
    )
    password = forms.CharField(
        label=_("Your password"),
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )

    def __init__(self, request: HttpRequest, backups: list[Saved]) -> None:
        super().__init__(request.POST if request.method == "POST" else None, label_suffix="")
        self.request = request
        choice: Any = self.fields["backup"]
        choice.choices = [(backup.path.name, label(backup)) for backup in backups]

    def clean_password(self) -> None:
        """As a login does, so that wrong guesses count toward the same lockout."""
        user, password = self.request.user, self.cleaned_data["password"]
        if authenticate(self.request, username=user.get_username(), password=password) != user:
            raise forms.ValidationError(_("That is not your password."))


def backups_view(model_admin: admin.ModelAdmin[Site], request: HttpRequest) -> HttpResponseBase:
    if not getattr(request.user, "is_superuser", False):
        raise PermissionDenied
    status = backup_status()
    form = DownloadForm(request, status.backups)
    if form.is_valid():
        try:
            file = (settings.ARENA_BACKUP_DIR / form.cleaned_data["backup"]).open("rb")
        except OSError as error:
            form.add_error("backup", gettext("That backup cannot be read: %s") % error.strerror)
        else:
            return FileResponse(file, as_attachment=True)
    return admin_page(
        model_admin,
        request,
        "site/backups.html",
        title=gettext("Backups"),
        form=form,
        status=status,
        folder=settings.ARENA_BACKUP_DIR,
        is_daily=settings.ARENA_DAILY_BACKUPS,
    )
