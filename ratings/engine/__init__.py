"""The rating arithmetic, free of Django. docs/rating-rules.md states the rules it follows."""

from ratings.engine.systems import adaptive, elo, expected_rank, glicko2
from ratings.engine.systems.base import register

# Every rating system, in the order in which pages list them.
register(adaptive.Adaptive)
register(glicko2.Glicko2)
register(elo.Elo)
register(expected_rank.ExpectedRank)
