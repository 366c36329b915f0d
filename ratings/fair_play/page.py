"""What the admin's fair play pages show."""

from collections import defaultdict
from typing import Any, NamedTuple

from django.db.models import Count

from contests.models import Match, Participant, Player
from ratings.engine.fair_play.checks import BOOSTING
from ratings.engine.rater import LOSS, WIN
from ratings.engine.tiers import shown, shown_change
from ratings.fair_play.evidence import evidence
from ratings.ledger.points import micros
from ratings.models import Entry
from ratings.models.flags import Flag, Scan
from ratings.pages.chart import Chart, Series, draw_chart
from ratings.public.trails import read_trail


class Row(NamedTuple):
    """One of a flag's matches, as it stands now."""

    match: Match
    opponents: list[str]
    entry: Entry | None  # None once it is no longer rated
    # Worth voiding unasked: two sides, and not corrected since it was flagged.
    ticked: bool

    @property
    def move(self) -> str:
        if self.entry is None:
            return ""
        before, after = self.entry.rating_before, self.entry.rating
        return f"{shown(after)} ({shown_change(before, after):+d})"


def describe(flag: Flag) -> dict[str, Any]:
    found = Entry.objects.filter(match_id__in=flag.match_ids, player_id=flag.player_id)
    entries = {entry.match_id: entry for entry in found}
    opponents = _opponents(flag)
    suspect = WIN if flag.kind == BOOSTING else LOSS
    rows = []
    for match in Match.objects.filter(pk__in=flag.match_ids).order_by("played_at", "pk"):
        entry = entries.get(match.pk)
        ticked = entry is not None and entry.sides == 2 and entry.outcome == suspect
        rows.append(Row(match, opponents[match.pk], entry, ticked))
    return {
        "flag": flag,
        "evidence": evidence(flag),
        "chart": _chart(flag),
        "rows": rows,
        "any_rated": bool(entries),
        "any_crowd": any(entry.sides > 2 for entry in entries.values()),
    }


def _chart(flag: Flag) -> Chart | None:
    """The window and as long again before it, to show what is usual for the player."""
    trail = read_trail(flag.player_id, flag.category_id)
    since, until = micros(flag.since), micros(flag.until)
    trail = trail[(trail["at"] >= since - (until - since)) & (trail["at"] <= until)]
    series = Series(flag.player.name, trail)
    return draw_chart([series], flag.category.ledger.tiers, marked=flag.match_ids)


def _opponents(flag: Flag) -> defaultdict[int, list[str]]:
    """By match, for those with two sides."""
    taking_part = Participant.objects.filter(match_id__in=flag.match_ids)
    sizes = taking_part.values("match_id").annotate(sides=Count("side", distinct=True))
    rows = taking_part.filter(match_id__in=sizes.filter(sides=2).values("match_id"))
    own = dict(rows.filter(player_id=flag.player_id).values_list("match_id", "side"))
    names = defaultdict(list)
    for match_id, side, name in rows.order_by("pk").values_list("match_id", "side", "player__name"):
        if side != own.get(match_id):
            names[match_id].append(name)
    return names


def latest_scans() -> list[tuple[Scan, list[dict[str, Any]]]]:
    """Each category's latest check, with its unflagged players who had long runs both ways."""
    scans = list(Scan.objects.select_related("category").order_by("category__name"))
    players = Player.objects.in_bulk({row["player_id"] for scan in scans for row in scan.streaks})

    def streaks(scan: Scan) -> list[dict[str, Any]]:
        known = (row for row in scan.streaks if row["player_id"] in players)
        return [{**row, "player": players[row["player_id"]]} for row in known]

    return [(scan, streaks(scan)) for scan in scans]
