from django.urls import path

from arena_site.club_night import views

urlpatterns = [
    path(prefix + sheet, view, name=name)
    for prefix, view, name in [
        ("", views.club_night, "club-night"),
        ("results/", views.enter_results, "club-night-results"),
        ("staff/", views.staff_club_night, "staff-club-night"),
    ]
    # Not in the query, which the answer to a repeated post leaves out.
    for sheet in ("", "sheet/<str:token>/")
]
