"""How a file was read and what importing it does, in words, for a terminal or a page."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
from django.utils.formats import date_format
from django.utils.translation import gettext as _
from rapidfuzz.distance import OSA
from rapidfuzz.process import cdist

from contests.importing.files import Source, Table
from contests.importing.headers import Columns
from contests.importing.layouts.base import Reader
from contests.importing.layouts.duels import DuelReader
from contests.importing.mapping import as_map, listed
from contests.importing.options import as_typed
from contests.importing.planning import Plan
from contests.importing.problems import Problem, printable
from contests.importing.records import FORFEIT, PLAYED, UNRATED, VOID
from contests.importing.spec import Spec
from contests.models import Player
from contests.names import search_key

MOST_COMPARISONS = 10_000_000
MOST_PAIRS = 20
SHORTEST_WITH_A_TYPO = 4

SAMPLE_ROWS = 3
SAMPLE_MATCHES = 5
NAMES_SHOWN = 100
STARTS_SHOWN = 1000
LISTED = 10


def lookalikes(plan: Plan) -> list[tuple[str, str]]:
    """Names one letter apart, or the same but for accents, punctuation and word order."""
    numbers = plan.enrolment.numbers
    names = {number: person.name for person, number in numbers.items() if number < 0}
    if not names:
        return []
    played = Counter(
        numbers[p] for i in plan.new for side in plan.records[i].sides for p in side.people
    )
    # A misspelling is a rare name, so with very many names the rarest are checked.
    new = sorted(names, key=lambda number: played[number])
    names |= dict(Player.objects.values_list("pk", "name"))
    everyone = list(names)
    new = new[: max(1, MOST_COMPARISONS // len(everyone))]
    keys = {number: _key(name) for number, name in names.items()}
    distances = cdist(
        [keys[number] for number in new],
        list(keys.values()),
        scorer=OSA.distance,
        score_cutoff=1,
        dtype=np.uint8,
    )
    pairs: dict[frozenset[int], tuple[str, str]] = {}
    for row, column in zip(*np.nonzero(distances <= 1), strict=True):
        one, other = new[row], everyone[column]
        if one != other and _could_be_a_typo(keys[one], keys[other]):
            pairs.setdefault(frozenset((one, other)), (names[one], names[other]))
        if len(pairs) > MOST_PAIRS * 10:
            break
    suspects = {number for pair in pairs for number in pair}
    for index in plan.new if pairs else ():
        together = suspects.intersection(map(numbers.__getitem__, plan.records[index].people))
        if len(together) > 1:  # two who met are two people
            pairs = {pair: found for pair, found in pairs.items() if not pair <= together}
            suspects = {number for pair in pairs for number in pair}
    return list(pairs.values())[:MOST_PAIRS]


def _key(name: str) -> str:
    return " ".join(sorted(re.findall(r"\w+", search_key(name)))) or name


def _could_be_a_typo(one: str, other: str) -> bool:
    """ "Bot 1" and "Bot 2" are not, nor are "Al" and "Ad"."""
    long_enough = one == other or max(len(one), len(other)) >= SHORTEST_WITH_A_TYPO
    return long_enough and re.findall(r"\d+", one) == re.findall(r"\d+", other)


@dataclass
class Report:
    """Filled in stage by stage, so that a refused file still shows how far it was read."""

    header: list[str] = field(default_factory=list)
    samples: list[list[str]] = field(default_factory=list)
    fields: dict[str, Columns] = field(default_factory=dict)
    columns: str = ""  # the same, as options
    chosen: dict[str, Columns] = field(default_factory=dict)
    answers: list[str] = field(default_factory=list)  # those that will be remembered
    matches: list[tuple[int, str]] = field(default_factory=list)
    tallies: list[tuple[str, int, int, int]] = field(default_factory=list)
    starts: list[tuple[str, str, str]] = field(default_factory=list)
    new_players: list[str] = field(default_factory=list)
    # `counts` name nobody, so they may be kept. `notes` may name players.
    counts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    more_new_players: bool = False
    creates_category: bool = False
    has_work: bool = False
    can_skip: bool = False  # the only problems are with rows that could be left out

    def add_table(self, source: Source, table: Table) -> None:
        self.header = [printable(name) for name in table.header]
        rows = islice(table.rows(), SAMPLE_ROWS)
        self.samples = [[printable(cell) for cell in cells] for _line, cells in rows]
        if table.other_sheets:
            message = _(
                'Read sheet "{sheet}", and not: {others}. You can choose another (--sheet).'
            )
            self.notes.append(message.format(sheet=table.sheet, others=_some(table.other_sheets)))
        if source.is_legacy_text:
            message = _(
                "Read the text as {encoding}. If accents look wrong, name another (--encoding)."
            )
            self.notes.append(message.format(encoding=source.text_encoding))

    def add_spec(self, spec: Spec) -> None:
        table = spec.table
        self.fields = {name: columns for name, columns in spec.columns.items() if name != "ignore"}
        self.columns = as_typed(as_map(table, *each) for each in self.fields.items())
        if unused := [c for c in sorted(spec.unused + spec["ignore"]) if table.header[c]]:
            self.notes.append(_("Columns not used: {0}.").format(listed(table, unused)))

    def add_reading(self, reading: Reader, unordered_rounds: set[str]) -> None:
        records = reading.records
        if records:
            first, last = (
                date_format(record.when, "j F Y") for record in (records[0], records[-1])
            )
            self.notes.append(_("Dates: {0} to {1}.").format(first, last))
        if isinstance(reading, DuelReader) and reading.first_side is not None:
            column = reading.table.label(reading.names[reading.first_side][0])
            self.notes.append(_('"{0}" is the first side (home or White).').format(column))
        if unordered_rounds:
            message = _("The order of these rounds is unknown, so row order was kept: {0}.")
            self.notes.append(message.format(_some(sorted(map(printable, unordered_rounds)))))
        if reading.totals:
            self.notes.append(_("Left out rows of totals: line {0}.").format(_some(reading.totals)))
        if reading.sets_left_out:
            message = _("Set scores are left out where they do not give the row's score: line {0}.")
            self.notes.append(message.format(_some(reading.sets_left_out)))

    def add_plan(self, plan: Plan, not_played: Sequence[int] = (), *, is_roster: bool) -> None:
        statuses = Counter(plan.records[index].status for index in plan.new)
        newcomers = plan.enrolment.resolver.newcomers
        always = {_("Matches added"): len(plan.new)} if not is_roster else {}
        always[_("Players created")] = len(newcomers)
        sometimes = {
            _("Forfeits, stored but not rated"): statuses[FORFEIT],
            _("Unrated or void, stored but not rated"): statuses[UNRATED] + statuses[VOID],
            _("Matches already on the site"): sum(plan.imported_before.values()) + len(plan.same),
            _("Changed matches replaced"): len(plan.replaced),
            _("Changed matches kept as they were"): len(plan.kept),
            _("Fixtures with no result and byes, left out"): len(not_played),
            _("Starting ratings set"): len(plan.starts),
            _("Players whose details are set"): len(plan.facts),
            _("Ids given to players already on the site"): len(plan.enrolment.resolver.new_ids),
            _("Rows skipped"): len({problem.line for problem in plan.problems}),
        }
        counts = always | {label: count for label, count in sometimes.items() if count}
        self.counts = [f"{label}: {count}" for label, count in counts.items()]
        self.skipped = [Problem.__str__(problem) for problem in plan.problems]
        self.new_players = [newcomer.name for newcomer in newcomers[:NAMES_SHOWN]]
        self.more_new_players = len(newcomers) > NAMES_SHOWN
        shown = [*plan.replaced, *plan.new[:SAMPLE_MATCHES]]
        self.matches = [(plan.records[i].line, plan.records[i].describe()) for i in shown]
        before = {person: f"{start.rating:g}" for person, start in plan.starts_before.items()}
        self.starts = [
            (person.name, f"{start.rating:g}", before.get(person, ""))
            for (_category, person), start in islice(plan.starts.items(), STARTS_SHOWN)
        ]

        for (column, reason), lines in plan.facts_left_out.items():
            message = _('Not taken from "{column}", on line {lines}. {reason}')
            where = {"column": printable(column), "lines": _some(lines)}
            self.notes.append(message.format(reason=reason, **where))
        if not_played:
            self.notes.append(_("No result on line {0}.").format(_some(sorted(not_played))))
        if targets := plan.targets:
            self.creates_category = not all(target.pk for target in targets)
            names = [t.name if t.pk else _("{0} (new)").format(t.name) for t in targets]
            self.notes.append(_("Category: {0}.").format(_some(names)))
        if plan.no_longer_listed:
            message = _(
                "Imported earlier, but no longer in the file: match {0}. "
                "They still count until you void or delete them."
            )
            self.notes.append(message.format(_some(plan.no_longer_listed)))
        if pairs := lookalikes(plan):
            message = _("Possible duplicates, kept apart (merge them in the admin): {0}.")
            self.notes.append(message.format("; ".join(f'"{a}" and "{b}"' for a, b in pairs)))
        joined = [name for name in self.new_players if any(mark in name for mark in "&+/")]
        if joined:
            message = _(
                '"{0}" was read as one name. If it is a team, say what joins them (--split).'
            )
            self.notes.append(message.format(joined[0]))

    def add_tallies(self, plan: Plan) -> None:
        """Each player's wins, draws and losses in the new matches, busiest first."""
        counts: dict[str, list[int]] = defaultdict(lambda: [0, 0, 0])
        for record in (plan.records[index] for index in plan.new):
            is_draw = all(side.place == 1 for side in record.sides)
            for side in record.sides if record.status == PLAYED else ():
                for person in side.people:
                    name = person.name + (person.external_id and f" ({person.external_id})")
                    counts[name][1 if is_draw else 0 if side.place == 1 else 2] += 1
        busiest = sorted(counts.items(), key=lambda each: -sum(each[1]))[:NAMES_SHOWN]
        self.tallies = [(name, won, drawn, lost) for name, (won, drawn, lost) in busiest]


def _some(items: Sequence[object]) -> str:
    listed = ", ".join(map(str, items[:LISTED]))
    more = len(items) - LISTED
    return _("{listed} and {more} more").format(listed=listed, more=more) if more > 0 else listed
