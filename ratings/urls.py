from django.urls import path

from ratings.pages import boards, frame
from ratings.pages.compare import compare
from ratings.pages.how_ratings_work import how_ratings_work
from ratings.pages.match import match
from ratings.pages.profile import profile

urlpatterns = [
    path("", boards.board, name="home"),
    path("board.csv", boards.download, name="overall-csv"),
    path("categories/<str:slug>/", boards.board, name="category"),
    path("categories/<str:slug>/board.csv", boards.download, name="category-csv"),
    path("categories/<str:slug>/rules/", how_ratings_work, name="how-ratings-work"),
    path("players/<str:slug>/", profile, name="player"),
    path("matches/<int:match_id>/", match, name="match"),
    path("compare/", compare, name="compare"),
    path("logo", frame.logo, name="logo"),
    path("changes/", frame.changes, name="changes"),
]
