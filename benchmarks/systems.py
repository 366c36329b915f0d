"""A full replay under `adaptive` against one under `glicko2`, on a benchmarks.large_site."""

import time
from dataclasses import replace

from benchmarks.large_site import start_django

REPEATS = 3


def seconds(preset):
    """Processor time, which on SQLite includes the database's."""
    from ratings.engine.rules import PRESETS
    from ratings.ledger.catching_up import catch_up_fully, rebuild
    from ratings.models import CategoryRules

    for rules in CategoryRules.objects.all():
        rules.adopt(replace(PRESETS[preset], provisional_matches=1))
    catch_up_fully()
    times = []
    for _ in range(REPEATS):
        began = time.process_time()
        rebuild()
        times.append(time.process_time() - began)
    return min(times)


if __name__ == "__main__":
    start_django()
    # Glicko-2 comes last, so that the site is left as it was made.
    adaptive, glicko2 = seconds("adaptive"), seconds("glicko2")
    print(
        f"adaptive {adaptive:.2f} s, glicko2 {glicko2:.2f} s: {adaptive / glicko2:.2f} (goal 1.5)"
    )
