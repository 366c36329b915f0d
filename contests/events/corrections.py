"""A tournament's match, changed from outside the organiser's screen."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from contests.events.lineups import lineups
from contests.events.recording import Remedy, ResultsDependOnIt, make_way, release
from contests.events.tables import Played, Table
from contests.events.tournaments import read_tournament, read_tournaments
from contests.models import Match
from contests.models.entrants import Pairing
from contests.models.events import Contest, Format
from contests.results import Result
from contests.transactions import writing


def admit_correction(match: Match, result: Result, remedy: Remedy | None = None) -> None:
    """Refuse what the match's table cannot take. Only a remedy makes this write anything."""
    pairing = Pairing.objects.filter(match=match).select_related("contest").first()
    if pairing is None or result.status == Match.Status.VOID:
        return
    played = [
        Played(player.pk, number, side.place, side.score)
        for number, side in enumerate(result.sides, start=1)
        for player in side.players
    ]
    first, second = lineups([pairing.first, pairing.second] if pairing.second else [])
    changed = Table.read(pairing, first, second, result.status, played)
    if changed.result is None:
        message = _(
            "In %(contest)s this match is between %(first)s and %(second)s. "
            "To change who played, use its organiser's screen."
        )
        raise ValidationError(
            message % {"contest": pairing.contest, "first": first, "second": second}
        )
    if pairing.contest.format == Format.KNOCKOUT:
        make_way(read_tournament(pairing.contest), changed, remedy)


@contextmanager
def minding_brackets(match_ids: Collection[int], remedy: Remedy | None) -> Iterator[None]:
    """A write to these matches. Later results that it unseats get the remedy, or it is refused."""
    with writing():
        knockouts = Contest.objects.filter(format=Format.KNOCKOUT)
        contests = list(knockouts.filter(pairings__match__in=match_ids).distinct())
        known = {table.match_id for each in read_tournaments(contests) for table in each.strays}
        yield
        lost = [
            (tournament, table)
            for tournament in read_tournaments(contests)
            for table in tournament.strays
            if table.match_id not in known
        ]
        if lost and remedy not in (Remedy.VOID, Remedy.KEEP):
            raise ResultsDependOnIt(lost, flipped=False)
        if lost:
            release([table for _tournament, table in lost], void=remedy is Remedy.VOID)
