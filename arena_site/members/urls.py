from django.urls import path

from arena_site.members import (
    details,
    entering,
    home_screen,
    joining,
    logins,
    my_page,
    reporting,
    visibility,
)

urlpatterns = [
    path("login/", logins.Login.as_view(), name="login"),
    path("logout/", logins.log_out, name="logout"),
    path("password/", logins.password, name="password"),
    path("join/", joining.join, name="join"),
    path("robots.txt", visibility.robots, name="robots"),
    path("manifest.webmanifest", home_screen.manifest, name="manifest"),
    path("me/", my_page.my_page, name="me"),
    path("me/details/", details.details, name="my-details"),
    path("me/marks/", my_page.marks, name="my-marks"),
    path("me/contests/<str:slug>/", entering.my_entry, name="my-entry"),
    path("me/row/", my_page.my_row, name="my-row"),
    path("report/", reporting.report, name="report"),
    path(
        "report/<str:slug>/<int:round_>/<int:number>/", reporting.report_table, name="report-table"
    ),
    path("reports/<int:report_id>/confirm/", my_page.confirm, name="confirm-report"),
    path("reports/<int:report_id>/dispute/", reporting.dispute, name="dispute-report"),
    path("reports/<int:report_id>/rematch/", my_page.rematch, name="rematch-report"),
    path("reports/<int:report_id>/withdraw/", my_page.withdraw, name="withdraw-report"),
    path("matches/<int:match_id>/correct/", reporting.correct_match, name="correct-match"),
]
