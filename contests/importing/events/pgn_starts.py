"""Rounds from the times at which games began, for an online Swiss whose PGN numbers none."""

from contextlib import suppress
from datetime import datetime, timedelta
from itertools import pairwise

from contests.importing.pgn import Game

# A server starts a whole round within a few seconds.
LONGEST_PAUSE = timedelta(seconds=10)


def rounds_by_start(games: list[Game]) -> dict[int, int]:
    """The round of the game at each index, or nothing unless they clearly fall into rounds."""
    starts = {index: start for index, game in enumerate(games) if (start := _start(game))}
    if len(starts) < len(games) or len({game.tag("Event") for game in games}) > 1:
        return {}
    rounds: list[list[int]] = []
    for index in sorted(starts, key=starts.__getitem__):
        if not rounds or starts[index] - starts[rounds[-1][-1]] > LONGEST_PAUSE:
            rounds.append([])
        rounds[-1].append(index)
    seats = [[games[i].tag(side) for i in each for side in ("White", "Black")] for each in rounds]
    # In an arena or a club's casual games, those who start next are mostly other people.
    if any(len(set(names)) < len(names) for names in seats) or any(
        2 * len(set(one) & set(other)) < min(len(one), len(other)) for one, other in pairwise(seats)
    ):
        return {}
    return {index: number for number, each in enumerate(rounds, start=1) for index in each}


def _start(game: Game) -> datetime | None:
    with suppress(ValueError):
        written = f"{game.tag('UTCDate')} {game.tag('UTCTime')} +0000"
        return datetime.strptime(written, "%Y.%m.%d %H:%M:%S %z")
    return None
