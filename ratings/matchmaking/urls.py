from django.urls import path

from ratings.matchmaking import views

urlpatterns = [
    path("categories/<str:slug>/club-night/", views.club_night, name="club-night"),
    path(
        "categories/<str:slug>/club-night/staff/", views.staff_club_night, name="staff-club-night"
    ),
]
