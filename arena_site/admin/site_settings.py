"""The site's name, logo and time zone, and who may see it."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from arena_site.admin.backups import backups_view
from arena_site.admin.base import WritingAdmin
from arena_site.admin.first_run import first_run
from contests.models import Site

LARGEST_LOGO = 1_000_000
# Known by their first bytes, whatever the upload claims. Not SVG, which can carry script.
PICTURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF.{4}WEBP",
}


class SiteForm(forms.ModelForm[Site]):
    new_logo = forms.FileField(
        label=_("New logo"),
        required=False,
        help_text=_("A PNG, JPEG, GIF or WebP of up to 1 MB. A square one suits best."),
        widget=forms.FileInput({"accept": ",".join(PICTURES)}),
    )
    remove_logo = forms.BooleanField(label=_("Remove the logo"), required=False)

    class Meta:
        model = Site
        fields = ["name", "time_zone", "visibility"]

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if "visibility" in self.fields:
            self.fields["visibility"].required = False

    def clean_visibility(self) -> str:
        """A post that leaves it out, as one from before an upgrade does, changes nothing."""
        return str(self.cleaned_data["visibility"] or self.instance.visibility)

    def clean_new_logo(self) -> tuple[str, bytes] | None:
        upload: UploadedFile | None = self.cleaned_data["new_logo"]
        if upload is None:
            return None
        content = upload.read(LARGEST_LOGO + 1)
        if len(content) > LARGEST_LOGO:
            raise forms.ValidationError(_("This file is over 1 MB. Save the logo smaller."))
        for content_type, start in PICTURES.items():
            if re.match(start, content, re.DOTALL):
                return content_type, content
        raise forms.ValidationError(_("This is not a PNG, JPEG, GIF or WebP. Save it as a PNG."))

    def save(self, commit: bool = True) -> Site:
        if self.cleaned_data["new_logo"] or self.cleaned_data["remove_logo"]:
            self.instance.logo_type, self.instance.logo = self.cleaned_data["new_logo"] or ("", b"")
        self.instance.is_set_up = True
        return super().save(commit)


@admin.register(Site)
class SiteAdmin(WritingAdmin[Site]):
    form = SiteForm
    fields = ["name", "time_zone", "visibility", "current_logo", "new_logo", "remove_logo"]
    readonly_fields = ["current_logo"]
    radio_fields = {"visibility": admin.VERTICAL}

    def get_urls(self) -> list[URLPattern]:
        def view(page: Callable[..., Any]) -> Any:
            return self.admin_site.admin_view(partial(page, self))

        return [
            path("first-run/", view(first_run), name="first_run"),
            path("backups/", view(backups_view), name="backups"),
            *super().get_urls(),
        ]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Site | None = None) -> bool:
        return False

    def get_fields(self, request: HttpRequest, obj: Site | None = None) -> list[Any]:
        return self.fields if self.has_change_permission(request) else self.fields[:4]

    def changelist_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if not self.has_view_or_change_permission(request):
            raise PermissionDenied
        return redirect("admin:contests_site_change", Site.load().pk)

    @admin.display(description=_("logo"))
    def current_logo(self, site: Site) -> str:
        if not site.logo_type:
            return self.get_empty_value_display()
        return format_html('<img src="{}" alt="{}" height="48">', reverse("logo"), site.name)
