"""A series as its matches now stand, and entering its games.

A game is a pairing without entrants, since it is open to the whole field. Places and kills are
read from its match, where kills are the sides' scores.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from contests.formats.ranks import ranks
from contests.formats.series import MOST_GAMES, MOST_KILLS, Finish, SeriesFormat, SeriesStanding
from contests.models import Contest, Match, Pairing, Participant
from contests.results import Result, SideResult, correct_match, record_match
from contests.running.dates import last_played
from contests.running.scoreboards import update_entrants
from contests.running.tournaments import Lineup, lineups
from contests.transactions import writing


@dataclass(frozen=True, slots=True)
class Game:
    number: int
    match: Match
    finishes: dict[int, Finish]  # by entrant, best first

    @property
    def is_void(self) -> bool:
        return self.match.status == Match.Status.VOID


@dataclass
class Series:
    contest: Contest
    entrants: dict[int, Lineup]
    games: dict[int, Game]  # by number, in order, void ones too

    @cached_property
    def rules(self) -> SeriesFormat:
        rules = self.contest.rules
        assert isinstance(rules, SeriesFormat)
        return rules

    @cached_property
    def played(self) -> dict[int, Game]:
        return {number: game for number, game in self.games.items() if not game.is_void}

    @property
    def next_number(self) -> int | None:
        """The one after the latest game or, when those run out, the first that was left open."""
        latest, most = max(self.played, default=0), self.rules.games or MOST_GAMES
        if len(self.played) >= most:
            return None
        return latest + 1 if latest < most else min(set(range(1, latest)) - set(self.played))

    def is_open(self, number: int) -> bool:
        """The next game, or an earlier one that was left out or voided."""
        following = self.next_number
        return following is not None and 1 <= number <= max([following, *self.games])

    @cached_property
    def standings(self) -> list[SeriesStanding]:
        barred = [pk for pk, lineup in self.entrants.items() if lineup.entrant.disqualified]
        games = {number: game.finishes for number, game in self.played.items()}
        return self.rules.standings(self.entrants, games, barred)


def read_series(contest: Contest) -> Series:
    entrant_of = dict(contest.members.values_list("player_id", "entrant_id"))
    found: dict[int, dict[int, Finish]] = defaultdict(dict)
    rows = Participant.objects.filter(match__pairing__contest=contest).order_by("place", "side")
    for match, player, place, score in rows.values_list("match", "player", "place", "score"):
        if player in entrant_of:
            found[match][entrant_of[player]] = Finish(place, None if score is None else int(score))
    games = {}
    matches = Match.objects.filter(pairing__contest=contest).select_related("pairing")
    for each in matches.order_by("pairing__round"):
        # Only the order of a match's places matters.
        places = ranks([finish.place for finish in found[each.pk].values()])
        finishes = {
            entrant: Finish(place, finish.kills)
            for (entrant, finish), place in zip(found[each.pk].items(), places, strict=True)
        }
        games[each.pairing.round] = Game(each.pairing.round, each, finishes)
    field = lineups(contest.entrants.order_by("pk"))
    return Series(contest, {lineup.pk: lineup for lineup in field}, games)


def record_game(
    contest: Contest, result: Result, number: int | None = None, *, stored: Match | None = None
) -> Match:
    """Store the series' next game or, given its number, enter or correct that one.

    Each side is one entrant, and its score is their kills. Entrants who are left out missed it.
    A match that has this result `stored` outside the contest becomes the game.
    """
    with writing():
        contest.refresh_from_db()
        series = read_series(contest)
        if number in series.games and not stored:
            old = series.games[number].match
            played, title = result.played or old.played, result.title or old.title
            return correct_match(old, replace(result, played=played, title=title))
        if not contest.is_live:
            raise ValidationError(_("%s is not under way, so it takes no more games.") % contest)
        if series.next_number is None:
            raise ValidationError(_("All the games of %s have been played.") % contest)
        number = series.next_number if number is None else number
        if not series.is_open(number):
            raise ValidationError(_("Game %d is not open.") % number)
        for entrant in entrants_in(contest, result.sides):
            lineup = series.entrants[entrant]
            if lineup.entrant.withdrawn or lineup.entrant.disqualified:
                raise ValidationError(_("%s has left the contest.") % lineup)
        when = result.played or (None if contest.started_at else last_played(contest, number))
        title = result.title or f"{contest.name}: Game {number}"
        game = replace(result, category=contest.category, played=when, title=title)
        if stored:  # undoing the import that brought it must not take the game away
            Match.objects.filter(pk=stored.pk).update(source=None, title=title)
        match = stored or record_match(game)
        Pairing.objects.update_or_create(
            contest=contest, round=number, table=1, defaults={"match": match}
        )
        return match


def entrants_in(contest: Contest, sides: Sequence[SideResult]) -> list[int]:
    """The entrant on each side. Every way of writing a game has it checked here."""
    members = list(contest.members.values_list("player_id", "entrant_id", "is_substitute"))
    entrant_of = {player: entrant for player, entrant, _benched in members}
    usual_size = Counter(entrant for _player, entrant, benched in members if not benched)
    counts_kills = isinstance(rules := contest.rules, SeriesFormat) and rules.kill_points
    entrants: list[int] = []
    for side in sides:
        names = {"name": side.name, "contest": contest}
        owners = {entrant_of.get(pk or 0) for pk in side.member_ids}
        if len(owners) != 1 or (entrant := owners.pop()) is None:
            raise ValidationError(_("%(name)s is not an entrant in %(contest)s.") % names)
        if entrant in entrants:
            raise ValidationError(_("%(name)s must be on one side with their team.") % names)
        if side.size > usual_size[entrant]:
            message = _("%(name)s are more than their team fields. Name only those who played.")
            raise ValidationError(message % names)
        kills = side.score or 0
        if counts_kills and not (0 <= kills <= MOST_KILLS and kills == int(kills)):
            message = _("In %(contest)s a score is a number of kills. Check that of %(name)s.")
            raise ValidationError(message % names)
        entrants.append(entrant)
    return entrants


def store_ranks(series: Series) -> None:
    """So that a player's page can list their series without reading each one's games."""
    update_entrants(["rank"], [(each.rank, each.entrant) for each in series.standings])
