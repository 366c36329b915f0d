"""Checks a window of a category's matches, and brings the review queue up to date."""

from datetime import date, datetime, timedelta
from itertools import takewhile
from statistics import fmean
from typing import Any

from django.db import transaction
from django.db.models import Max
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from contests.models import Category, Match
from contests.progress import Progress, no_progress
from contests.results import midnight
from ratings.engine.fair_play import checks
from ratings.engine.fair_play.appearances import Window, observe
from ratings.engine.fair_play.checks import Finding
from ratings.fair_play.queue import update_queue
from ratings.ledger.points import MICROSECOND, end_of, micros, moment
from ratings.models.flags import Flag, Scan
from ratings.past import read_past

USUAL_WINDOW = timedelta(days=30)
STREAKS_KEPT = 25


def scan(
    category: Category,
    first_day: date | None = None,
    last_day: date | None = None,
    progress: Progress = no_progress,
) -> list[Flag]:
    """The window's flags that wait for review. It is the latest 30 days of play by default."""
    rated = Match.objects.filter(category=category, status=Match.Status.PLAYED)
    until: datetime | None = rated.aggregate(latest=Max("played_at"))["latest"]
    if until is None:
        Flag.objects.waiting().filter(category=category).delete()
        Scan.objects.filter(category=category).delete()
        return []
    if last_day:
        until = moment(end_of(last_day).at) - MICROSECOND
    since = until - USUAL_WINDOW
    if first_day:
        since = midnight(first_day, timezone.get_current_timezone())
        until = max(until, since)

    past, end = read_past(category.pk), micros(until)
    matches = past.matches(progress, _("Checking %s") % category)
    window = observe(
        takewhile(lambda match: match.at <= end, matches), past.openings, past.rules, micros(since)
    )
    found = [
        Flag(
            category=category,
            player_id=finding.player,
            kind=finding.kind,
            since=since,
            until=until,
            match_ids=[match.match for match in finding.matches],
            facts=_facts(finding, window),
        )
        for finding in checks.findings(window)
    ]
    streaks = _streaks(window, {flag.player_id for flag in found})
    summary = {
        "since": since,
        "until": until,
        "players": len(window.appearances),
        "streaky": len(streaks),
        "streaks": streaks[:STREAKS_KEPT],
    }
    with transaction.atomic():
        # This also locks the row, so that two checks of one category take turns.
        stored = Scan.objects.update_or_create(category=category, defaults=summary)[0]
        return update_queue(stored, found)


def scan_job(progress: Progress, category_ids: list[int], days: list[str | None]) -> dict[str, str]:
    first_day, last_day = (date.fromisoformat(day) if day else None for day in days)
    categories = Category.objects.filter(pk__in=category_ids)
    count = sum(len(scan(category, first_day, last_day, progress)) for category in categories)
    message = ngettext("%d flag waits for review.", "%d flags wait for review.", count) % count
    return {"message": message, "url": reverse("admin:ratings_flag_changelist")}


def _facts(finding: Finding, window: Window) -> dict[str, Any]:
    among = finding.among
    return {
        **checks.form(window.appearances[finding.player])._asdict(),
        "chance": finding.chance,
        "among": len(among),
        "points": checks.gain(among),
        "absorbed": sum(max(0.0, match.change.adjustment) for match in among),
        "rating": among[0].change.rating_before,
        "floor": among[0].change.floor,
        "opposition": fmean(match.change.opponent_rating for match in among),
        "duels": all(match.opponents for match in window.appearances[finding.player]),
        "others": finding.others,
        "exclusive": finding.exclusive,
    }


def _streaks(window: Window, flagged: set[int]) -> list[dict[str, int]]:
    forms = {player: checks.form(matches) for player, matches in window.appearances.items()}
    streaks = [
        {"player_id": player, **form._asdict()}
        for player, form in forms.items()
        if form.classic_signal and player not in flagged
    ]
    return sorted(streaks, key=lambda streak: -streak["longest_losses"])
