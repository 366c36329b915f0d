from django.urls import path

from arena_site.members import logins

urlpatterns = [
    path("login/", logins.Login.as_view(), name="login"),
]
