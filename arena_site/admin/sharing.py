"""Links for the TV and embeds, and the other sites that may read the API."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from arena_site.admin.base import SuperuserAdmin, WritingAdmin
from arena_site.sharing.cross_origin import origin_of
from arena_site.sharing.links import KEY
from arena_site.sharing.models import AllowedOrigin, ViewLink
from arena_site.sharing.screens import site_url
from arena_site.sharing.snippets import snippets
from arena_site.sharing.targets import Target, usual_targets

SECRET = "arena.secret"
# What the Share page passes on, to be put in the new link's address.
OPTIONS = ("theme", "rows", "category", "season", "lang")


class LinkForm(forms.ModelForm[ViewLink]):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if "opens" in self.fields:
            asked = Target.from_code(self.data.get("opens") or self.initial.get("opens") or "")
            targets = [*usual_targets(), *([asked] if asked else [])]
            self.fields["opens"] = forms.ChoiceField(
                label=_("Opens"),
                choices=list({target.code: target.label for target in targets}.items()),
                help_text=_("For a player’s badge, press Share on their profile."),
            )


@admin.register(ViewLink)
class ViewLinkAdmin(WritingAdmin[ViewLink]):
    form = LinkForm
    list_display = ["name", "view", "works", "created_at"]
    actions = ["revoke"]

    def get_fields(self, request: HttpRequest, obj: ViewLink | None = None) -> list[Any]:
        return ["name", *(self.get_readonly_fields(request, obj) or ["opens"])]

    def get_readonly_fields(self, request: HttpRequest, obj: ViewLink | None = None) -> list[str]:
        return ["view", "address", "created_at", "revoked_at"] if obj else []

    def has_delete_permission(self, request: HttpRequest, obj: ViewLink | None = None) -> bool:
        # A revoked link's row keeps it shut when an earlier backup is restored.
        return False

    def save_model(self, request: HttpRequest, obj: ViewLink, form: Any, change: bool) -> None:
        if change:
            obj.save(update_fields=["name"])
        else:
            request.META[SECRET] = obj.issue()

    def response_add(
        self, request: HttpRequest, obj: ViewLink, post_url_continue: str | None = None
    ) -> HttpResponse:
        target = Target.from_code(obj.opens)
        assert target
        options: dict[str, Any] = {KEY: request.META[SECRET]}
        if request.GET.get("opens") == obj.opens:
            options |= {name: request.GET.get(name, "") for name in OPTIONS}
            rows = options.pop("rows")[:3]
            options |= {"rows": int(rows)} if rows.isdecimal() else {}
        # In this reply alone: a message would put the secret in a cookie or the session.
        context = {
            **self.admin_site.each_context(request),
            "title": gettext("Your new link"),
            "opts": self.opts,
            "target": target,
            "snippets": snippets(site_url(request), target, options),
        }
        headers = {"Content-Location": reverse("admin:sharing_viewlink_change", args=[obj.pk])}
        return TemplateResponse(request, "admin/sharing/link.html", context, headers=headers)

    @admin.display(description=_("opens"))
    def view(self, link: ViewLink) -> str:
        target = Target.from_code(link.opens)
        return target.label if target else gettext("Something that has gone")

    @admin.display(description=_("address"))
    def address(self, link: ViewLink) -> str:
        return gettext("Shown only once. If you have no copy, revoke this link and add another.")

    @admin.display(description=_("works"), boolean=True)
    def works(self, link: ViewLink) -> bool:
        return link.revoked_at is None and Target.from_code(link.opens) is not None

    @admin.action(description=_("Revoke the selected links"), permissions=["change"])
    def revoke(self, request: HttpRequest, links: QuerySet[ViewLink]) -> None:
        count = links.filter(revoked_at=None).update(revoked_at=timezone.now())
        message = ngettext("%d link is revoked.", "%d links are revoked.", count)
        self.message_user(request, message % count)


class OriginForm(forms.ModelForm[AllowedOrigin]):
    class Meta:
        help_texts = {
            "origin": _(
                "Such as https://club.example.org. Scripts on any of its pages may then read the "
                "API, but never write. This has no effect while the site is for members only."
            )
        }

    def clean_origin(self) -> str:
        return origin_of(self.cleaned_data["origin"])


@admin.register(AllowedOrigin)
class AllowedOriginAdmin(SuperuserAdmin[AllowedOrigin]):
    form = OriginForm
