"""The organiser's own order for a group, as after a play-off or a drawing of lots."""

from collections.abc import Mapping

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from contests.models import Contest
from contests.running.recording import Remedy, checking_contests, set_group_places
from contests.running.tournaments import read_tournament


def order_group(
    contest: Contest, name: str, places: Mapping[int, int] | None, remedy: Remedy | None = None
) -> None:
    """`places` are by entrant, and only their order matters. With None, results decide again."""
    with checking_contests([contest], remedy):
        group = next((each for each in read_tournament(contest).groups if each.name == name), None)
        if group is None:
            raise ValidationError(_("This contest has no such group."))
        members = {each.entrant for each in group.standings}
        if places is None:
            contest.entrants.filter(pk__in=members).update(group_place=None)
            return
        if not group.settled:
            raise ValidationError(_("Group %s has tables without a result.") % name)
        if places.keys() != members or len(set(places.values())) < len(members):
            raise ValidationError(_("Give each entrant of the group a different place."))
        order = sorted(members, key=places.__getitem__)
        set_group_places({pk: place for place, pk in enumerate(order, start=1)})
