"""Keeps what was typed when a post finds its login gone, or replaced in another tab.

It travels in the page, so the server stores nothing for somebody who is not logged in.
"""

from typing import Any

from django.contrib import admin
from django.contrib.admin.forms import AdminAuthenticationForm
from django.contrib.auth import login
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views import csrf

from arena_site.posts.repeats import FIRST_TOKEN, LEFT_ALONE, TOKEN, is_password


def keep_if_logged_out(request: HttpRequest, response: HttpResponse) -> HttpResponse:
    asks_for_login = response.get("Location", "").startswith(f"{reverse('admin:login')}?")
    return _keep(request) if asks_for_login and is_from_a_form(request) else response


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Logging in retires the token of every open page. Only our own pages get a second chance."""
    may_resume = _is_for_staff(request.path) or request.user.is_authenticated
    if is_from_this_site(request) and is_from_a_form(request) and may_resume:
        return _keep(request)
    return csrf.csrf_failure(request, reason)


def _is_for_staff(address: str) -> bool:
    return address.startswith(reverse("admin:index"))


def is_from_this_site(request: HttpRequest) -> bool:
    return request.headers.get("Origin") == f"{request.scheme}://{request.get_host()}"


def is_from_a_form(request: HttpRequest) -> bool:
    name = request.resolver_match.view_name if request.resolver_match else ""
    return TOKEN in request.POST and "HX-Request" not in request.headers and name not in LEFT_ALONE


def _keep(request: HttpRequest) -> HttpResponse:
    kept = request.POST.copy()
    # It may have been stored before the login went, and must then not count again.
    kept.setlistdefault(FIRST_TOKEN, kept.getlist(TOKEN))
    for name in request.POST:
        if name == TOKEN or is_password(name):
            del kept[name]
    needs_login = _is_for_staff(request.path) and not request.user.is_staff
    form = AdminAuthenticationForm(request) if needs_login else None
    return _page(request, request.get_full_path(), kept.urlencode(), form)


def _page(request: HttpRequest, address: str, kept: str, form: Any) -> HttpResponse:
    context = {
        **admin.site.each_context(request),
        "title": _("Your login has expired") if form else _("Not saved yet"),
        "form": form,
        "next": address,
        "kept": kept,
        "carried": [(name, value) for name, values in QueryDict(kept).lists() for value in values],
    }
    template = "admin/resume.html" if _is_for_staff(request.path) else "members/send_again.html"
    response = render(request, template, context)
    response["Cache-Control"] = "no-store"
    return response


class Resume(LoginView):
    """Logs in, then offers to send the kept form."""

    form_class = AdminAuthenticationForm
    http_method_names = ["post"]
    next_page = "admin:index"

    def form_valid(self, form: Any) -> HttpResponse:
        login(self.request, form.get_user())
        return self._answer(None)

    def form_invalid(self, form: Any) -> HttpResponse:
        return self._answer(form)

    def _answer(self, form: Any) -> HttpResponse:
        return _page(self.request, self.get_success_url(), self.request.POST.get("kept", ""), form)
