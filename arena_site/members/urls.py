from django.urls import path

from arena_site.members import home_screen, joining, logins, visibility

urlpatterns = [
    path("login/", logins.Login.as_view(), name="login"),
    path("logout/", logins.log_out, name="logout"),
    path("password/", logins.password, name="password"),
    path("join/", joining.join, name="join"),
    path("robots.txt", visibility.robots, name="robots"),
    path("manifest.webmanifest", home_screen.manifest, name="manifest"),
]
