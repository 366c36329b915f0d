"""Reading and saving the tables of a round's sheet.

Each table carries what it showed, and what it has sent since without an answer. It is saved only if
it was changed, and only over one of those. So several phones can enter one round.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.utils import formats
from django.utils.dateparse import parse_date
from django.utils.translation import gettext as _

from arena_site.members.report_lines import ReportLine
from arena_site.posts.versions import version_of
from contests.formats.cards import NO_SCORES, Scores, TableResult
from contests.results import places_from_scores
from contests.running.dates import (
    UndatedRound,
    date_round,
    date_rounds_from,
    day_of,
    lacks_date,
    last_played,
)
from contests.running.recording import (
    Remedy,
    ResultsDependOnIt,
    enter_result,
    loose_match,
    use_match,
)
from contests.running.tournaments import SECOND_WON, Table, Tournament, read_tournament
from contests.set_scores import Sets, as_scores, read_sets, write_sets

DATE = forms.DateField(required=False)
SCORE = forms.FloatField(required=False, min_value=-1e9, max_value=1e9)
CHOICE = forms.TypedChoiceField(
    choices=[(result, result) for result in TableResult],
    coerce=TableResult,
    required=False,
    empty_value=None,
)


BY_PLACES = {
    (1, 2): TableResult.FIRST_WINS,
    (1, 1): TableResult.DRAW,
    (2, 1): TableResult.SECOND_WINS,
}


class Entry(NamedTuple):
    result: TableResult | None
    scores: Scores
    sets: Sets

    @classmethod
    def read(cls, texts: list[str], *, lower_wins: bool = False) -> "Entry":
        """The sets come last, so that their spaces survive a table's texts being joined."""
        result, first, second = [*texts, "", "", ""][:3]
        scores = typed = SCORE.clean(first), SCORE.clean(second)
        if sets := read_sets(" ".join(texts[3:])):
            scores, sets = as_scores(sets, lower_wins=lower_wins)
            if typed not in (NO_SCORES, scores):
                raise ValidationError(_("These sets give other scores. Clear the score boxes."))
        return cls(CHOICE.clean(result), scores, sets)


@dataclass
class Attempt:
    """What was entered for a table, and why it was not saved."""

    typed: list[str]
    error: str
    dependents: list[str] = field(default_factory=list)
    # Each is the value that a button sends as `answer`, and its label.
    answers: list[tuple[str, str]] = field(default_factory=list)
    # Kept while another phone's result is in the way, so that only an answer can replace that.
    shown: str = ""
    asks_for_date: bool = False


@dataclass
class TableForm:
    tournament: Tournament
    table: Table
    attempt: Attempt | None = None
    # What its players have reported, while that waits.
    reports: list[ReportLine] = field(default_factory=list)

    @property
    def stored(self) -> list[str]:
        scores = ["" if score is None else f"{score:.12g}" for score in self.table.scores]
        sets = write_sets(self.table.sets)
        return [self.table.result or "", *(["", ""] if sets else scores), sets]

    @property
    def typed(self) -> list[str]:
        """The result, the two scores and the sets, as the form shows them."""
        return self.attempt.typed if self.attempt else self.stored

    @property
    def shown(self) -> str:
        return (self.attempt and self.attempt.shown) or " ".join([seats(self.table), *self.stored])

    @property
    def heading(self) -> str:
        tournament, table = self.tournament, self.table
        about = tournament.stages.get(table.position)
        if tournament.groups and table.round not in tournament.bracket_rounds:
            about = _("Group %(name)s") % {"name": tournament.group_of[table.first.pk].name}
        parts = _("Table %d") % table.number, about, tournament.best_of_label(table.position)
        return " · ".join(filter(None, parts))

    @property
    def outcome(self) -> str:
        return _outcome(self.table, self.tournament.counted_result(self.table))


def _outcome(table: Table, result: TableResult | None) -> str:
    if table.is_void:
        return _("Voided: no points")
    words = {
        TableResult.FIRST_WINS: _("%(first)s won"),
        TableResult.DRAW: _("Drawn"),
        TableResult.SECOND_WINS: _("%(second)s won"),
        TableResult.FIRST_BY_FORFEIT: _("%(first)s won by forfeit"),
        TableResult.SECOND_BY_FORFEIT: _("%(second)s won by forfeit"),
        TableResult.DOUBLE_FORFEIT: _("Neither came"),
        None: "",
    }[result] % {"first": table.first, "second": table.second}
    winner_first = table.scores[::-1] if result in SECOND_WON else table.scores
    scores = "–".join(f"{score:.12g}" for score in winner_first if score is not None)
    return f"{words} {scores}".strip()


def seats(table: Table) -> str:
    return f"{table.first.pk}-{table.second.pk}"


def save_sheet(tournament: Tournament, round_: int, data: QueryDict) -> dict[int, Attempt]:
    """The attempts that failed, by table."""
    failed = {}
    for key in data:
        if not (key.startswith("shown-") and key[6:].isdecimal() and len(key) < 12):
            continue
        number = int(key[6:])
        seated, *shown = str(data[key]).split(" ", 4)
        typed = [
            str(data.get(f"{name}-{number}", "")) for name in ("result", "first", "second", "sets")
        ]
        if typed == shown and f"sent-{number}" not in data:
            continue
        table = tournament.tables.get((round_, number))
        if table is None or seats(table) != seated:
            raise ValidationError(_("The pairings have changed. Check them, and enter it again."))
        try:
            if lacks_date(tournament, round_):
                _take_date(tournament, round_, data)
            attempt = _save(tournament, table, typed, shown, data)
        except ResultsDependOnIt as question:
            attempt = _about_dependents(table, typed, question)
        except UndatedRound as question:
            answers = list(_date_answers(tournament, round_).items())
            attempt = Attempt(typed, question.messages[0], answers=answers, asks_for_date=True)
        except ValidationError as refusal:
            attempt = Attempt(typed, " ".join(refusal.messages), shown=str(data[key]))
        if attempt:
            failed[number] = attempt
        elif tournament.groups or (tournament.slots and table.win):  # later rounds may have moved
            tournament = read_tournament(tournament.contest)
    return failed


def _save(
    tournament: Tournament, table: Table, typed: list[str], shown: list[str], data: QueryDict
) -> Attempt | None:
    number, answer = table.number, data.get("answer", "")
    wanted = Entry.read(typed, lower_wins=tournament.contest.category.lower_score_wins)
    stored = Entry(table.result, table.scores, table.sets)
    replace_it = f"replace {number} {version_of(stored)}"
    sent = (texts.split(" ") for texts in data.getlist(f"sent-{number}"))
    if answer != replace_it and not any(_says(texts, stored) for texts in (typed, shown, *sent)):
        now = _outcome(table, table.result) or _("No result yet")
        error = _("Someone else has entered: %s.") % now
        answers = [(replace_it, _("Replace it with mine"))]
        return Attempt(typed, error, answers=answers, shown=str(data[f"shown-{number}"]))
    # People type the winner's points first, so first sets never overturn a winner who was tapped.
    tapped = typed[3] and stored.result and stored.scores == NO_SCORES
    if wanted.result == stored.result and wanted.scores != stored.scores and not tapped:
        if wanted.sets and wanted.scores[0] == wanted.scores[1]:
            raise ValidationError(
                _("The sets are level. Add the deciding one, or say how it ended.")
            )
        wanted = wanted._replace(result=_by_scores(tournament, table, wanted))
    if not wanted.result and not table.result and any(typed):
        raise ValidationError(_("Choose the result too."))
    remedy = {f"{each} {number}": each for each in Remedy}.get(answer)
    loose = loose_match(tournament, table) if wanted.result else None
    if loose and not remedy and answer != f"add {number}":
        match, filled = loose
        use_it = f"use {number} {match.pk}"
        if answer == use_it:
            use_match(tournament, filled, match)
            return None
        when = formats.date_format(match.played, "j F, H:i" if match.time_known else "j F")
        names = {"outcome": _outcome(filled, filled.result), "when": when}
        error = _("A match between them is already stored: %(outcome)s (%(when)s).") % names
        answers = [(use_it, _("Use that match")), (f"add {number}", _("That was another game"))]
        return Attempt(typed, error, answers=answers)
    enter_result(
        tournament,
        table.position,
        wanted.result,
        scores=wanted.scores,
        sets=wanted.sets,
        remedy=remedy,
    )
    return None


def _date_answers(tournament: Tournament, round_: int) -> dict[str, str]:
    day = day_of(last_played(tournament.contest, round_))
    shown = formats.date_format(day, "j F Y")
    return {
        "now": _("Today: date results as I enter them"),
        f"all {day}": _("On %s, as were all later rounds") % shown,
    }


def _take_date(tournament: Tournament, round_: int, data: QueryDict) -> None:
    answer = data.get("answer", "")
    if answer in _date_answers(tournament, round_):
        date_rounds_from(tournament, round_, parse_date(answer.removeprefix("all ")))
    elif answer.startswith("day ") and (day := DATE.clean(data.get(f"day-{answer[4:]}"))):
        date_round(tournament.contest, round_, day)


def _says(texts: list[str], entry: Entry) -> bool:
    try:
        return Entry.read(texts) == entry
    except ValidationError:
        return False


def _by_scores(tournament: Tournament, table: Table, entry: Entry) -> TableResult | None:
    """When only the scores were changed, the result follows. A bracket's winner survives a tie."""
    first, second = entry.scores
    if first is None or second is None or entry.result not in (None, *BY_PLACES.values()):
        return entry.result
    if first == second and table.round in tournament.bracket_rounds:
        return entry.result
    lower_wins = tournament.contest.category.lower_score_wins
    one, other = places_from_scores([first, second], lower_wins=lower_wins)
    return BY_PLACES[one, other]


def _about_dependents(table: Table, typed: list[str], question: ResultsDependOnIt) -> Attempt:
    answers = [(f"{remedy} {table.number}", remedy.label) for remedy in question.remedies]
    return Attempt(typed, question.heading, question.dependents, answers)
