"""Settings and addresses for the yardstick: an empty view, on the same server and middleware."""

from django.http import HttpResponse
from django.urls import path

from arena_site.settings import *  # noqa: F403

ROOT_URLCONF = __name__
# At this address, Arena's middleware neither reads the database nor chooses a language.
urlpatterns = [path("healthz", lambda request: HttpResponse())]
