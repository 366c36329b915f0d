from django.urls import path
from django.views.generic import TemplateView

from ratings.pages import frame

blank = TemplateView.as_view(template_name="base.html")

urlpatterns = [
    path("", blank, name="home"),
    path("categories/<str:slug>/", blank, name="category"),
    path("players/<str:slug>/", blank, name="player"),
    path("matches/<int:match_id>/", blank, name="match"),
    path("compare/", blank, name="compare"),
    path("logo", frame.logo, name="logo"),
    path("changes/", frame.changes, name="changes"),
]
