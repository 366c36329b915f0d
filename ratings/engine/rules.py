"""Every number that decides a category's ratings, and the presets."""

from dataclasses import dataclass

ELO = "elo"
GLICKO2 = "glicko2"
EXPECTED_RANK = "expected-rank"


@dataclass(frozen=True, slots=True)
class Rules:
    system: str = GLICKO2
    start: float = 1500
    minimum: float = 100
    maximum: float | None = None
    provisional_matches: int = 30
    inactive_days: int = 365

    # Where each tier begins, in points from the start rating.
    silver: int = -200
    gold: int = 0
    platinum: int = 200
    diamond: int = 400
    floors: bool = True

    # Points added to the first side's rating when the match is judged.
    advantage: float = 0
    # How far the margin of victory scales a change, and the margin between equals that does not.
    margin_weight: float = 0
    usual_margin: float = 1

    # Elo
    k_new: float = 40
    k_new_matches: int = 30
    k_settling: float = 24
    k_settling_matches: int = 100
    k_settled: float = 16
    pairwise: bool = False

    # Glicko-2
    deviation: float = 350
    max_deviation: float = 350
    volatility: float = 0.06
    max_volatility: float = 0.1
    tau: float = 0.5
    period_days: float = 7
    field_weight: float = 3

    # Expected rank
    damping: float = 0.5
    anchor: float = 1


DEFAULT_PRESET = "glicko2"
PRESETS = {
    "glicko2": Rules(GLICKO2),
    "elo": Rules(ELO),
    "elo-steady": Rules(
        ELO,
        start=800,
        maximum=2000,
        k_new_matches=10,
        k_settling=20,
        k_settling_matches=30,
        k_settled=10,
        pairwise=True,
    ),
    "expected-rank": Rules(EXPECTED_RANK),
}
