from django.contrib import admin
from django.urls import include, path

from arena_site.api import api
from arena_site.health import healthz

urlpatterns = [
    path("admin/", admin.site.urls),
    path("api/v1/", api.urls),
    path("healthz", healthz, name="healthz"),
    path("contests/", include("ratings.events.urls")),
    path("", include("ratings.matchmaking.urls")),
    path("", include("ratings.urls")),
]
handler400 = "ratings.pages.errors.bad_request"
