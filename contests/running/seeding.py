"""The order in which a field is seeded."""

from collections.abc import Mapping, Sequence
from random import SystemRandom
from statistics import fmean

from django.core.exceptions import ValidationError
from django.db.models import F
from django.utils.translation import gettext as _

from contests.models import Contest, Entrant
from contests.models.contests import Seeding, State
from contests.running.tournaments import Lineup, lineups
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


def outside_ratings(contest: Contest, field: Sequence[Lineup]) -> dict[int, float]:
    """By entrant: the rating typed for them, or else the mean FIDE rating of those who have one."""
    rated = contest.members.filter(player__fide_rating__gt=0)
    fide = dict(rated.values_list("player_id", "player__fide_rating"))
    found: dict[int, float] = {}
    for lineup in field:
        if lineup.entrant.outside_rating is not None:
            found[lineup.pk] = lineup.entrant.outside_rating
        elif known := [fide[pk] for pk in lineup.player_ids if pk in fide]:
            found[lineup.pk] = fmean(known)
    return found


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


def move_entrant(entrant: Entrant, position: int) -> None:
    """To this place in a draft's list, counted from 1."""
    with writing():
        others = entrant.contest.entrants.exclude(pk=entrant.pk).order_by(*LIST_ORDER)
        order = list(others.values_list("pk", flat=True))
        order.insert(max(0, position - 1), entrant.pk)
        set_order(entrant.contest, order)
