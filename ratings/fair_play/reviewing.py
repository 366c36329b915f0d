"""What an admin can do about a flag."""

from collections.abc import Collection
from dataclasses import replace

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

from contests.models import Match, Player, User
from contests.results import correct_match, result_of
from contests.transactions import writing
from ratings.models.flags import Flag


def dismiss(flag: Flag, user: User) -> None:
    _close(flag, Flag.Status.DISMISSED, user)


def void_matches(flag: Flag, match_ids: Collection[int], user: User) -> int:
    """Void those of the flag's matches, all or none. Returns how many were still rated."""
    with writing():
        chosen = set(match_ids).intersection(flag.match_ids)
        matches = list(Match.objects.filter(pk__in=chosen, status=Match.Status.PLAYED))
        if not matches:
            raise ValidationError(_("Tick at least one rated match to void."))
        for match in matches:
            correct_match(match, replace(result_of(match), status=Match.Status.VOID))
        _close(flag, Flag.Status.VOIDED, user)
    return len(matches)


def bar_player(flag: Flag, user: User) -> None:
    with writing():
        Player.objects.filter(pk=flag.player.merged_into_id or flag.player_id).update(barred=True)
        _close(flag, Flag.Status.BARRED, user)


def _close(flag: Flag, status: Flag.Status, user: User) -> None:
    Flag.objects.filter(pk=flag.pk).update(
        status=status, reviewed_by=user, reviewed_at=timezone.now()
    )
