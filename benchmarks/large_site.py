"""Generates a large site to measure: python -m benchmarks.large_site --matches 100000

It fills the empty site that ARENA_DATA_DIR or DATABASE_URL names, with a tenth as many players as
matches. A year of duels keeps them all active, and a threshold of 1 puts them all on the board.
"""

import argparse
import os
import sys
from datetime import timedelta

import django
import numpy as np

# The share of the matches in each category. Measurements use the first.
CATEGORIES = {"main": 0.9, "second": 0.05, "third": 0.05}
SYLLABLES = "an bel cor da el fin gar ha is jo ka lu mar ni or pa qui ro sa tu ul ve wen xi ya zo"
MATCHES_PER_BATCH = 50_000


def start_django():
    if not (os.environ.get("ARENA_DATA_DIR") or os.environ.get("DATABASE_URL")):
        sys.exit("Set ARENA_DATA_DIR to a scratch folder: benchmarks write to the site it names.")
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "arena_site.settings")
    django.setup()


def add_players(count, draw):
    from contests.core.bulk import insert_rows, reserve_ids
    from contests.models import Player

    ids = reserve_ids(Player, count)
    rows = []
    for pk, parts in zip(ids, draw.choice(SYLLABLES.split(), (count, 5)).tolist(), strict=True):
        key = f"{''.join(parts[:2])} {''.join(parts[2:])}"
        rows.append((pk, key.title(), key, key, f"{key.replace(' ', '-')}-{pk}", False))
    insert_rows(Player, ("id", "name", "name_key", "search_key", "slug", "barred"), rows)
    return np.array(ids)


def draw_duels(matches, players, draw):
    """Indexes of both players, and their places. Activity falls off as a power of the rank."""
    activity = draw.permutation(np.arange(1, players + 1) ** -0.58)
    one, other = draw.choice(players, (2, matches), p=activity / activity.sum())
    other = np.where(one == other, (other + 1) % players, other)
    skill = draw.normal(0, 1, players)
    lead = skill[one] - skill[other] + draw.logistic(size=matches)
    return np.column_stack([one, other, 1 + (lead < -0.2), 1 + (lead > 0.2)])


def add_duels(duels, category_ids, first, gap):
    """Each duel is two players' ids and their places. They are left for `rebuild` to rate."""
    from django.db import connection, transaction

    from contests.core.bulk import insert_rows, refresh_statistics, reserve_ids
    from contests.models import Match, Participant, Player

    adapt = connection.ops.adapt_datetimefield_value
    fields = ("id", "category_id", "played_at", "time_known", "status", "neutral", "title")
    for start in range(0, len(duels), MATCHES_PER_BATCH):
        batch = duels[start : start + MATCHES_PER_BATCH].tolist()
        with transaction.atomic():
            ids = reserve_ids(Match, len(batch))
            match_rows = (
                (pk, category_ids[n], adapt(first + n * gap), True, "played", False, "")
                for n, pk in enumerate(ids, start)
            )
            insert_rows(Match, fields, match_rows)
            sides = (
                (pk, duel[side], side + 1, duel[side + 2])
                for pk, duel in zip(ids, batch, strict=True)
                for side in (0, 1)
            )
            insert_rows(Participant, ("match_id", "player_id", "side", "place"), sides)
    refresh_statistics(Player, Match, Participant)


def generate(matches):
    from django.db import transaction
    from django.utils import timezone

    from arena_site.management.base import migrate_if_needed
    from contests.models import Player
    from ratings.categories import create_category

    migrate_if_needed()
    if Player.everything.exists():
        sys.exit("This site already has players. Benchmarks need an empty one.")
    draw = np.random.default_rng(1)
    categories = [
        create_category(name=s.title(), slug=s, preset="glicko2", provisional=1).pk
        for s in CATEGORIES
    ]
    with transaction.atomic():
        players = add_players(matches // 10, draw)
    duels = draw_duels(matches, len(players), draw)
    duels[:, :2] = players[duels[:, :2]]
    category_ids = draw.choice(categories, matches, p=list(CATEGORIES.values())).tolist()
    add_duels(
        duels, category_ids, timezone.now() - timedelta(days=361), timedelta(days=360) / matches
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=100_000)
    matches = parser.parse_args().matches
    start_django()
    from contests.core.progress import progress_bar
    from ratings.ledger.catching_up import rebuild

    generate(matches)
    with progress_bar() as progress:
        rebuild(progress)


if __name__ == "__main__":
    main()
