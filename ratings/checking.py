"""Compares all that is kept about a category with what its results say."""

from collections.abc import Generator

from contests.core.progress import Progress, no_progress
from ratings.ledger.checking import differences
from ratings.seasons.keeping import season_differences
from ratings.trophies import trophy_differences


def all_differences(
    category_id: int, progress: Progress = no_progress
) -> Generator[str, None, None]:
    yield from differences(category_id, progress)
    yield from season_differences(category_id)
    yield from trophy_differences(category_id)
