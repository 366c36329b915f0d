"""Retires the kept boards of seasons, and works them out again.

A write counts itself in `Season.changes`. Whoever works a season out reads that count with the
matches, rates them under no lock, and stores the board only if none from a later count is there.
"""

import time
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from datetime import datetime, timedelta
from functools import partial

import numpy as np
from django.db import transaction
from django.db.models import F, Max, Min, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from contests.core.progress import Progress, no_progress
from contests.models import Match, Player, Site
from contests.transactions import reading, writing
from ratings.engine.rules import Rules
from ratings.engine.state import STATE_FIELDS
from ratings.ledger.history import History, is_longer_than, read_history
from ratings.ledger.points import BEGINNING, Point, micros, moment
from ratings.ledger.snapshots import STATE
from ratings.models import CategoryRules, Season, SeasonTrophy
from ratings.seasons.periods import MONTHS_IN, Calendar, Period
from ratings.seasons.rating import RatedSeason, rate_season

# What a request may rate while somebody waits, in participants: under a tenth of a second.
MOST_AT_ONCE = 3000
MOST_SEASONS_AT_ONCE = 36
# Longer than a write can wait for its turn.
SOON = timedelta(minutes=10)
# The worker rests for this many times as long as it worked, so that a season of 100,000 matches
# that keeps changing takes only a share of one core.
REST = 3
# As for the ledger: another processor may round the last bits of a logarithm differently.
TOLERANCE = 1e-6


def calendar_of(length: str) -> Calendar:
    return Calendar(MONTHS_IN[length], Site.load().zone)


def retire_seasons_at(category_id: int, length: str, times: Iterable[int]) -> None:
    """Call it in the write, as the others here that retire."""
    calendar = calendar_of(length)
    _retire(category_id, calendar, {calendar.period_at(at) for at in times})


def retire_seasons_since(category_id: int, since: Point = BEGINNING) -> None:
    """From the beginning, this also lays the seasons out anew, or removes them."""
    lengths = CategoryRules.objects.values_list("season_length", flat=True)
    seasons = Season.objects.filter(category_id=category_id)
    if not (length := lengths.filter(pk=category_id).first()):
        seasons.only("pk").delete()
        return
    calendar, periods = calendar_of(length), set()
    for season in seasons.filter(stop__gt=since.at).only("key", "start", "stop"):
        if _fits(season, calendar):
            periods.add(season.period)
        else:
            season.delete()
    _retire(category_id, calendar, periods.union(_periods_played(category_id, calendar, since)))


def retire_seasons_of(player_ids: Iterable[int]) -> None:
    """A bar moves the podium and the recap of the seasons in which the player played."""
    played = Match.everything.filter(participants__player__in=player_ids).values_list("category")
    for category_id, first, last in played.annotate(Min("played_at"), Max("played_at")):
        seasons = Season.objects.filter(category_id=category_id)
        spanned = seasons.filter(stop__gt=micros(first), start__lte=micros(last))
        if spanned.update(changes=F("changes") + 1):
            transaction.on_commit(partial(_keep_if_short, category_id), robust=True)


def follow_time_zone() -> None:
    for pk, length in CategoryRules.objects.exclude(season_length="").values_list(
        "pk", "season_length"
    ):
        calendar, seasons = calendar_of(length), Season.objects.filter(category_id=pk)
        if not all(_fits(season, calendar) for season in seasons.only("key", "start", "stop")):
            retire_seasons_since(pk)


def _fits(season: Season, calendar: Calendar) -> bool:
    period = season.period
    edges = calendar.start(period).at, calendar.stop(period).at
    return period.months == calendar.months and (season.start, season.stop) == edges


def _periods_played(category_id: int, calendar: Calendar, since: Point) -> Iterator[Period]:
    """One look into the index for each, however many matches they hold."""
    matches = Match.everything.filter(category_id=category_id).order_by("played_at")
    times: QuerySet[Match, datetime] = matches.values_list("played_at", flat=True)
    while first := times.filter(played_at__gte=moment(since.at)).first():
        yield (period := calendar.period_at(micros(first)))
        since = calendar.stop(period)


def _retire(category_id: int, calendar: Calendar, periods: set[Period]) -> None:
    seasons = Season.objects.filter(category_id=category_id)
    for period in periods:
        start, stop = calendar.start(period).at, calendar.stop(period).at
        if not seasons.filter(key=period.key).update(changes=F("changes") + 1):
            seasons.create(category_id=category_id, key=period.key, start=start, stop=stop)
    # A result in the season under way waits for nothing: its page and the worker rate that one.
    if periods and min(periods) < calendar.current():
        transaction.on_commit(partial(_keep_if_short, category_id), robust=True)


def is_short(season: Season, limit: int = MOST_AT_ONCE) -> bool:
    return not is_longer_than(limit, season.category_id, Point(season.start), Point(season.stop))


def _keep_if_short(category_id: int) -> None:
    """So that whoever corrects a small season finds its new champion on the next page."""
    due = Season.objects.stale().finished().filter(category_id=category_id).order_by("-start")
    room = MOST_AT_ONCE
    for season in due.only("category", "start", "stop")[:MOST_SEASONS_AT_ONCE]:
        if room < 0 or not is_short(season, room):
            return
        room -= keep(season.pk)


def keep_seasons(progress: Progress = no_progress) -> None:
    """Return once every season holds the writes made so far. The latest go first."""
    due = list(Season.objects.stale().order_by("-start").values_list("pk", flat=True))
    for done, pk in enumerate(due):
        progress(_("Rating seasons"), done, len(due))
        keep(pk)


class SeasonSweep:
    """The worker's turn. A rest holds back only long seasons, so a club's never waits for it."""

    rested_at = 0.0

    def sweep_seasons(self) -> None:
        if (began := time.monotonic()) >= self.rested_at:
            keep_seasons()
            self.rested_at = (ended := time.monotonic()) + REST * (ended - began)
            return
        for season in Season.objects.stale().only("category", "start", "stop"):
            if is_short(season, MOST_AT_ONCE):
                keep(season.pk)


def keep(season_id: int) -> int:
    """Work a retired season out and store it. Gives the number of participants rated."""
    with reading():
        season = Season.objects.stale().filter(pk=season_id).defer("states").first()
        if season is None:
            return 0
        rules, history, barred = read_inputs(season)
    rated = rate_season(rules, history, barred)
    # A short season's page has rated it already, so until it ends no cached page needs retiring.
    unseen = history.participants <= MOST_AT_ONCE and moment(season.stop) > timezone.now() + SOON
    with transaction.atomic() if unseen else writing():
        Site.lock()
        row = Season.objects.filter(pk=season_id, rated_changes__lt=season.changes)
        if not rated.recap["matches"]:
            row.filter(changes=season.changes).delete()
        if row.update(
            rated_changes=season.changes,
            applied_rules=asdict(rules),
            states=rated.states.tobytes(),
            recap=rated.recap,
        ):
            SeasonTrophy.objects.filter(season_id=season_id).delete()
            SeasonTrophy.objects.bulk_create(
                SeasonTrophy(season_id=season_id, place=place, player_id=player, rating=rating)
                for place, player, rating in rated.podium
            )
    return history.participants


def read_inputs(season: Season) -> tuple[Rules, History, list[int]]:
    """The arguments of `rate_season`: all that a season's board and honours rest on."""
    rules = CategoryRules.objects.get(pk=season.category_id).as_season_rules()
    history = read_history(season.category_id, Point(season.start), Point(season.stop))
    return rules, history, list(Player.everything.filter(barred=True).values_list("pk", flat=True))


def season_differences(category_id: int) -> Iterator[str]:
    """Each way in which the kept seasons are not what the results say. It writes nothing.

    A retired season is no difference: pages know that it is out of date.
    """
    with reading():
        seasons = Season.objects.filter(category_id=category_id)
        unseen = set(seasons.values_list("key", flat=True))
        length = CategoryRules.objects.get(pk=category_id).season_length
        calendar = calendar_of(length) if length else None
        for period in _periods_played(category_id, calendar, BEGINNING) if calendar else ():
            assert calendar
            unseen.discard(period.key)
            edges = {"start": calendar.start(period).at, "stop": calendar.stop(period).at}
            kept = seasons.filter(key=period.key, **edges).first()
            if kept is None or not kept.is_stale:
                inputs = read_inputs(Season(category_id=category_id, **edges))
                if fault := _fault(kept, inputs[0], rate_season(*inputs)):
                    yield f"season {period.key}: {fault}"
        for key in sorted(unseen - set(seasons.stale().values_list("key", flat=True))):
            yield f"season {key}: a board with no result behind it"


def _fault(kept: Season | None, rules: Rules, fresh: RatedSeason) -> str:
    if kept is None:
        return "it has no board" if fresh.recap["matches"] else ""
    if kept.rules != rules:
        return "it was rated under other rules"
    have, want = np.frombuffer(kept.states, STATE), fresh.states
    if len(have) != len(want) or not all(
        np.allclose(have[name], want[name], rtol=0, atol=TOLERANCE)
        for name in ("player_id", *STATE_FIELDS)
    ):
        return "its board differs"
    if set(kept.trophies.values_list("place", "player_id")) != {line[:2] for line in fresh.podium}:
        return "its podium differs"
    return "its recap differs" if kept.recap != fresh.recap else ""
