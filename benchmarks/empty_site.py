"""Settings and addresses for the yardstick: an empty view, on the same server and middleware."""

from django.http import HttpResponse
from django.urls import path

from arena_site import settings
from arena_site.settings import *  # noqa: F403

ROOT_URLCONF = __name__
# Arena's own middleware reads the database, which an empty view would not.
MIDDLEWARE = [name for name in settings.MIDDLEWARE if not name.startswith("contests.")]
urlpatterns = [path("healthz", lambda request: HttpResponse())]
