"""When a tournament's rounds were played."""

from datetime import date, datetime

from django.core.exceptions import ValidationError
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from contests.models import Contest, Match
from contests.models.contests import When
from contests.results import EARLIEST_YEAR, LATEST_AHEAD, midnight
from contests.running.rating_order import keep_in_order
from contests.running.tournaments import Tournament, read_tournament
from contests.transactions import writing


class UndatedRound(ValidationError):
    """A result cannot be stored until the organiser says when its round was played."""


def day_of(when: When) -> date:
    return timezone.localdate(when) if isinstance(when, datetime) else when


def given_date(contest: Contest, round_: int) -> date | None:
    given = contest.round_dates.get(str(round_))
    return date.fromisoformat(given) if given else None


def lacks_date(tournament: Tournament, round_: int) -> bool:
    """A date in the past says when a contest began. Its later rounds may have been on any day."""
    return round_ > 1 and not (
        _is_dated(tournament.contest, round_) or _fills_a_gap(tournament, round_)
    )


def _is_dated(contest: Contest, round_: int) -> bool:
    return bool(contest.started_at) or str(round_) in contest.round_dates


def _fills_a_gap(tournament: Tournament, round_: int) -> bool:
    return tournament.rules.pairs_by_round and round_ < tournament.last_round


def last_played(contest: Contest, round_: int) -> When:
    """When play had reached, by the end of this round."""
    so_far = Match.objects.filter(pairing__contest=contest, pairing__round__lte=round_)
    latest = so_far.order_by("played_at").last()
    assert contest.began
    return latest.played if latest else contest.began


def when_played(tournament: Tournament, round_: int) -> When | None:
    """The date for a result that is entered now in this round. None stands for this moment."""
    contest = tournament.contest
    if given := given_date(contest, round_):
        return given if given < timezone.localdate() else None
    if lacks_date(tournament, round_):
        raise UndatedRound(_("When was this round played?"))
    if _is_dated(contest, round_) and not _fills_a_gap(tournament, round_):
        return None
    return last_played(contest, round_)


def date_rounds_from(tournament: Tournament, first: int, day: date | None) -> None:
    """Date this round and the later ones that have no date. With None, as results are entered."""
    contest = tournament.contest
    rounds = map(str, range(first, tournament.planned_rounds + 1))
    contest.round_dates = dict.fromkeys(rounds, day and day.isoformat()) | contest.round_dates
    contest.save(update_fields=["round_dates"])


def date_round(contest: Contest, round_: int, day: date | None) -> None:
    """Its results move to that day. A day ahead is only a plan, and None takes the date away."""
    with writing():
        contest.refresh_from_db()
        if day is None:
            contest.round_dates.pop(str(round_), None)
        elif contest.date and day < contest.date:
            raise ValidationError(_("That is before the contest’s own date. Change it first."))
        else:
            _move(contest, Q(pairing__round=round_), day)
            contest.round_dates[str(round_)] = day.isoformat()
        contest.save(update_fields=["round_dates"])


def follow_new_date(contest: Contest, old: date, new: date) -> None:
    """Move what was played on the contest's first day. Later rounds keep their own dates."""
    for round_ in map(int, contest.round_dates):
        given = given_date(contest, round_)
        if given == old:
            contest.round_dates[str(round_)] = new.isoformat()
        elif given and given < new:
            raise ValidationError(_("Round %d is dated before that. Change it first.") % round_)
    _move(contest, Q(played_at__date=old), new)
    contest.save(update_fields=["round_dates"])


def _move(contest: Contest, chosen: Q, day: date) -> None:
    """Each match keeps its time of day, unless that would put it before one that feeds it."""
    matches = Match.objects.filter(chosen, pairing__contest=contest)
    moved = [match for match in matches if day_of(match.played) != day]
    for match in moved:
        match.played_at = datetime.combine(day, timezone.localtime(match.played_at).timetz())
    start = midnight(day, timezone.get_current_timezone())
    if moved and (day.year < EARLIEST_YEAR or start > timezone.now() + LATEST_AHEAD):
        raise ValidationError(_("Results cannot have been played on %s.") % day)
    Match.objects.bulk_update(moved, ["played_at"], batch_size=500)
    if contest.rules.has_bracket:
        keep_in_order(read_tournament(contest), [match.pk for match in moved])
