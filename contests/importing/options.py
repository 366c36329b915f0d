"""What the person importing can say about a file, and the questions that call for it."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from contests.importing.problems import BadValue, Problem, Refused, printable, without_controls
from contests.importing.words import word

KEEP, REPLACE, ADD = "keep", "replace", "add"
RENUMBERED = "renumbered"
DECIMAL_MARKS = {"point": ".", "comma": ","}

# What a word can mean in each kind of cell. Most meanings are themselves words that are read.
_OUT = {"forfeit": _("Lost by forfeit"), "dnf": _("Did not finish"), "dns": _("Did not play")}
MEANINGS: dict[str, dict[str, Any]] = {
    "result": {
        "win": _("A win for the side listed first"),
        "draw": _("A draw"),
        "loss": _("A loss for the side listed first"),
        "forfeit": _("A forfeit"),
        "dns": _("Not played"),
        "number": _("The scores"),
    },
    "score": _OUT | {"number": _("A score")},
    "place": _OUT | {"number": _("A place, ahead of 1")},
    "status": {
        "played": _("Played and rated"),
        "forfeit": _("A forfeit"),
        "unrated": _("Played, but not rated"),
        "void": _("Void"),
        "postponed": _("Not played"),
    },
    "name": {"guest": _("A guest"), "nobody": _("Nobody"), "name": _("A player's name")},
}


@dataclass(frozen=True)
class Options:
    category: str = ""
    # For a category that does not exist yet.
    category_is_slug: bool = False
    system: str = ""
    provisional: int | None = None
    use_scores: bool = False
    seasons: str = ""
    lower_score_wins: bool = False
    # About files of this kind, and so remembered.
    mapping: dict[str, str] = field(default_factory=dict)
    means: dict[str, str] = field(default_factory=dict)  # "score:-1": "forfeit"
    encoding: str = ""
    date_order: str = ""
    date_format: str = ""
    zone: str = ""
    fill_down: bool = False
    decimal: str = ""
    split: str = ""
    first_side: bool = False
    listed_twice: bool = False
    rematches: bool = False
    sum_team_scores: bool = False
    latest_only: bool = False
    trust_ids: bool = False
    # About a contest.
    scoring: str = ""
    ids_are_names: bool = False
    ended: str = ""
    # About this file alone.
    afresh: bool = False
    sheet: str = ""
    header_line: int | None = None
    date: str = ""
    year: int | None = None
    player: str = ""
    skip_invalid: bool = False
    changed: str = ""
    lines: dict[str, str] = field(default_factory=dict)  # `changed`, for single rows

    def answered(self, answer: str) -> Self:
        """With one more option, written "date-order=dmy", "map=date=Day" or "fill-down"."""
        option, _equals, value = answer.partition("=")
        if option == "map":
            name, equals, columns = (part.strip() for part in value.partition("="))
            if not equals:
                raise _miswritten(answer, "FIELD=COLUMN, like --map date=Day")
            if (name := name.lower()) == "ignore" and self.mapping.get(name):
                columns = f"{self.mapping[name]},{columns}"
            return replace(self, mapping=self.mapping | {name: columns})
        key, _equals, said = value.rpartition("=")
        if option == "means":
            kind, _colon, text = key.partition(":")
            if said not in MEANINGS.get(kind, ()):
                ways = (f"{kind}:WORD={'|'.join(known)}" for kind, known in MEANINGS.items())
                raise _miswritten(answer, ", ".join(ways))
            return replace(self, means=self.means | {f"{kind}:{word(text)}": said})
        if option == "changed":
            if said not in (REPLACE, KEEP, ADD) or not re.fullmatch(rf"\d*|{RENUMBERED}", key):
                raise _miswritten(answer, "replace, keep or add, or LINE=replace for one row")
            if key:
                return replace(self, lines=self.lines | {key: said})
        given = int(value) if option in ("header-line", "year") else value or True
        change: dict[str, Any] = {option.replace("-", "_"): given}
        return replace(self, **change)


def _miswritten(answer: str, forms: str) -> Refused:
    return Refused(gettext("{0}: write it as {1}.").format(as_typed([answer]), forms))


def without_options(text: str) -> str:
    """A message names an option only in brackets, so that a page with a control can drop it."""
    return re.sub(r" \(--[^)]*\)", "", text)


def as_typed(answers: Iterable[str]) -> str:
    """Options as a shell takes them."""
    typed = []
    for option, _equals, value in (answer.partition("=") for answer in answers):
        quoted = shlex.quote(value)
        if quoted != value and not re.search(r'["$`\\!]', value):
            quoted = f'"{value}"'
        typed.append(f"--{option} {quoted}" if value else f"--{option}")
    return " ".join(typed)


class Answer(NamedTuple):
    label: str
    options: tuple[str, ...]


def answer(label: object, *options: str) -> Answer:
    return Answer(str(label), options)


@dataclass(frozen=True, slots=True)
class Question(Problem):
    """A problem that an option settles. A page shows the answers as controls."""

    answers: tuple[Answer, ...] = ()
    usage: str = ""  # for a terminal only
    versions: tuple[str, str] | None = None  # the file's and the site's
    # A row that has two good readings is not invalid, so --skip-invalid does not drop it.
    skippable: bool = False

    @property
    def text(self) -> str:
        return Problem.__str__(self)

    def __str__(self) -> str:
        lines = [self.text]
        if self.versions:
            lines += [gettext("In the file: %s") % self.versions[0]]
            lines += [gettext("On the site: %s") % self.versions[1]]
        lines += [f"{label}: {as_typed(options)}" for label, options in self.answers]
        return without_controls("\n  ".join(lines + self.usage.splitlines()))


class Unclear(BadValue):
    """One cell raises a question. Whoever catches this knows the line and the column."""

    def __init__(self, message: str, *answers: Answer, skippable: bool = False) -> None:
        super().__init__(message)
        self.answers, self.skippable = answers, skippable


def meanings(kind: str, text: str, only: str = "") -> list[Answer]:
    """The answers to "what does this word mean?". Without `only`, it cannot be a number."""
    if printable(text) != text:
        return []
    offered = only.split() or [each for each in MEANINGS[kind] if each != "number"]
    return [answer(MEANINGS[kind][each], f"means={kind}:{text}={each}") for each in offered]


def asked_once(problems: list[Problem]) -> list[Problem]:
    """A question that many rows raise stands once, at the first of them."""
    counts = Counter(each.answers for each in problems if isinstance(each, Question))
    kept = []
    for problem in problems:
        if isinstance(problem, Question) and problem.answers:
            if (more := counts.pop(problem.answers, 0) - 1) < 0:
                continue
            also = ngettext("{0} more row is like it.", "{0} more rows are like it.", more)
            problem = (
                replace(problem, message=f"{problem.message} {also.format(more)}")
                if more
                else problem
            )
        kept.append(problem)
    return kept
