"""The pairings of an imported tournament, and their matches. No game is ever stored twice."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime

from contests.events.recording import as_match, match_title
from contests.events.tables import Table
from contests.events.tournaments import BYE_OUTCOMES, read_tournament
from contests.importing.dates import moment
from contests.importing.events.records import ContestRecord
from contests.models import Match, Participant
from contests.models.entrants import Bye, Pairing
from contests.models.events import Contest
from contests.results import Result, correct_match, result_of
from contests.transactions import id_batches

Seats = tuple[int, frozenset[int]]  # a round, and the players at a table
Game = tuple[datetime, frozenset[tuple[int, int]]]  # a time, and each player with their place
WORTH = {outcome: worth for worth, outcome in BYE_OUTCOMES.items()}


def held_matches(contest: Contest) -> dict[Seats, int]:
    tables = read_tournament(contest).stored.values() if contest.is_tournament else ()
    return {_seats(table): table.match_id for table in tables if table.match_id}


def save_rounds(
    contest: Contest,
    record: ContestRecord,
    entrant_ids: Sequence[int],
    held: dict[Seats, int],
) -> None:
    """`held` are the matches of an earlier import. A game without a date takes the last one."""
    Bye.objects.bulk_create(
        Bye(entrant_id=entrant_ids[entrant], round=round_, worth=WORTH[outcome])
        for round_, entrant, outcome in record.sit_outs
    )
    tournament = read_tournament(contest)
    tables_in: Counter[int] = Counter()
    pairings, fresh, played = [], [], contest.began
    for (round_, first, second, result), own_date in record.meetings:
        one, other = (tournament.entrants[entrant_ids[index]] for index in (first, second))
        tables_in[round_] += 1
        table = Table(round_, tables_in[round_], one, other, result=result)
        pairing = Pairing(
            contest=contest,
            round=round_,
            table=table.number,
            first=one.entrant,
            second=other.entrant,
        )
        pairings.append(pairing)
        played = own_date or played
        if result:
            wanted = as_match(contest, table, played, match_title(tournament, table))
            if match_id := held.pop(_seats(table), None):
                pairing.match = _corrected(match_id, wanted)
            else:
                fresh.append((pairing, wanted))
    for batch in id_batches(held.values()):
        Match.objects.filter(pk__in=batch).delete()
    taken = {pairing.match_id for pairing in pairings}
    _attach_matches(contest, fresh, taken)
    Pairing.objects.bulk_create(pairings)


def _seats(table: Table) -> Seats:
    return table.round, table.first.player_ids | table.second.player_ids


def _corrected(match_id: int, wanted: Result) -> Match:
    match = Match.objects.get(pk=match_id)
    if match.status in (Match.Status.VOID, Match.Status.UNRATED):
        wanted = replace(wanted, status=match.status)
    return match if result_of(match) == wanted else correct_match(match, wanted)


def _attach_matches(
    contest: Contest, fresh: list[tuple[Pairing, Result]], taken: set[int | None]
) -> None:
    """A game that the category already has, as from import_results, joins the contest."""
    games = [_game(result) for _pairing, result in fresh]
    loose = _loose_matches(contest, [played_at for played_at, _places in games], taken)
    new, adopted = [], []
    for (pairing, result), game in zip(fresh, games, strict=True):
        if loose[game]:
            pairing.match_id = loose[game].pop(0)
            adopted.append(pairing.match_id)
            continue
        pairing.match = match = Match(
            category=result.category,
            played_at=game[0],
            time_known=isinstance(result.played, datetime),
            status=result.status,
            first_side=result.first_side,
            title=result.title,
        )
        new.append((match, result))
    # They are the contest's now: undoing the import that brought them must not empty its rounds.
    for batch in id_batches(adopted):
        Match.objects.filter(pk__in=batch).update(source=None)
    Match.objects.bulk_create(match for match, _result in new)
    Participant.objects.bulk_create(
        Participant(match=match, player_id=player.pk, side=number, place=side.place)
        for match, result in new
        for number, side in enumerate(result.sides, start=1)
        for player in side.players
    )


def _game(result: Result) -> Game:
    assert result.played
    places = frozenset((player.pk, side.place) for side in result.sides for player in side.players)
    return moment(result.played), places


def _loose_matches(
    contest: Contest, times: Sequence[datetime], taken: Iterable[int | None]
) -> dict[Game, list[int]]:
    found: dict[Game, list[int]] = defaultdict(list)
    if not times:
        return found
    matches = contest.category.matches.filter(
        played_at__range=(min(times), max(times)), pairing=None, contest=None
    )
    places = defaultdict(set)
    rows = Participant.objects.filter(match__in=matches).order_by("match_id")
    for pk, played_at, player, place in rows.values_list(
        "match_id", "match__played_at", "player_id", "place"
    ):
        places[pk, played_at].add((player, place))
    for (pk, played_at), players in places.items():
        if pk not in taken:
            found[played_at, frozenset(players)].append(pk)
    return found
