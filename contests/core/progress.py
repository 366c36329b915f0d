"""How long work reports its progress, to a terminal or to a job."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn

from tqdm import tqdm

# Called with the stage, how much of it is done, and its total (0 if unknown).
Progress = Callable[[str, int, int], None]


def no_progress(stage: str, done: int, total: int) -> None:
    """For work that nobody watches."""


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """One bar for each stage, on standard error. Quick stages show none."""
    bars: list[tqdm[NoReturn]] = []

    def report(stage: str, done: int, total: int) -> None:
        if not bars or bars[0].desc != stage:
            close()
            bars.append(tqdm(desc=stage, unit="", delay=0.3, mininterval=0.5, leave=False))
        bars[0].total = total or None
        bars[0].update(done - bars[0].n)

    def close() -> None:
        if bars:
            bars.pop().close()

    try:
        yield report
    finally:
        close()
