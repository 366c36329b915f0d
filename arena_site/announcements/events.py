"""What each event is about, as it stands now and as a visitor may know it.

A webhook carries this data, and a chat's words are made from it alone.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

from django.conf import settings
from django.db.models import Q

from arena_site.announcements.models import Delivery, Event
from contests.audit.recording import Version, player_ids
from contests.models import Category, Contest, Import, Match, Member, Revision, Site
from contests.models.audit import Action
from contests.running.tournaments import Lineup, Table, Tournament, read_tournament
from contests.set_scores import stored_sets, turned, write_sets
from contests.transactions import id_batches
from ratings.engine.tiers import shown
from ratings.ledger.points import micros
from ratings.models import ContestTrophy, Season, SeasonTrophy, StaleMark
from ratings.queries.disclosure import PublicStanding, public_standing
from ratings.queries.honours import Period, Podium, contest_podium, season_address, season_podiums
from ratings.queries.leaderboard import Leaderboard
from ratings.queries.lookups import Ledger, is_updating, names_of, read_ledgers
from ratings.queries.matches import MOST_NAMED, MatchDetail, shown_places

Data = dict[str, Any]

MOST_DETAILED = 100
MOST_TIED = 10
# The rest of a match, such as its title, is no part of the result.
COMPARED = ("status", "sides", "sets", "category", "played", "first_side", "neutral")


class NotRatedYet(Exception):
    pass


def _leaders(ledger: Ledger) -> list[PublicStanding]:
    board = Leaderboard([ledger], ledger)
    first = [standing for standing in board.ranked[:MOST_TIED] if standing.rank == 1]
    return [public_standing(standing, ledger.tiers, None) for standing in first]


def leader_ids(ledger: Ledger) -> list[int]:
    return sorted(standing.player_id for standing in _leaders(ledger))


def champion_ids(contest: Contest) -> list[int]:
    winners = ContestTrophy.objects.filter(contest=contest, place=1).values("entrant")
    return sorted(Member.objects.filter(entrant__in=winners).values_list("player_id", flat=True))


def champions_by_season(category_id: int) -> dict[str, list[int]] | None:
    """Of those that have finished. None while one of them waits to be worked out."""
    seasons = Season.objects.finished().filter(category_id=category_id)
    if seasons.stale().exists():
        return None
    winners = SeasonTrophy.objects.filter(season__in=seasons, place=1).order_by("player_id")
    found: dict[str, list[int]] = {}
    for key, player in winners.values_list("season__key", "player_id"):
        found.setdefault(key, []).append(player)
    return found


def ready_tables(tournament: Tournament) -> list[Table]:
    """A bracket's tables as they fill; any others a round at a time."""
    rounds = {tournament.current_round, *tournament.bracket_rounds}
    live = tournament.contest.is_live
    return [table for table in tournament.unplayed if live and table.round in rounds]


def table_key(table: Table) -> str:
    return " ".join(map(str, (*table.position, table.first.pk, table.second.pk)))


class EventReader:
    """Use it inside one `reading()`. Each event's method gives None if it is no longer news."""

    def __init__(self, delivery: Delivery) -> None:
        self.delivery = delivery
        self.site_url = (settings.ARENA_PUBLIC_URL or delivery.receiver.site_url).rstrip("/")
        # Later lines of the audit trail that what was read already reflects.
        self.covers: list[int] = []
        self._ledgers: dict[int, Ledger] = {}
        self._boards: dict[int, Leaderboard] = {}

    def read(self) -> Data | None:
        readers: dict[str, Callable[..., Data | None]] = {
            Event.RESULTS: self.results,
            Event.CORRECTIONS: self.corrections,
            Event.LEADER: self.leader,
            Event.PAIRINGS: self.pairings,
            Event.CONTEST_WON: self.contest_won,
            Event.SEASON_WON: self.season_won,
            Event.IMPORTED: self.imported,
            Event.IMPORT_UNDONE: self.import_undone,
            Event.TEST: self.test,
        }
        return readers[self.delivery.event](**self.delivery.subject)

    def test(self) -> Data:
        return {"site": Site.load().name, "url": f"{self.site_url}/"}

    def results(self, revisions: list[int]) -> Data | None:
        matches: list[Match] = []
        for batch in id_batches(revisions):
            ids = Revision.objects.filter(pk__in=batch).values("match_id")
            later = Revision.objects.filter(match_id__in=ids).exclude(action=Action.ENTERED)
            self.covers += later.values_list("pk", flat=True)
            matches += Match.objects.filter(pk__in=ids).exclude(status=Match.Status.VOID)
        if not matches:
            return None
        matches.sort(key=lambda match: match.pk)
        return {
            "match_ids": [match.pk for match in matches],
            "results": [self._result(match) for match in matches[:MOST_DETAILED]],
        }

    def corrections(self, revisions: list[int]) -> Data | None:
        lines = [
            line
            for batch in id_batches(set(revisions) - self._covered)
            for line in Revision.objects.filter(pk__in=batch).order_by("pk")
            if _changed(line)
        ]
        if not lines:
            return None
        return {
            "match_ids": [line.match_id for line in lines],
            "corrections": [self._correction(line) for line in lines[:MOST_DETAILED]],
        }

    def leader(self, category: int, players: list[int]) -> Data | None:
        ledger = self._rated(category)
        if ledger is None or leader_ids(ledger) != players:
            return None
        return self._lead(ledger)

    def pairings(self, contest: int, tables: list[str]) -> Data | None:
        found = Contest.objects.public().filter(pk=contest).first()
        if found is None or not found.is_tournament:
            return None
        tournament, wanted = read_tournament(found), set(tables)
        listed = [table for table in tournament.tables.values() if table_key(table) in wanted]
        if not listed:
            return None
        rounds = {table.round for table in listed}
        return {
            "contest": self._link(found),
            "tables": [
                {
                    "round": table.round,
                    "round_name": tournament.stage(table.position)
                    if table.position in tournament.stages
                    else tournament.round_name(table.round),
                    "table": table.number,
                    "first": _entrant(table.first),
                    "second": _entrant(table.second),
                }
                for table in sorted(listed, key=lambda table: table.position)
            ],
            "byes": [
                _entrant(tournament.entrants[bye.first_id])
                for round_, bye in tournament.pairing_byes.items()
                if round_ in rounds and bye.first_id
            ],
        }

    def contest_won(self, contest: int, players: list[int], replaces: bool) -> Data | None:
        found = Contest.objects.filter(pk=contest).first()
        if found is None or not self._rated(found.category_id) or champion_ids(found) != players:
            return None
        podium = _podium(contest_podium(found))
        return {"contest": self._link(found), "podium": podium, "replaces": replaces}

    def season_won(
        self, category: int, season: str, players: list[int], replaces: bool
    ) -> Data | None:
        if (champions := champions_by_season(category)) is None:
            raise NotRatedYet
        period = Period.named(season)
        podium = period and season_podiums(category, season__key=season).get(period)
        if not (period and podium) or champions.get(season) != players:
            return None
        found = Category.objects.get(pk=category)
        url = self.site_url + season_address(found, period)
        return {
            "category": self._link(found),
            "season": {"slug": season, "name": period.name, "url": url},
            "podium": _podium(podium),
            "replaces": replaces,
        }

    def imported(
        self, corrected: int, revision: int = 0, contest: int = 0, added: int = 0
    ) -> Data | None:
        """A file that updates a `contest` leaves no import to be undone, and so has no id."""
        if found := Contest.objects.filter(pk=contest).first():
            counts = {"import": None, "matches": added, "corrected": corrected}
            return counts | self._outcome(found, [found.category_id])
        source = self._import(revision, corrected)
        if source and source.state != Import.State.DONE:
            undoing = Revision.objects.filter(pk__gt=revision, action=Action.IMPORT_UNDONE)
            self.covers += undoing.filter(subject_id=source.pk).values_list("pk", flat=True)
            return None
        return self._import_data(source, corrected) if source else None

    def import_undone(self, revision: int, corrected: int) -> Data | None:
        source = None if revision in self._covered else self._import(revision, corrected)
        return self._import_data(source, corrected) if source else None

    def _import(self, revision: int, corrected: int) -> Import | None:
        """Not one of players alone."""
        ids = Revision.objects.filter(pk=revision).values("subject_id")
        source = Import.objects.filter(pk__in=ids).first()
        return source if source and (source.matches_added or corrected) else None

    def _import_data(self, source: Import, corrected: int) -> Data:
        held = Match.objects.filter(source=source).values_list("category_id", flat=True)
        categories = [source.category_id] if source.category_id else sorted(held.distinct())
        counts = {"import": source.pk, "matches": source.matches_added, "corrected": corrected}
        return counts | self._outcome(source.contests.first(), categories)

    def _outcome(self, contest: Contest | None, categories: list[int]) -> Data:
        return {
            "contest": contest and self._link(contest),
            "podium": _podium(contest_podium(contest)) if contest else [],
            "categories": [self._lead(each) for each in map(self._rated, categories) if each],
        }

    @cached_property
    def _covered(self) -> set[int]:
        covering = self.delivery.receiver.deliveries.filter(covers__isnull=False)
        return {pk for covers in covering.values_list("covers", flat=True) for pk in covers or ()}

    def _ledger(self, category_id: int) -> Ledger | None:
        if category_id not in self._ledgers:
            self._ledgers |= {each.pk: each for each in read_ledgers(pk=category_id)}
        return self._ledgers.get(category_id)

    def _rated(self, category_id: int) -> Ledger | None:
        ledger = self._ledger(category_id)
        # Not for later writes: in a steady stream of results, one is nearly always being rated.
        marks = StaleMark.objects.filter(ledger_id=category_id, created_at__lte=self.delivery.at)
        if ledger and is_updating([ledger]) and marks.exists():
            raise NotRatedYet
        return ledger

    def _link(self, named: Category | Contest) -> Data:
        url = self.site_url + named.get_absolute_url()
        return {"slug": named.slug, "name": named.name, "url": url}

    def _lead(self, ledger: Ledger) -> Data:
        return {"category": self._link(ledger.category), "leaders": _with_ratings(_leaders(ledger))}

    def _result(self, match: Match) -> Data:
        # Only a mark up to this match matters, or a steady stream of results would never be told.
        at = micros(match.played_at)
        marks = StaleMark.objects.filter(ledger_id=match.category_id)
        if marks.filter(Q(at__lt=at) | Q(at=at, match_id__lte=match.pk)).exists():
            raise NotRatedYet
        ledger = self._ledger(match.category_id)
        assert ledger
        detail, sides = MatchDetail(match, ledger), dict[int, Data]()
        for line in detail.lines(slice(MOST_NAMED)):
            side = sides.setdefault(line.side, _side(line.place, line.score, line.team))
            if line.is_guest:
                side["guests"] += 1
                continue
            moved = {
                "rating": line.change and _whole(line.change.after),
                "change": line.change and line.change.shown_change,
            }
            side["players"].append(line.player._asdict() | moved)
        return {
            "id": match.pk,
            "url": self.site_url + match.get_absolute_url(),
            "title": match.title,
            "category": self._link(ledger.category),
            "played": match.played.isoformat(),
            "status": match.status,
            "sets": _sets(match.sets, list(sides)),
            "side_count": detail.side_count,
            "sides": list(sides.values()),
        }

    def _correction(self, line: Revision) -> Data:
        versions: list[Version] = [each for each in (line.after, line.before) if each]
        ids = list(dict.fromkeys(pk for each in versions for pk in player_ids(each)))[:MOST_NAMED]
        match = Match.objects.filter(pk=line.match_id or 0).first()
        return {
            "id": line.match_id,
            "url": match and self.site_url + match.get_absolute_url(),
            "action": line.action,
            "changed": _changed(line),
            "before": line.before and self._version(line.before),
            "after": line.after and self._version(line.after),
            "ratings": self._ratings_now(versions[0]["category"], ids),
        }

    def _version(self, version: Version) -> Data:
        places = shown_places(side["place"] for side in version["sides"])
        ordered = sorted(enumerate(version["sides"]), key=lambda each: each[1]["place"])
        listed = ordered[:MOST_NAMED]
        names = names_of(pk for _number, side in listed for pk in side["players"][:MOST_NAMED])
        ledger = self._ledger(version["category"])
        return {
            "category": ledger and self._link(ledger.category),
            "played": version["played"],
            "status": version["status"],
            "sets": _sets(version.get("sets"), [number for number, _side in listed]),
            "side_count": len(ordered),
            "sides": [
                _side(places[side["place"]], side["score"], "")
                | {
                    "players": [names[pk]._asdict() for pk in side["players"][:MOST_NAMED]],
                    "guests": side.get("guests", 0),
                }
                for _number, side in listed
            ],
        }

    def _ratings_now(self, category_id: int, ids: Iterable[int]) -> list[Data]:
        ledger = self._rated(category_id)
        if ledger is None:
            return []
        if category_id not in self._boards:
            self._boards[category_id] = Leaderboard([ledger], ledger)
        found = filter(None, map(self._boards[category_id].board.standing, ids))
        threshold = ledger.rules.provisional_matches
        return _with_ratings(
            [public_standing(standing, ledger.tiers, threshold) for standing in found]
        )


def _changed(line: Revision) -> list[str]:
    if not (line.before and line.after):
        only = line.before or line.after
        # A void match counted for nothing, and still does.
        return ["status"] if only and only["status"] != Match.Status.VOID else []
    return [name for name in COMPARED if line.before.get(name) != line.after.get(name)]


def _whole(rating: float | None) -> int | None:
    return None if rating is None else shown(rating)


def _with_ratings(standings: Sequence[PublicStanding]) -> list[Data]:
    names = names_of(standing.player_id for standing in standings)
    return [names[s.player_id]._asdict() | {"rating": _whole(s.rating)} for s in standings]


def _side(place: int, score: float | None, team: str) -> Data:
    return {"place": place, "score": score, "team": team, "players": [], "guests": 0}


def _sets(stored: str | None, side_numbers: list[int]) -> str:
    """With the points of the side listed first, first."""
    sets = stored_sets(stored)
    return write_sets(sets if side_numbers == sorted(side_numbers) else turned(sets))


def _podium(podium: Podium) -> list[Data]:
    return [
        {
            "place": placed.place,
            "name": placed.name,
            "players": [{"name": player.name, "slug": player.slug} for player in placed.players],
            "rating": placed.rating,
        }
        for placed in podium
    ]


def _entrant(lineup: Lineup) -> Data:
    players = [{"name": player.name, "slug": player.slug} for player in lineup.players]
    return {"name": str(lineup), "players": players}
