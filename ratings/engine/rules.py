"""The rules that all rating systems share, and the registered systems and presets."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ratings.engine.systems.base import System


@dataclass(frozen=True, slots=True)
class Rules:
    """Each system has a subclass, which sets `system` and adds the system's own parameters."""

    system: str = ""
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


# Both are filled by the `register` calls in this package's __init__.py.
SYSTEMS: "dict[str, type[System[Any]]]" = {}
PRESETS: dict[str, Rules] = {}
DEFAULT_PRESET = "glicko2"


def load_rules(values: Mapping[str, Any]) -> Rules:
    """The inverse of `asdict`. A missing value takes its default, the system included."""
    system = values.get("system", PRESETS[DEFAULT_PRESET].system)
    return SYSTEMS[system].rules_class(**values)
