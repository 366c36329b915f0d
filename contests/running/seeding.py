"""The order in which a field is seeded."""

from collections.abc import Collection, Mapping, Sequence
from random import SystemRandom
from statistics import fmean

from django.core.exceptions import ValidationError
from django.db.models import F
from django.utils.translation import gettext as _

from contests.models import Contest, Entrant
from contests.models.contests import Seeding, State
from contests.running.tournaments import Lineup, Tournament, lineups
from contests.transactions import writing

LIST_ORDER = (F("list_position").asc(nulls_last=True), "pk")


def seeded_field(contest: Contest, ratings: Mapping[int, float] | None) -> list[Lineup]:
    """Best first. Those whom the method does not part keep the order of the list."""
    field = lineups(contest.entrants.order_by(*LIST_ORDER))
    if contest.seeding == Seeding.RANDOM:
        SystemRandom().shuffle(field)
    elif contest.seeding == Seeding.OUTSIDE:
        outside = outside_ratings(contest, field)
        field.sort(key=lambda lineup: -outside.get(lineup.pk, -1))
    elif contest.seeding == Seeding.RATING and ratings:
        field.sort(key=lambda lineup: -fmean(ratings[pk] for pk in lineup.player_ids))
    return field


def fide_ratings(contest: Contest, field: Sequence[Lineup]) -> dict[int, float]:
    """By entrant. A team's is the mean of its players who have one."""
    rated = contest.members.filter(player__fide_rating__gt=0)
    fide = {pk: rating or 0 for pk, rating in rated.values_list("player", "player__fide_rating")}
    known = {each.pk: [fide[pk] for pk in each.player_ids if pk in fide] for each in field}
    return {pk: fmean(ratings) for pk, ratings in known.items() if ratings}


def outside_ratings(contest: Contest, field: Sequence[Lineup]) -> dict[int, float]:
    """By entrant: the rating typed for them, or else FIDE's. Some have neither."""
    typed = {lineup.pk: lineup.entrant.outside_rating for lineup in field}
    return fide_ratings(contest, field) | {pk: n for pk, n in typed.items() if n is not None}


def seed_late_entries(tournament: Tournament, away: Collection[int]) -> bool:
    """By outside rating, as they are first paired (FIDE C.04.2). Says whether any was seeded."""
    contest, field = tournament.contest, list(tournament.entrants.values())
    late = [each.entrant for each in field if each.entrant.seed is None and each.pk not in away]
    if contest.seeding != Seeding.OUTSIDE or not late:
        return False
    # Unless it is set, the number of rounds would follow the number of seeds.
    contest.settings["rounds"] = contest.settings.get("rounds") or tournament.planned_rounds
    contest.save(update_fields=["settings"])
    ratings = outside_ratings(contest, field)
    order = [each.entrant for each in field if each.entrant.seed is not None]
    for entrant in late:
        own = ratings.get(entrant.pk, -1)
        weaker = (at for at, other in enumerate(order) if ratings.get(other.pk, -1) < own)
        order.insert(next(weaker, len(order)), entrant)
    for seed, entrant in enumerate(order, start=1):
        entrant.seed = seed
    Entrant.objects.bulk_update(order, ["seed"], batch_size=500)
    return True


def set_order(contest: Contest, entrant_ids: Sequence[int]) -> None:
    """Put a draft's list in this order. Entrants who are left out follow, as entered."""
    with writing():
        contest.refresh_from_db()
        if contest.state != State.DRAFT:
            raise ValidationError(_("The contest has started, so its seeds are fixed."))
        positions = {pk: position for position, pk in enumerate(entrant_ids, start=1)}
        entrants = list(contest.entrants.all())
        for entrant in entrants:
            entrant.list_position = positions.get(entrant.pk)
        Entrant.objects.bulk_update(entrants, ["list_position"], batch_size=500)


def move_entrants(contest: Contest, positions: Mapping[int, int]) -> None:
    """Each entrant to that place in a draft's list, counted from 1. The rest make room."""
    with writing():
        listed = contest.entrants.order_by(*LIST_ORDER).values_list("pk", flat=True)
        order = [pk for pk in listed if pk not in positions]
        for pk in sorted(positions, key=positions.__getitem__):
            order.insert(positions[pk] - 1, pk)
        set_order(contest, order)
