from collections import defaultdict
from statistics import fmean
from typing import Any

from django.apps.registry import Apps
from django.db import migrations, models

ROUND_ROBIN_ORDER = ["sonneborn_berger", "head_to_head", "wins", "rating_change"]
USUAL_ORDERS = {
    "swiss": ["buchholz_cut1", "buchholz", "sonneborn_berger", "rating_change"],
    "round-robin": ROUND_ROBIN_ORDER,
    "double-round-robin": ROUND_ROBIN_ORDER,
}


def keep_standings(apps: Apps, schema_editor: object) -> None:
    """Store, for each contest that has started, the rules by which it has been ranked so far."""
    for contest in apps.get_model("contests", "Contest").objects.exclude(state="draft"):
        rounds = list(range(1, rounds_forfeited(contest) + 1))
        contest.entrants.filter(withdrawn=True).update(forfeited_rounds=rounds)
        if order := USUAL_ORDERS.get(contest.format):
            contest.settings["tie_breaks"] = contest.settings.get("tie_breaks") or order
            contest.settings["direct_encounter"] = False
            if contest.state == "finished":
                contest.final_rating_changes = rating_changes(apps, contest)
            contest.save()


def rounds_forfeited(contest: Any) -> int:
    """A withdrawal reached back to the first round. A Swiss only left the entrant unpaired."""
    if contest.format == "swiss":
        return 0
    if contest.format == "knockout":
        return int(contest.entrants.count() - 1).bit_length()
    return int(contest.pairings.aggregate(last=models.Max("round", default=1))["last"])


def rating_changes(apps: Apps, contest: Any) -> dict[int, float] | None:
    """None if the ledger is behind or, as in a backup, absent. The next replay stores them."""
    entries = apps.get_model("ratings", "Entry").objects.filter(
        category_id=contest.category_id, match_id__in=contest.pairings.values("match_id")
    )
    marks = apps.get_model("ratings", "StaleMark").objects.filter(ledger_id=contest.category_id)
    if marks.exists() or not entries.exists():
        return None
    moved: dict[int, float] = defaultdict(float)
    for player, before, after in entries.values_list("player_id", "rating_before", "rating"):
        moved[player] += after - before
    teams = defaultdict(list)
    for entrant, player in contest.members.values_list("entrant_id", "player_id"):
        teams[entrant].append(moved[player])
    return {entrant: fmean(changes) for entrant, changes in teams.items()}


class Migration(migrations.Migration):
    dependencies = [("contests", "0004_answered_posts"), ("ratings", "0001_initial")]

    operations = [
        migrations.AddField(
            "contest", "round_dates", models.JSONField(default=dict, editable=False)
        ),
        migrations.AddField(
            "contest", "final_rating_changes", models.JSONField(null=True, editable=False)
        ),
        migrations.AddField(
            "entrant",
            "forfeited_rounds",
            models.JSONField(default=list, db_default=[], editable=False),
        ),
        migrations.RunPython(keep_standings, migrations.RunPython.noop),
    ]
