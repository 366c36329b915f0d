"""A category's results as CSV that the importer reads back to the same ratings."""

import csv
import json
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache
from itertools import chain, repeat
from typing import TYPE_CHECKING

from django.db.models import Count
from django.utils import timezone

from contests.core.spreadsheets import as_text_cell
from contests.importing.numbers import write_number
from contests.importing.people import as_name_cell
from contests.importing.planning import EXPORT_ID_PREFIX
from contests.importing.undoing import stored_starts
from contests.importing.words import GUEST
from contests.models import Category, Match, Player
from contests.set_scores import stored_sets, turned, write_sets
from contests.transactions import reading

if TYPE_CHECKING:
    from _typeshed import SupportsWrite

MATCH_COLUMNS = ("match", "date", "title", "status", "neutral")
SIDE_COLUMNS = ("team", "place", "score", "first_side")
START_COLUMNS = (
    "starting_rating",
    "starting_deviation",
    "starting_matches",
    "starting_established",
)


def write_results(
    out: "SupportsWrite[str]", category: Category, rules: Mapping[str, object]
) -> None:
    """A row per participant, in the order of rating, after a row for each starting rating."""
    carried = {"lower_score_wins": category.lower_score_wins, **rules}
    last_column = chain(["category_rules", json.dumps(carried)], repeat(""))
    with reading():
        rows = zip(_rows(category), last_column, strict=False)
        csv.writer(out, lineterminator="\n").writerows((*row, last) for row, last in rows)


def _rows(category: Category) -> Iterator[Sequence[object]]:
    players, starts = _player_cells(), stored_starts({category.pk})
    no_start = ("",) * len(START_COLUMNS) if starts else ()
    has_sets = category.matches.exclude(sets=None).exists()
    side_columns = (*SIDE_COLUMNS, "set_scores") if has_sets else SIDE_COLUMNS
    yield (*MATCH_COLUMNS, "player", "player_id", *side_columns, *START_COLUMNS[: len(no_start)])
    no_match, no_side = ("",) * len(MATCH_COLUMNS), ("",) * len(side_columns)
    for (_category, player), start in sorted(starts.items()):
        yield (
            *no_match,
            *players[player],
            *no_side,
            *map(_number, start[:3]),
            _flag(start.established),
        )

    zone = timezone.get_current_timezone()
    rows = (
        Match.objects.filter(category=category, participants__isnull=False)
        .order_by("played_at", "pk", "participants__side", "participants__pk")
        .values_list(
            *("pk", "played_at", "time_known", "title", "status", "neutral", "first_side"),
            *("participants__player", "participants__side"),
            *("participants__place", "participants__score", "sets"),
        )
    )
    listed_first = 0, 0
    for pk, at, timed, title, status, neutral, first, *participant in rows.iterator():
        player, side, place, score, sets = participant
        if sets:
            listed_first = listed_first if listed_first[0] == pk else (pk, side)
            sets = sets if side == listed_first[1] else write_sets(turned(stored_sets(sets)))
        yield (
            *(pk, _date(at, timed, zone), as_text_cell(title), status, _flag(neutral)),
            *(players[player] if player else (GUEST, "")),
            *(side, place, _number(score), _flag(side == first)),
            *([sets] if has_sets else ()),
            *no_start,
        )


def _player_cells() -> dict[int, tuple[str, str]]:
    counted = Player.objects.values("name_key").annotate(count=Count("pk"))
    shared = set(counted.filter(count__gt=1).values_list("name_key", flat=True))
    rows = Player.objects.values_list("pk", "name", "name_key", "external_id", "slug")
    return {
        pk: (
            as_name_cell(name),
            as_name_cell(external_id or (EXPORT_ID_PREFIX + slug if key in shared else "")),
        )
        for pk, name, key, external_id, slug in rows.iterator()
    }


@lru_cache(maxsize=16)
def _date(played_at: datetime, time_known: bool, zone: tzinfo) -> str:
    local = played_at.astimezone(zone)
    if not time_known:
        return local.date().isoformat()
    # Before standard time, offsets had seconds, which few programs read.
    has_seconds = (local.utcoffset() or timedelta()).seconds % 60
    return (played_at.astimezone(UTC) if has_seconds else local).isoformat()


def _flag(value: bool) -> str:
    return "TRUE" if value else ""


def _number(value: float | None) -> str:
    return "" if value is None else write_number(value)
