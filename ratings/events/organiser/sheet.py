"""A round's results as one form.

Each table carries what it showed when it was drawn, and only those that differ from that are
saved. So two organisers can enter one round from two phones without undoing each other.
"""

from dataclasses import dataclass, field

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.utils.translation import gettext as _

from contests.events.recording import Remedy, ResultsDependOnIt, enter_result, stage
from contests.events.tables import Table
from contests.events.tournaments import Tournament, read_tournament
from contests.formats.cards import Result

SCORE = forms.FloatField(required=False, min_value=-1e9, max_value=1e9)
CHOICE = forms.TypedChoiceField(
    choices=[(result, result) for result in Result], coerce=Result, required=False, empty_value=None
)


@dataclass
class Attempt:
    """What was entered for a table, and why it was not saved."""

    typed: list[str]
    error: str
    dependents: list[str] = field(default_factory=list)
    can_hand_over: bool = False


@dataclass
class Card:
    tournament: Tournament
    table: Table
    attempt: Attempt | None = None

    @property
    def stored(self) -> list[str]:
        scores = ["" if score is None else f"{score:.12g}" for score in self.table.scores]
        return [self.table.result or "", *scores]

    @property
    def typed(self) -> list[str]:
        """The result and the two scores, as the form shows them."""
        return self.attempt.typed if self.attempt else self.stored

    @property
    def shown(self) -> str:
        return " ".join([_seats(self.table), *self.stored])

    @property
    def heading(self) -> str:
        if self.tournament.is_knockout and self.table.round == self.tournament.last_round:
            return stage(self.tournament, self.table)
        return _("Table %d") % self.table.number

    @property
    def outcome(self) -> str:
        if self.table.is_void:
            return _("Voided: no points")
        names = {"first": self.table.first, "second": self.table.second}
        return {
            Result.FIRST_WINS: _("%(first)s won"),
            Result.DRAW: _("Drawn"),
            Result.SECOND_WINS: _("%(second)s won"),
            Result.FIRST_BY_FORFEIT: _("%(first)s won by forfeit"),
            Result.SECOND_BY_FORFEIT: _("%(second)s won by forfeit"),
            Result.DOUBLE_FORFEIT: _("Neither came"),
            None: "",
        }[self.tournament.counted_result(self.table)] % names


def _seats(table: Table) -> str:
    return f"{table.first.pk}-{table.second.pk}"


def save_sheet(tournament: Tournament, round_: int, data: QueryDict) -> dict[int, Attempt | None]:
    """For each table that was changed: None if it is saved, and otherwise the failed attempt."""
    outcomes: dict[int, Attempt | None] = {}
    remedies = {f"{remedy} ": remedy for remedy in Remedy}
    for key in data:
        if not (key.startswith("shown-") and key[6:].isdecimal() and len(key) < 12):
            continue
        number = int(key[6:])
        seats, *shown = str(data[key]).split(" ")
        typed = [str(data.get(f"{name}-{number}", "")) for name in ("result", "first", "second")]
        if typed == shown:
            continue
        table = tournament.tables.get((round_, number))
        if table is None or _seats(table) != seats:
            raise ValidationError(_("The pairings have changed. Check them, and enter it again."))
        remedy = remedies.get(data.get("remedy", "").removesuffix(str(number)))
        outcomes[number] = _save(tournament, table, typed, remedy)
        if tournament.is_knockout and table.win:  # a correction may have moved later rounds
            tournament = read_tournament(tournament.contest)
    return outcomes


def _save(
    tournament: Tournament, table: Table, typed: list[str], remedy: Remedy | None
) -> Attempt | None:
    try:
        result, scores = CHOICE.clean(typed[0]), (SCORE.clean(typed[1]), SCORE.clean(typed[2]))
        if not result and not table.result and any(typed):
            raise ValidationError(_("Choose the result too."))
        enter_result(tournament, table.position, result, scores=scores, remedy=remedy)
    except ResultsDependOnIt as question:
        error = _("Later results depend on this one:")
        return Attempt(typed, error, question.dependents, question.flipped)
    except ValidationError as refusal:
        return Attempt(typed, " ".join(refusal.messages))
    return None
