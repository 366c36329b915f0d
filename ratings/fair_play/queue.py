"""Keeps the review queue in step with what a check finds."""

from collections import defaultdict

from contests.models import Match
from ratings.models.flags import Flag, Scan


def update_queue(scan: Scan, found: list[Flag]) -> list[Flag]:
    """Store what is new and withdraw what no longer holds. Returns those that need review."""
    stored = Flag.objects.filter(category_id=scan.pk).select_related("player")
    earlier, unconfirmed = defaultdict(list), {}
    for old in stored.select_for_update(of=["self"]):
        earlier[old.player.merged_into_id or old.player_id, old.kind].append(old)
        if old.status == Flag.Status.WAITING:
            unconfirmed[old.pk] = old

    waiting = []
    for flag in found:
        matches, alike = set(flag.match_ids), earlier[flag.player_id, flag.kind]
        reviewed = (old.match_ids for old in alike if old.status != Flag.Status.WAITING)
        if len(matches.difference(*reviewed)) <= len(matches) / 2:
            continue
        same = next((o for o in alike if o.pk in unconfirmed and matches & set(o.match_ids)), None)
        if same:
            del unconfirmed[same.pk]
            flag.pk = same.pk
            # As the window slides past the beginning of a run, its flag keeps the whole run.
            if matches < set(same.match_ids) and not _covers(scan, same):
                flag = same
        flag.save()
        waiting.append(flag)

    for old in unconfirmed.values():
        # A longer window asks for longer odds, so its silence clears nobody.
        if scan.until - scan.since <= old.until - old.since and _covers(scan, old):
            old.delete()
    return waiting


def _covers(scan: Scan, flag: Flag) -> bool:
    rated = Match.objects.filter(category_id=scan.pk, status=Match.Status.PLAYED)
    outside = rated.filter(pk__in=flag.match_ids).exclude(played_at__range=(scan.since, scan.until))
    return not outside.exists()
