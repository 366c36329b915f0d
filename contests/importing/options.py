"""What the person importing can say about a file. Each answers a question the importer asks."""

from dataclasses import dataclass, field

KEEP, REPLACE, ADD = "keep", "replace", "add"


@dataclass(frozen=True)
class Options:
    category: str = ""
    # For a category that does not exist yet.
    category_is_slug: bool = False
    system: str = ""
    provisional: int | None = None
    mapping: dict[str, str] = field(default_factory=dict)
    encoding: str = ""
    sheet: str = ""
    header_line: int | None = None
    date_order: str = ""
    date: str = ""
    year: int | None = None
    fill_down: bool = False
    decimal: str = ""
    split: str = ""
    first_side: bool = False
    listed_twice: bool = False
    sum_team_scores: bool = False
    lower_score_wins: bool = False
    skip_invalid: bool = False
    changed: str = ""
