"""When a tournament's rounds were played."""

from datetime import date, datetime

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from contests.models import Contest, Match
from contests.models.contests import When
from contests.results import EARLIEST_YEAR, LATEST_AHEAD, midnight
from contests.running.tournaments import Tournament
from contests.transactions import writing


def day_of(when: When) -> date:
    return timezone.localdate(when) if isinstance(when, datetime) else when


def given_date(contest: Contest, round_: int) -> date | None:
    given = contest.round_dates.get(str(round_))
    return date.fromisoformat(given) if given else None


def when_played(tournament: Tournament, round_: int) -> When | None:
    """The date for a result that is entered now in this round. None stands for this moment."""
    contest = tournament.contest
    if given := given_date(contest, round_):
        return given if given < timezone.localdate() else None
    fills_a_gap = tournament.rules.pairs_by_round and round_ < tournament.last_round
    if contest.started_at and not fills_a_gap:
        return None
    so_far = Match.objects.filter(pairing__contest=contest, pairing__round__lte=round_)
    latest = so_far.order_by("played_at").last()
    if latest and latest.time_known and contest.round_dates and not fills_a_gap:
        return None  # the typing up has caught up with play
    return latest.played if latest else contest.began


def date_round(contest: Contest, round_: int, day: date | None) -> None:
    """Its results move to that day. A day ahead is only a plan, and None takes the date away."""
    with writing():
        contest.refresh_from_db()
        contest.round_dates.pop(str(round_), None)
        if day:
            if contest.date and day < contest.date:
                raise ValidationError(_("That is before the contest’s own date. Change it first."))
            contest.round_dates[str(round_)] = day.isoformat()
            move_matches(Match.objects.filter(pairing__contest=contest, pairing__round=round_), day)
        contest.save(update_fields=["round_dates"])


def move_matches(matches: QuerySet[Match], day: date) -> None:
    """Each keeps its time of day."""
    moved = [match for match in matches if day_of(match.played) != day]
    for match in moved:
        match.played_at = datetime.combine(day, timezone.localtime(match.played_at).timetz())
    start = midnight(day, timezone.get_current_timezone())
    if moved and (day.year < EARLIEST_YEAR or start > timezone.now() + LATEST_AHEAD):
        raise ValidationError(_("Results cannot have been played on %s.") % day)
    Match.objects.bulk_update(moved, ["played_at"], batch_size=500)
