from django.urls import path

from arena_site.sharing import views

urlpatterns = [
    path("tv/", views.tv, name="tv"),
    # Other sites may frame the routes whose names start with "embed-", and no others.
    path("embed/", views.embed_board, name="embed-overall"),
    path("embed/categories/<str:slug>/", views.embed_board, name="embed-board"),
    path("embed/categories/<str:slug>/season/", views.embed_season, name="embed-season"),
    path("embed/contests/<str:slug>/", views.embed_contest, name="embed-contest"),
    path("players/<str:slug>/badge.svg", views.badge, name="badge"),
    path("share/<str:kind>/", views.share, name="share"),
    path("share/<str:kind>/<str:slug>/", views.share, name="share"),
]
