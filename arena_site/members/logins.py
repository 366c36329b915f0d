"""Logging in and out on the public site, and a password for a player's other devices."""

from typing import Any

from django.contrib import auth, messages
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm, SetPasswordForm
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache

from arena_site.members.access import ask_to_log_in, keep_logged_in
from contests.models import User
from contests.names import name_key, slug_stem
from contests.players.logins import plain_logins


def log_in(request: HttpRequest, user: User) -> None:
    auth.login(request, user, "django.contrib.auth.backends.ModelBackend")
    if plain_logins().filter(pk=user.pk).exists():
        keep_logged_in(request)


def landing_page(user: Any) -> str:
    return reverse("me" if user.player_id else "home")


class LoginForm(AuthenticationForm):
    error_messages = {
        **AuthenticationForm.error_messages,
        "invalid_login": gettext_lazy("That name and password do not match."),
    }

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, label_suffix="", **options)
        self.fields["username"].label = _("Your name or username")

    def clean_username(self) -> str:
        """Guesses are counted by username, so a player's name is turned into theirs here."""
        typed: str = self.cleaned_data["username"]
        if User.objects.filter(username=typed).exists():
            return typed
        for meant in ({"username__iexact": typed}, {"player__name_key": name_key(typed)}):
            found = plain_logins().filter(is_active=True, **meant)[:2]
            if len(found) == 1:
                return str(found[0].username)
        # A stranger's spellings count together too, or a lockout would tell who is a member.
        return slug_stem(typed, typed)


class Login(LoginView):
    form_class = LoginForm
    template_name = "members/login.html"

    def form_valid(self, form: Any) -> HttpResponse:
        log_in(self.request, form.get_user())
        return redirect(self.get_redirect_url() or landing_page(form.get_user()))


@never_cache
def log_out(request: HttpRequest) -> HttpResponse:
    if not isinstance(request.user, User):
        return redirect("login")
    if request.method != "POST":
        return render(request, "members/logout.html")
    auth.logout(request)
    return redirect("login")


@never_cache
def password(request: HttpRequest) -> HttpResponse:
    user = request.user
    if not isinstance(user, User):
        return ask_to_log_in(request)
    form_class: Any = PasswordChangeForm if user.has_usable_password() else SetPasswordForm
    form = form_class(user, request.POST if request.method == "POST" else None, label_suffix="")
    if not form.is_valid():
        return render(request, "members/password.html", {"form": form})
    # Saving the whole row could bring back a login that was ended a moment ago.
    unchanged = User.objects.filter(pk=user.pk, password=user.password)
    if not unchanged.update(password=form.save(commit=False).password):
        return redirect("login")
    auth.update_session_auth_hash(request, user)
    if user.player_id:
        done = _("Your password is saved. On another device, log in as %s.")
        messages.success(request, done % user.username)
    return redirect(landing_page(user))
