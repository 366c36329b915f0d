"""What merging two players would do in each category, worked out without a write."""

from dataclasses import dataclass

from django.db.models import Count, Max, Min

from contests.models import Match, Player
from contests.transactions import reading
from ratings.boards import Boards, read_ledgers
from ratings.engine.history import Replay
from ratings.engine.tiers import shown
from ratings.ledger.history import is_longer_than
from ratings.ledger.points import BEGINNING
from ratings.past import read_past

# Replayed in memory while the admin waits, over all categories together.
MOST_ENTRIES = 100_000


@dataclass
class Line:
    """One category. A record has `matches`, `first`, `last` and `rating`, where there are any."""

    category: str
    duplicate: dict[str, object]
    survivor: dict[str, object]
    matches: int
    # None if they have no rating there, or if it is `too_long` to work out now.
    rating: int | None = None
    too_long: bool = False


def preview_merge(duplicate: Player, survivor: Player) -> list[Line]:
    with reading():
        played = {
            (row["category"], row["participants__player"]): dict(row)
            for row in Match.objects.filter(participants__player__in=[duplicate, survivor])
            .values("category", "participants__player")
            .annotate(matches=Count("pk"), first=Min("played_at"), last=Max("played_at"))
        }
        touched = {category_id for category_id, _player_id in played}
        for player in (duplicate, survivor):
            touched.update(player.starting_ratings.values_list("category", flat=True))
        boards, lines, budget = Boards(read_ledgers(pk__in=touched)), [], MOST_ENTRIES
        for pk, ledger in boards.ledgers.items():
            gone, kept = (played.get((pk, player.pk), {}) for player in (duplicate, survivor))
            for record, player in ((gone, duplicate), (kept, survivor)):
                if state := boards.snapshots[pk].state_of(player.pk):
                    record["rating"] = shown(state.rating)
            matches = gone.get("matches", 0) + kept.get("matches", 0)
            line = Line(ledger.category.name, gone, kept, matches)
            if "rating" not in gone:
                line.rating = kept.get("rating")
            elif is_longer_than(budget, pk, BEGINNING):
                line.too_long = True
            else:
                line.rating, entries = _replay_as_one(pk, duplicate.pk, survivor.pk)
                budget -= entries
            lines.append(line)
    return lines


def _replay_as_one(category_id: int, duplicate: int, survivor: int) -> tuple[int, int]:
    """Their rating, and how many entries that took."""
    past = read_past(category_id)
    replay = Replay(past.rules, past.openings)
    # They never met, so they can share one state. The survivor's starting rating comes first.
    opening = survivor if survivor in past.openings else duplicate
    state = replay.states[duplicate] = replay.states[survivor] = replay.states[opening]
    for match in past.matches():
        replay.rater.rate(replay.sides(match), match.at)
    return shown(state.rating), past.history.participants
