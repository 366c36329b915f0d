"""What the person importing can say about a file. Each answers a question the importer asks."""

from dataclasses import dataclass, field

from django.utils.translation import gettext_lazy as _

KEEP, REPLACE, ADD = "keep", "replace", "add"

FIELD_NAMES = {
    "ignore": _("Nothing: ignore it"),
    "date": _("Date"),
    "side1": _("Side 1"),
    "side2": _("Side 2"),
    "score1": _("Score of side 1"),
    "score2": _("Score of side 2"),
    "result": _("Result"),
    "winner": _("Winner"),
    "loser": _("Loser"),
    "match": _("Match"),
    "player": _("Player"),
    "player_id": _("Player's id"),
    "team": _("Team"),
    "place": _("Place"),
    "score": _("Score"),
    "category": _("Category"),
    "round": _("Round"),
    "status": _("Status"),
    "neutral": _("Neutral venue"),
    "title": _("Title"),
    "id1": _("Id of side 1"),
    "id2": _("Id of side 2"),
    "first": _("Was first or at home"),
    "forfeit": _("Was a forfeit"),
    "remarks": _("Remarks"),
    "sides": _("All sides, as A,B;C,D"),
    "rating": _("Starting rating"),
    "deviation": _("Starting deviation"),
    "matches": _("Matches already played"),
}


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
