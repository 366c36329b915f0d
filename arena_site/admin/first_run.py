"""The page that a new site's admin meets first."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from arena_site.admin.base import admin_page
from contests.models import Category, Site
from contests.models.site import Visibility, time_zones
from contests.names import slug_stem
from contests.transactions import writing
from ratings.categories import create_category
from ratings.models.rules import BOUNDS


class FirstRunForm(forms.Form):
    name = forms.CharField(label=_("The site's name"), max_length=60)
    time_zone = forms.ChoiceField(
        label=_("Time zone"),
        choices=lambda: [("", _("Choose…")), *time_zones()],
        help_text=_("Times are entered and shown in this zone."),
    )
    visibility = forms.ChoiceField(
        label=_("Who may see the site"),
        choices=Visibility,
        initial=Visibility.MEMBERS,
        widget=forms.RadioSelect,
    )
    category = forms.CharField(
        label=_("First category"),
        max_length=100,
        required=False,
        help_text=_("A game with its own leaderboard, such as Table tennis. It can wait."),
    )
    provisional_matches = forms.IntegerField(
        label=_("Matches to be ranked"),
        initial=5,
        required=False,
        min_value=int(BOUNDS["provisional_matches"][0]),
        max_value=int(BOUNDS["provisional_matches"][1]),
        help_text=_("5 fills a small club's board quickly. 30 gives settled ratings."),
    )

    def __init__(self, data: Any, *, with_category: bool) -> None:
        super().__init__(data, label_suffix="")
        if not with_category:
            del self.fields["category"], self.fields["provisional_matches"]

    def save(self, site: Site) -> None:
        chosen = self.cleaned_data
        site.name, site.time_zone = chosen["name"], chosen["time_zone"]
        site.visibility, site.is_set_up = chosen["visibility"], True
        with writing():
            site.save()
            if name := chosen.get("category"):
                slug = slug_stem(name, "category")
                create_category(name=name, slug=slug, provisional=chosen["provisional_matches"])


def first_run(model_admin: admin.ModelAdmin[Site], request: HttpRequest) -> HttpResponse:
    if not model_admin.has_change_permission(request):
        raise PermissionDenied
    site = Site.load()
    if site.is_set_up:
        done = gettext("The site has been set up already. Its settings are here.")
        model_admin.message_user(request, done, messages.WARNING)
        return redirect("admin:contests_site_change", site.pk)
    may_add = request.user.has_perm("contests.add_category")
    form = FirstRunForm(
        request.POST if request.method == "POST" else None,
        with_category=may_add and not Category.objects.exists(),
    )
    if form.is_valid():
        form.save(site)
        model_admin.message_user(request, gettext("%s is set up.") % site, messages.SUCCESS)
        return redirect("admin:index")
    title = gettext("Set up your site")
    return admin_page(model_admin, request, "site/first_run.html", title=title, form=form)


def home(request: HttpRequest) -> HttpResponse:
    """A site that commands have already filled gets its usual home page, which has a link."""
    may_set_up = request.user.has_perm("contests.change_site")
    if may_set_up and not Site.load().is_set_up and not Category.objects.exists():
        return redirect("admin:first_run")
    return admin.site.index(request)
