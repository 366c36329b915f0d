"""Which stored result is which game's, and what a tap stores.

A game's result is the first between its sides from the start of its round until they are next
paired, however it was entered. So phones agree without sharing anything but the results.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby
from typing import NamedTuple

from django.core.exceptions import PermissionDenied, ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

from arena_site.club_night.sheets import OPEN_FOR, SECOND, Sheet
from contests.models import Category, Match, Participant, Player, Report
from contests.models.reports import ReportQuerySet
from contests.reports.accounts import account_of
from contests.reports.filing import already_told, file_report, object_to
from contests.reports.settling import accept, confirm, entered_meanwhile, may_confirm, reject
from contests.results import Result, SideResult, record_match
from ratings.queries.matchmaking import Lineup

# Another phone may have begun the same evening this much sooner.
HEAD_START = timedelta(hours=1)
# A tap is the number of the side that won, or this.
DRAWN = 0

Team = frozenset[int | None]


class Entered(NamedTuple):
    source: Match | Report
    places: dict[Team, int]


@dataclass
class Game:
    category: Category
    round: int
    number: int
    lineup: Lineup
    sides: list[list[Player]]
    start: datetime
    end: datetime
    # The last game between the same sides on this sheet.
    previous: "Game | None" = None
    entered: Entered | None = None
    # True also if the match came after a report that still waits.
    has_match: bool = False
    # A result from before this round that is no other game's: perhaps this one's, from a phone
    # that paired the round sooner.
    stray: Entered | None = None

    @property
    def key(self) -> str:
        return f"game-{self.round}-{self.number}"

    @property
    def match(self) -> Match | None:
        source = self.entered.source if self.entered else None
        return source if isinstance(source, Match) else None

    @property
    def report(self) -> Report | None:
        source = self.entered.source if self.entered else None
        return source if isinstance(source, Report) else None

    @property
    def winner(self) -> int | None:
        if self.entered is None:
            return None
        one, other = (self.entered.places[frozenset(side)] for side in self.lineup)
        return DRAWN if one == other else 1 if one < other else 2

    def has(self, player: Player | None) -> bool:
        return any(player in side for side in self.sides)

    def result(self, winner: int) -> Result:
        now = timezone.now().replace(microsecond=0)
        sides = [
            SideResult(side, 1 if winner in (DRAWN, number) else 2)
            for number, side in enumerate(self.sides, 1)
        ]
        played = now if self.start <= now < self.end else self.start
        return Result(category=self.category, sides=sides, played=played)


def games_on(sheet: Sheet, reports: ReportQuerySet) -> list[Game]:
    """Each game with its match or waiting report, but for those of players who are gone."""
    if not sheet.rounds:
        return []
    players = Player.objects.in_bulk({pk for draw in sheet.draws for pk in draw.present})
    games: list[Game] = []
    meetings: dict[frozenset[Team], list[Game]] = defaultdict(list)
    end = sheet.rounds[-1].start + OPEN_FOR
    for round_number, start, draw in sheet.rounds:
        for number, lineup in enumerate(draw.games, 1):
            if all(pk in players for side in lineup for pk in side):
                sides = [[players[pk] for pk in side] for side in lineup]
                game = Game(sheet.category, round_number, number, lineup, sides, start, end)
                earlier = meetings[frozenset(map(frozenset, lineup))]
                if earlier:
                    game.previous, earlier[-1].end = earlier[-1], start
                earlier.append(game)
                games.append(game)
    period = sheet.rounds[0].start - HEAD_START, end
    found = _entered(sheet.category, players, period, reports)
    for entered in sorted(found, key=lambda each: each.source.played_at):
        at = entered.source.played_at
        for game in meetings[frozenset(entered.places)]:
            if at < game.start:
                game.stray = entered
                break
            if at < game.end:
                game.has_match |= isinstance(entered.source, Match)
                if game.entered is None:
                    game.entered = entered
                    break
    return games


def _entered(
    category: Category,
    player_ids: Iterable[int],
    period: tuple[datetime, datetime],
    reports: ReportQuerySet,
) -> Iterator[Entered]:
    """Matches and waiting reports. A contest's games are its own."""
    matches = Match.objects.filter(category=category, played_at__range=period, pairing=None)
    rows = Participant.objects.filter(match__in=matches.filter(participants__player__in=player_ids))
    rows = rows.select_related("match").order_by("match__played_at", "match_id", "side")
    for match, in_match in groupby(rows, lambda row: row.match):
        teams = [list(team) for _side, team in groupby(in_match, lambda row: row.side)]
        yield Entered(match, {frozenset(row.player_id for row in t): t[0].place for t in teams})
    reports = reports.filter(category=category, played_at__range=period, contest=None)
    waiting = reports.filter(state__in=[Report.State.PENDING, Report.State.DISPUTED])
    for report in waiting.whole().order_by("played_at"):
        sides = account_of(report).sides
        yield Entered(report, {frozenset(side.member_ids): side.place for side in sides})


def record_tap(game: Game, winner: int, *, seen: str) -> None:
    """For staff, whose word settles a report. `seen` is the id of the one on their page."""
    if _is_settled(game, winner):
        return
    earlier = game.previous
    while earlier and not earlier.report:
        earlier = earlier.previous
    if earlier:
        # Once confirmed, that report would be held as perhaps a second account of this match.
        raise ValidationError(_("First enter their game of round %d.") % earlier.round)
    if game.report and game.winner == winner:
        accept(game.report, same_as=entered_meanwhile(game.report) if game.has_match else None)
        return
    if game.report:
        if seen != str(game.report.pk):
            message = _("A player has reported another result. Tap again to overrule it.")
            raise ValidationError(message)
        reject(game.report)
    if not game.has_match:
        record_match(game.result(winner))


def report_tap(game: Game, winner: int, player: Player) -> None:
    if not game.has(player):
        raise PermissionDenied(_("You can report only matches that you were in."))
    if _is_settled(game, winner):
        return
    result, report, after = game.result(winner), game.report, game.start - SECOND
    if report is None:
        if already_told(player, result, after=after):
            raise ValidationError(_("Your later game has a result, so an admin enters this one."))
        file_report(player, result, after=after)
    elif game.winner == winner:
        if may_confirm(report, player):
            confirm(report, player)
    elif report.reporter == player:
        raise ValidationError(_("You have reported another result. Withdraw that one first."))
    else:
        object_to(report, player, result)


def _is_settled(game: Game, winner: int) -> bool:
    if game.match and game.winner != winner:
        raise ValidationError(_("This game already has another result, so nothing was changed."))
    return game.match is not None
