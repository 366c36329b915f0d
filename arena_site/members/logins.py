"""Logging in and out on the public site."""

from django.contrib.auth.views import LoginView


class Login(LoginView):
    template_name = "members/login.html"
    next_page = "home"
