"""Shorthand for players' reports."""

from datetime import timedelta

from django.db.models import F

from contests.models import Category, Report, User
from contests.reports.filing import file_report
from contests.reports.settling import time_out_reports
from tests import league


def with_logins(*names):
    players = [league.player(name) for name in names]
    for player in players:
        User.objects.create_user(f"login{player.pk}", password="any", player=player)
    return players


def set_policy(category, policy):
    Category.objects.filter(pk=category.pk).update(report_policy=policy)


def report(by, category, *sides, after=None, seat=None, **details):
    result = league.result(category, *sides, **details)
    return file_report(league.player(by), result, after=after, seat=seat)


def state(report):
    return Report.objects.get(pk=report.pk).state


def sweep_after(hours):
    """Run the sweep as if every time-out had begun that much earlier."""
    Report.objects.update(due_at=F("due_at") - timedelta(hours=hours))
    time_out_reports()
