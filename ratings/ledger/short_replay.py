"""A replay short enough to happen in one transaction, before the admin's page returns."""

from dataclasses import dataclass

from contests.transactions import writing
from ratings.ledger import rows
from ratings.ledger.computing import ENTRY_FIELDS, Replay
from ratings.ledger.history import is_longer_than
from ratings.ledger.points import BEGINNING, Point
from ratings.ledger.storing import conclude, read_marks, read_plan, store
from ratings.models import Ledger

# About a quarter of a second under the write lock.
MOST_ENTRIES = 6000
_COMPARED = [ENTRY_FIELDS.index(name) for name in ("match_id", "player_id", "rating")]


@dataclass(frozen=True)
class Replayed:
    category_id: int
    since: Point
    # False if it was too long, and is left to the worker.
    finished: bool = True
    matches: int = 0
    # Matches that came, went or now end in other ratings; players whose current rating differs.
    moved_matches: frozenset[int] = frozenset()
    moved_players: frozenset[int] = frozenset()


def replay_if_short(category_id: int) -> Replayed | None:
    """None if there was nothing to do."""
    with writing():
        ledger = Ledger.objects.select_for_update().filter(pk=category_id).first()
        marks = read_marks(ledger) if ledger else None
        if ledger is None or marks is None:
            return None
        since = marks.since
        if (
            ledger.builder_seen_at
            or rows.nth_point(ledger, since, MOST_ENTRIES)
            or is_longer_than(MOST_ENTRIES, category_id, since)
            or (since == BEGINNING and ledger.category.starting_ratings.count() > MOST_ENTRIES)
        ):
            return Replayed(category_id, since, finished=False)

        plan = read_plan(ledger, marks)
        old = rows.fetch(
            f"SELECT match_id, player_id, rating FROM {rows.ENTRIES}"
            f" WHERE {rows.visible(ledger, since)} {rows.OLDEST_FIRST}"
        )
        rows.delete(rows.in_range(ledger, since))
        replay, new = Replay(category_id, ledger.generation, plan.rules, plan.start), []
        for batch in replay.batches(plan.history):
            store(batch)
            new += [tuple(entry[column] for column in _COMPARED) for entry in batch.entries]
        conclude(ledger, plan, replay)

    was, now = ({player: rating for _, player, rating in tail} for tail in (old, new))
    return Replayed(
        category_id,
        since,
        matches=len({match_id for match_id, _, _ in new}),
        moved_matches=frozenset(match_id for match_id, _, _ in set(old) ^ set(new)),
        moved_players=frozenset(player for player, _ in was.items() ^ now.items()),
    )
