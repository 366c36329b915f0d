"""Keeps the podiums of finished contests, which are the top of their standings."""

from collections.abc import Iterator

from contests.models import Contest
from contests.models.contests import State
from contests.running.tournaments import read_tournament
from contests.transactions import reading, writing
from ratings.models import ContestTrophy
from ratings.queries.recent_results import PODIUM
from ratings.queries.standings import TournamentStandings


def _places(contest: Contest | None) -> dict[int, int]:
    """By entrant."""
    if contest is None or contest.state != State.FINISHED:
        return {}
    if contest.is_tournament:
        rows = TournamentStandings(read_tournament(contest)).all_rows
        return {row.lineup.pk: row.rank for row in rows if row.rank and row.rank <= PODIUM}
    ranks = contest.entrants.filter(rank__lte=PODIUM).values_list("pk", "rank")
    return {pk: rank for pk, rank in ranks if rank}


def _kept_places(contest_id: int) -> dict[int, int]:
    return dict(ContestTrophy.objects.filter(contest_id=contest_id).values_list("entrant", "place"))


def award_trophies(contest_id: int) -> None:
    """Call it in the write that changed the contest."""
    places = _places(Contest.objects.filter(pk=contest_id).first())
    if places != _kept_places(contest_id):
        ContestTrophy.objects.filter(contest_id=contest_id).delete()
        ContestTrophy.objects.bulk_create(
            ContestTrophy(contest_id=contest_id, entrant_id=entrant, place=place)
            for entrant, place in places.items()
        )


def award_missing_trophies() -> None:
    """For contests that came with an upgrade or a restore."""
    awarded = ContestTrophy.objects.values("contest")
    for contest in list(Contest.objects.filter(state=State.FINISHED).exclude(pk__in=awarded)):
        with writing():
            award_trophies(contest.pk)


def award_trophies_again() -> None:
    """One contest at a time, so that a rebuild never leaves the hall of fame empty."""
    for pk in list(Contest.objects.values_list("pk", flat=True)):
        with writing():
            award_trophies(pk)


def trophy_differences(category_id: int) -> Iterator[str]:
    with reading():
        for contest in Contest.objects.filter(category_id=category_id):
            # One with none is waiting for `award_missing_trophies`.
            if (kept := _kept_places(contest.pk)) and kept != _places(contest):
                yield f"contest {contest.slug}: its podium differs"
