"""A board as CSV, for `export_ratings` and the download on each board's page."""

import csv
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from contests.core.spreadsheets import as_text_cell
from contests.models import Player
from contests.transactions import id_batches
from ratings.boards import Board, Listing, Standing

if TYPE_CHECKING:
    from _typeshed import SupportsWrite

HEADER = ("rank", "player", "rating", "deviation", "matches", "peak", "tier", "status")


def everyone(board: Board) -> list[Standing]:
    """The ranked players, then the rest by rating. Not for visitors: it has provisional ones."""
    ranked = board.ranked()
    rest = np.setdiff1d(np.arange(len(board.players)), ranked.spots)
    rest = rest[np.lexsort((-board.ratings[rest], ~board.established[rest]))]
    return ranked[:] + board.standings(rest, [None] * len(rest))


def write_csv(
    out: "SupportsWrite[str]",
    board: Board,
    standings: Sequence[Standing],
    local: Listing | None = None,
) -> None:
    """`local` ranks the same players among themselves, for a last column."""
    writer, rows = csv.writer(out, lineterminator="\n"), _rows(board, standings)
    if local is not None:
        rows = ((*row, each.rank) for row, each in zip(rows, local[:], strict=True))
    writer.writerow(HEADER if local is None else (*HEADER, "local_rank"))
    writer.writerows(rows)


def _rows(board: Board, standings: Sequence[Standing]) -> Iterator[Sequence[object]]:
    names: dict[int, str] = {}
    for batch in id_batches(standing.player_id for standing in standings):
        names.update(Player.everything.filter(pk__in=batch).values_list("pk", "name"))
    barred = set(board.barred)
    for standing in standings:
        if standing.player_id in barred:
            status = "barred"
        elif not standing.established:
            status = "provisional"
        else:
            status = "established" if standing.active else "inactive"
        yield (
            standing.rank or "",
            as_text_cell(names.get(standing.player_id, "")),
            f"{standing.rating:.4f}",
            f"{standing.deviation:.4f}" if standing.deviation else "",
            standing.matches,
            f"{standing.peak:.4f}" if standing.peak else "",
            board.tiers.of(standing.rating).name if standing.established else "",
            status,
        )
