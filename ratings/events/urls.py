from django.urls import path

from ratings.events import views

urlpatterns = [
    path("", views.contest_list, name="contests"),
    path("<str:slug>/", views.contest_page, name="contest"),
    path("<str:slug>/standings.csv", views.standings_download, name="contest-csv"),
    path("players/<str:slug>/", views.player_contests, name="player-contests"),
]
