"""Keeps contests in step with their matches, from wherever either is written."""

from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.dispatch import receiver
from django.utils.translation import gettext as _

from contests.events.corrections import admit_correction
from contests.events.lifecycle import delete_contest, refresh_later
from contests.events.scoreboards import Lines, match_lines, scoreboard_lines
from contests.importing.undoing import undoing
from contests.models import Import, Match, Site
from contests.models.entrants import Pairing
from contests.models.events import Contest, State, contests_touched
from contests.results import Result
from contests.signals import correction_proposed, matches_changed


@receiver(contests_touched)
def refresh_when_the_write_ends(contest_ids: set[int], **kwargs: Any) -> None:
    for pk in contest_ids:
        refresh_later(pk)


@receiver(matches_changed)
def follow_matches(match_ids: list[int], **kwargs: Any) -> None:
    pairings = Pairing.objects.filter(match__in=match_ids, contest__state=State.FINISHED)
    refresh_when_the_write_ends(set(pairings.values_list("contest_id", flat=True)))
    for contest in Contest.objects.filter(match__in=match_ids).select_related("match"):
        match = contest.match
        assert match
        _check_scoreboard(contest, match_lines(match.pk))
        day = match.played_at.astimezone(Site.load().zone).date()
        began: datetime | None = match.played_at if match.time_known else None
        if (contest.category_id, contest.date, contest.started_at) != (
            match.category_id,
            day,
            began,
        ):
            contest.category_id, contest.date, contest.started_at = match.category_id, day, began
            contest.save()


@receiver(undoing)
def undo_contest_import(source: Import, **kwargs: Any) -> None:
    for contest in source.contests.all():
        delete_contest(contest)


@receiver(correction_proposed)
def check_correction(match: Match, result: Result, **kwargs: Any) -> None:
    """Refuse, with the reason, a correction that its contest could not take."""
    if contest := Contest.objects.filter(match=match).first():
        lines = {(frozenset(p.pk for p in side.players), side.place) for side in result.sides}
        _check_scoreboard(contest, lines)
    admit_correction(match, result)


def _check_scoreboard(contest: Contest, lines: Lines) -> None:
    if lines != scoreboard_lines(contest):
        message = _(
            "The players and places in this match come from the standings of %s. "
            "Correct them on its organiser's screen."
        )
        raise ValidationError(message % contest)
