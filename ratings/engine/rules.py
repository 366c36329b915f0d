"""The rules that all rating systems share, and the registered systems and presets."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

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

    # Those of the settings above that the system does without. They keep their defaults.
    unused: ClassVar[tuple[str, ...]] = ()

    def __post_init__(self) -> None:
        for name in self.unused:
            object.__setattr__(self, name, getattr(Rules(), name))


# Both are filled by the `register` calls in this package's __init__.py.
SYSTEMS: "dict[str, type[System[Any]]]" = {}
PRESETS: dict[str, Rules] = {}
DEFAULT_PRESET = "adaptive"


def load_rules(values: Mapping[str, Any]) -> Rules:
    """The inverse of `asdict`. A missing value takes its default."""
    # Release 0.1.0 could store a ledger's rules as {}, which meant Glicko-2.
    return SYSTEMS[values.get("system", "glicko2")].rules_class(**values)
