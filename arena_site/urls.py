from django.contrib import admin
from django.urls import include, path

from arena_site.admin import first_run
from arena_site.api.root import api
from arena_site.pages import (
    boards,
    compare,
    contests,
    honours,
    matches,
    overall,
    pictures,
    players,
    printed_pairings,
    rules,
    seasons,
    site,
)
from arena_site.posts.lapsed_logins import Resume
from arena_site.server.health import healthz

urlpatterns = [
    path("admin/resume/", Resume.as_view(), name="resume"),
    path("admin/", admin.site.admin_view(first_run.home)),
    path("admin/", admin.site.urls),
    path("api/v1/", api.urls),
    path("healthz", healthz, name="healthz"),
    path("", boards.board, name="home"),
    path("board.csv", boards.download, name="overall-csv"),
    path("rules/", overall.how_overall_works, name="how-overall-works"),
    path("categories/<str:slug>/", boards.board, name="category"),
    path("categories/<str:slug>/board.csv", boards.download, name="category-csv"),
    path("categories/<str:slug>/rules/", rules.how_ratings_work, name="how-ratings-work"),
    path("categories/<str:slug>/seasons/", seasons.current_season, name="current-season"),
    path("categories/<str:slug>/seasons/<str:key>/", seasons.season_board, name="season"),
    path(
        "categories/<str:slug>/seasons/<str:key>/board.csv",
        seasons.season_download,
        name="season-csv",
    ),
    path("categories/<str:slug>/hall-of-fame/", honours.hall_of_fame, name="hall-of-fame"),
    path("categories/<str:slug>/club-night/", include("arena_site.club_night.urls")),
    path("players/<str:slug>/", players.profile, name="player"),
    path("players/<str:slug>/trophies/", honours.player_trophies, name="player-trophies"),
    path("matches/<int:match_id>/", matches.match, name="match"),
    path("compare/", compare.compare, name="compare"),
    path("contests/", contests.contest_list, name="contests"),
    path("contests/<str:slug>/", contests.contest_page, name="contest"),
    path("contests/<str:slug>/standings.csv", contests.standings_download, name="contest-csv"),
    path(
        "contests/<str:slug>/rounds/<int:round_>/print/",
        printed_pairings.printed_pairings,
        name="printed-pairings",
    ),
    path("contests/players/<str:slug>/", contests.player_contests, name="player-contests"),
    path("pictures/<str:key>.webp", pictures.picture, name="picture"),
    path("logo", site.logo, name="logo"),
    path("changes/", site.changes, name="changes"),
    path("", include("arena_site.members.urls")),
    path("", include("arena_site.sharing.urls")),
]
handler400 = "arena_site.pages.site.bad_request"
handler404 = "arena_site.pages.site.not_found"
handler500 = "arena_site.pages.site.failure"
