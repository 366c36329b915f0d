"""What an organiser may change about groups that are under way: their order, and the settings."""

from collections.abc import Mapping
from dataclasses import replace

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from contests.formats import format_named
from contests.models import Contest
from contests.models.contests import State
from contests.running.knock_on import KnockOn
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


def admit_new_settings(old: Contest, new: Contest) -> None:
    """Groups are worked out from the settings, so these must not move anyone who is seated."""
    has_groups = format_named(old.format).has_groups
    if not has_groups or old.state == State.DRAFT or old.rules == new.rules:
        return
    before = read_tournament(old)
    after = replace(before, contest=new)
    if before.rules.schedule(before.seeds) != after.rules.schedule(after.seeds):
        raise ValidationError(_("The groups are drawn. To change them, go back to the draft."))
    if reason := after.rules.reason_not_to_start(len(after.seeds)):
        raise ValidationError(_(reason))
    if KnockOn(before, after).reseated:
        raise ValidationError(_("The knockout has begun, and this would change who goes through."))
    # A larger knockout has more rounds, which those who have left give up too.
    added = set(range(before.last_round + 1, after.last_round + 1))
    for leaver in old.entrants.filter(withdrawn=True) if added else ():
        leaver.forfeited_rounds = sorted(added.union(leaver.forfeited_rounds))
        leaver.save()
