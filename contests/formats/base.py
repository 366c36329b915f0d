"""What the rest of Arena may ask of a format, and the base classes of tournaments."""

from abc import abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, ClassVar, NamedTuple, Protocol

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator
from pydantic.config import JsonDict

from contests.formats.cards import Card, Points
from contests.formats.tiebreaks import EntrantStanding, TieBreak, standings

MAX_ROUNDS = 999
# Among the rounds that a withdrawal gives up, this stands for the claim to go through from a group.
QUALIFYING = 0
MAX_BEST_OF = 35

Position = tuple[int, int]  # round and table, both from 1
Pairs = list[tuple[int, int]]  # top table first; the first of a pair moves first


def gettext_noop(text: str) -> str:
    """Mark text for makemessages. It is translated where it is shown."""
    return text


TIE_BREAK_NAMES = {
    TieBreak.BUCHHOLZ_CUT1: gettext_noop("Buchholz cut-1"),
    TieBreak.BUCHHOLZ: gettext_noop("Buchholz"),
    TieBreak.SONNEBORN_BERGER: gettext_noop("Sonneborn-Berger"),
    TieBreak.HEAD_TO_HEAD: gettext_noop("Head to head"),
    TieBreak.WINS: gettext_noop("Wins"),
    TieBreak.SCORE_DIFFERENCE: gettext_noop("Score difference"),
    TieBreak.SCORE_FOR: gettext_noop("Score for"),
    TieBreak.RATING_CHANGE: gettext_noop("Rating change"),
}


class Format(BaseModel):
    """A format with one contest's settings, which are its pydantic fields.

    A contest stores the settings of all formats in one JSON object, so that a draft can change
    its format and lose none. Formats that share a setting's name must share its definition.
    """

    model_config = ConfigDict(frozen=True, validate_default=True)

    name: ClassVar[str]
    label: ClassVar[str]
    most_entrants: ClassVar[int | None] = None
    is_tournament: ClassVar[bool] = False
    is_judged: ClassVar[bool] = False
    has_bracket: ClassVar[bool] = False
    has_groups: ClassVar[bool] = False
    takes_byes: ClassVar[bool] = False
    takes_late_entries: ClassVar[bool] = False

    # The settings form: a heading (by default the label), and rows that come before the rest.
    settings_heading: ClassVar[str] = ""
    settings_rows: ClassVar[tuple[tuple[str, ...], ...]] = ()
    # Whole numbers and yes-or-no settings that are also offered beside Start, with their wording.
    start_options: ClassVar[Mapping[str, str]] = {}
    # The organiser's page for entering results. Without one, places are typed under Entrants.
    results_page: ClassVar[str] = ""

    # The columns of the standings.
    totals: ClassVar[tuple[str, ...]] = ()
    exported_tie_breaks: ClassVar[tuple[TieBreak, ...]] = ()
    shows_problems: ClassVar[bool] = False
    scores_runs: ClassVar[bool] = False  # a submission has a score as well as a verdict

    @classmethod
    def fits(cls, entrants: int) -> bool:
        return cls.most_entrants is None or entrants <= cls.most_entrants

    @property
    def tie_break_order(self) -> Sequence[TieBreak]:
        return ()


class Plan(NamedTuple):
    format: str
    rounds: int
    matches: int
    suggested: bool = False


@dataclass(frozen=True)
class Situation:
    """All that decides a round's pairings. Entrants are numbered from 1, in seeding order."""

    round: int
    rounds: int  # as planned
    present: list[int]
    cards: dict[int, Card]
    pairing_byes: dict[int, int]  # by round, who was left over


@dataclass(frozen=True)
class Round:
    pairs: Pairs
    bye: int | None
    lots: dict[str, str] = field(default_factory=dict)  # settings that were drawn, to be stored


class NoLegalRound(Exception):
    """Every way to pair the round breaks an absolute rule. Any other reason is its message."""


class Win(NamedTuple):
    winner: int
    loser: int


class Seat(NamedTuple):
    """An entrant; or nobody, either for good (`settled`) or until an earlier match is played."""

    entrant: int | None = None
    settled: bool = True


class RoundName(NamedTuple):
    """Untranslated text, and the numbers that fill its placeholders."""

    text: str
    numbers: tuple[int, ...] = ()


class Origin(NamedTuple):
    """Where a seat is filled from: untranslated text, and what fills its placeholders."""

    text: str
    values: Mapping[str, int | str]


@dataclass(frozen=True)
class Slot:
    """One match of a bracket, whether or not its entrants are known yet."""

    round: int
    table: int
    first: Seat
    second: Seat
    winner: Seat
    loser: Seat
    played: bool
    round_name: RoundName
    stage: str = ""  # the match's own name, if it has one, such as "Final"
    for_third_place: bool = False
    section: str = ""  # the part of the bracket, if it has several
    row: tuple[int, int] = 0, 1  # its place from the top, among so many if there were no byes
    origins: tuple[Origin | None, Origin | None] = None, None

    @property
    def position(self) -> Position:
        return self.round, self.table

    @property
    def entrants(self) -> list[int]:
        return [seat.entrant for seat in (self.first, self.second) if seat.entrant is not None]


@dataclass(frozen=True)
class Group:
    name: str
    standings: list[EntrantStanding]  # best first
    going_through: list[int]  # as things stand, until it is settled
    settled: bool
    by_hand: bool  # the organiser gave the order
    by_seed: bool  # a place in the knockout rests on a tie that only seeding breaks


class Results(Protocol):
    """What a format may read of a tournament so far."""

    @property
    def seeds(self) -> list[int]: ...
    @property
    def forfeited_rounds(self) -> Mapping[int, Collection[int]]:
        """By entrant: the rounds that they gave up by withdrawing."""

    @property
    def wins(self) -> dict[Position, Win]: ...
    @property
    def cards(self) -> dict[int, Card]: ...
    @property
    def group_places(self) -> dict[int, int]:
        """By entrant, where the organiser has ruled."""

    @property
    def groups(self) -> list[Group]:
        """The result of `group_tables`, which therefore must not read it, or the slots."""

    @property
    def slots(self) -> list[Slot]:
        """The result of `bracket`, which therefore must not read it."""


def _best_of_field(title: str, description: str) -> int | None:
    heading: JsonDict = {"heading": gettext_noop("Best of several games")}
    return Field(
        default=None,
        ge=1,
        le=MAX_BEST_OF,
        title=title,
        description=description,
        json_schema_extra=heading,
    )


class TournamentFormat(Format):
    """Many duels, each rated as a match.

    Its tables come from `schedule` at the start, from `pair_round` one round at a time, or from
    `bracket` as results arrive. A bracket may follow rounds of either other kind.
    """

    is_tournament = True
    results_page = "round"
    pairs_by_round: ClassVar[bool] = False
    # The tabs of the public page: any of standings, pairings, crosstable, groups and bracket.
    views: ClassVar[tuple[str, ...]] = "standings", "pairings", "crosstable"
    crosstable_by_opponent: ClassVar[bool] = False  # otherwise by round

    best_of: int | None = _best_of_field(
        gettext_noop("every table is best of"),
        gettext_noop("If empty, any score is taken. A round’s own sheet can set another number."),
    )
    semi_final_best_of: int | None = _best_of_field(
        gettext_noop("from the semi-finals, best of"),
        gettext_noop("In double elimination, from the winners’ final and the losers’ final."),
    )
    final_best_of: int | None = _best_of_field(
        gettext_noop("the final is best of"),
        gettext_noop("In double elimination, the grand final and its reset."),
    )
    best_of_by_round: dict[
        Annotated[int, Field(ge=1, le=MAX_ROUNDS)], Annotated[int, Field(ge=1, le=MAX_BEST_OF)]
    ] = Field(default={}, title=gettext_noop("best of, by round"))

    @property
    def records_first_move(self) -> bool:
        return False

    @property
    def usual_side_names(self) -> tuple[str, ...]:
        """Untranslated. For a category that has no words of its own."""
        return ()

    @abstractmethod
    def plan(self, entrants: int) -> Plan: ...

    @abstractmethod
    def standings(
        self, results: Results, rating_changes: Mapping[int, float]
    ) -> list[EntrantStanding]: ...

    def planned_rounds(self, seeded: int, late: int) -> int:
        return self.plan(seeded).rounds

    def schedule(self, seeds: Sequence[int]) -> list[Pairs]:
        """The rounds that are fixed at the start."""
        return []

    def reason_not_to_start(self, entrants: int) -> str:
        """Untranslated. Empty if the settings suit a field of this size."""
        return ""

    def group_tables(self, results: Results) -> list[Group]:
        """Needs `has_groups`."""
        return []

    def bracket(self, results: Results) -> list[Slot]:
        """Every slot, round by round. Needs `has_bracket`."""
        return []

    def pair_round(self, situation: Situation) -> Round:
        """The next round. Needs `pairs_by_round`."""
        raise NoLegalRound

    def moves_first(self, card: Card, opponent: Card) -> bool:
        """Whether the holder of `card` moves first at a table that is arranged by hand."""
        return True


class PointsTournament(TournamentFormat):
    """A tournament ranked by points for each result, and then by tie-breaks."""

    settings_heading = gettext_noop("Swiss, round robin and groups")
    settings_rows: ClassVar[tuple[tuple[str, ...], ...]] = (
        ("win_points", "draw_points", "loss_points"),
    )
    totals: ClassVar[tuple[str, ...]] = ("points",)
    exported_tie_breaks: ClassVar[tuple[TieBreak, ...]] = (
        TieBreak.BUCHHOLZ_CUT1,
        TieBreak.BUCHHOLZ,
        TieBreak.SONNEBORN_BERGER,
    )
    usual_tie_breaks: ClassVar[tuple[TieBreak, ...]] = ()

    win_points: float = Field(default=1, ge=0, le=100, title=gettext_noop("points for a win"))
    draw_points: float = Field(default=0.5, ge=0, le=100, title=gettext_noop("for a draw"))
    loss_points: float = Field(default=0, ge=0, le=100, title=gettext_noop("for a loss"))
    tie_breaks: tuple[TieBreak, ...] = Field(
        default=(),
        title=gettext_noop("Tie-breaks, in order"),
        description=gettext_noop(
            "If empty, a Swiss uses Buchholz cut-1, Buchholz and Sonneborn-Berger, and a round "
            "robin or a group Sonneborn-Berger, head to head and wins. "
            "Where results have scores, score "
            "difference and score for follow."
        ),
    )
    direct_encounter: bool = Field(
        default=True,
        title=gettext_noop("head to head follows FIDE’s direct encounter"),
        description=gettext_noop(
            "It is applied again to those still tied. Otherwise it is applied once, "
            "and only if all who are tied have met."
        ),
    )
    has_first_move: bool = Field(
        default=True,
        title=gettext_noop("one side moves first"),
        description=gettext_noop(
            "Has White, serves or plays at home. It is recorded with each match."
        ),
    )

    @field_validator("loss_points")
    @classmethod
    def check_points(cls, loss: float, valid: ValidationInfo) -> float:
        win, draw = valid.data.get("win_points"), valid.data.get("draw_points")
        if win is not None and draw is not None and (win == loss or not loss <= draw <= win):
            raise ValueError(
                gettext_noop(
                    "A win must be worth more than a loss, and a draw must lie between them."
                )
            )
        return loss

    @property
    def points(self) -> Points:
        return Points(self.win_points, self.draw_points, self.loss_points)

    @property
    def tie_break_order(self) -> Sequence[TieBreak]:
        return self.tie_breaks or self.usual_tie_breaks

    @property
    def records_first_move(self) -> bool:
        return self.has_first_move

    def standings(
        self, results: Results, rating_changes: Mapping[int, float]
    ) -> list[EntrantStanding]:
        return standings(
            results.cards,
            self.points,
            self.tie_break_order,
            rating_changes=rating_changes,
            round_robin=not self.pairs_by_round,
            direct_encounter=self.direct_encounter,
        )
