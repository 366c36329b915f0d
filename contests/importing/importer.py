"""One file, from its bytes to the database. The commands and the admin both come through here.

A file becomes a spec (`spec`), then records (`layouts`), then a plan (`planning`), then rows
(`saving`).
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from django.utils import timezone
from django.utils.translation import gettext as _

from contests.core.progress import Progress, no_progress
from contests.importing.categories import Categories, CreateCategory, name_chess_sides
from contests.importing.files import Source
from contests.importing.import_lock import importing
from contests.importing.layouts.duels import DuelReader
from contests.importing.layouts.fields import (
    FieldReader,
    ParticipantReader,
    check_places_follow_scores,
)
from contests.importing.layouts.roster import RosterReader
from contests.importing.mapping import FIELDS, Layout, chosen_columns
from contests.importing.options import Options, Question, asked_once
from contests.importing.people import check_not_garbled
from contests.importing.pgn import is_pgn
from contests.importing.planning import Plan, plan_results, plan_roster
from contests.importing.problems import Refused
from contests.importing.report import Report
from contests.importing.rounds import put_in_order
from contests.importing.saving import Saver
from contests.importing.spec import (
    ROSTER_FIELDS,
    headers_digest,
    open_remembered,
    propose_columns,
    recalled,
    settle,
)
from contests.models import Import

READERS = {
    Layout.DUEL: DuelReader,
    Layout.PARTICIPANT: ParticipantReader,
    Layout.ROSTER: RosterReader,
}


class Importer:
    """Raises `Refused` and stores nothing if the file is not good. `report` is kept either way."""

    def __init__(
        self,
        source: Source,
        file_name: str,
        options: Options,
        *,
        is_roster: bool = False,
        progress: Progress = no_progress,
    ) -> None:
        self.source, self.file_name, self.options = source, file_name, options
        self.is_roster, self.progress = is_roster, progress
        self.report = Report()
        self.category_slugs: list[str] = []
        self._digest = ""

    def preview(self) -> None:
        self.report.add_tallies(self._check(self._plan_maker()()))

    def run(self, create_category: CreateCategory, shown: list[str] | None = None) -> Import | None:
        """Returns None if the file holds nothing new. `shown` are the counts of its preview."""
        make_plan = self._plan_maker()
        # Planned only once its turn has come: the import before it may have added these rows.
        with importing(self.file_name, self._digest, self.progress) as source:
            plan = self._check(make_plan())
            if shown not in (None, self.report.counts):
                raise Refused(_("The site has changed since the preview. Read the file again."))
            if not self.report.has_work:
                return None
            source.headers, source.spec = self._headers, self.spec.to_remember()
            saver = Saver(plan, source, self.progress)
            saver.save(create_category, timezone.get_current_timezone_name())
        if is_pgn(self.source):
            name_chess_sides(self.category_slugs)
        return source

    def read(self) -> None:
        """Set `spec` and `reading`. `options` gains what is remembered of such files."""
        given, report = self.options, self.report
        self.progress(_("Opening the file"), 0, 0)
        self.source, table, remembered = open_remembered(
            self.source, given, Categories(given).named, is_roster=self.is_roster
        )
        if remembered:
            self.options = replace(recalled(given, remembered), afresh=True)
            report.notes.append(_("The answers given for these headers last time were used."))
        self._headers = headers_digest(table, is_roster=self.is_roster)
        report.add_table(self.source, table)
        if not report.samples and not any(line > table.header_line for line, _c in table.read()):
            raise Refused(_("The file has no rows below its header."))
        fields = ROSTER_FIELDS if self.is_roster else FIELDS
        report.chosen = chosen_columns(table, self.options.mapping, fields)
        self.spec = spec = propose_columns(table, self.options, is_roster=self.is_roster)
        report.add_spec(spec)
        # An answer is worth keeping even if the file has no new row.
        self._has_new_answers = bool(self._headers) and spec.to_remember() != remembered
        settle(spec, given)
        if self.options.decimal:
            self.options = replace(self.options, decimal=spec.options.decimal)
        report.answers = spec.as_answers()

        categories = Categories(self.options, spec.rules)
        self.reading = READERS.get(spec.layout, FieldReader)(spec, categories)
        self.reading.read(self.progress)
        check_places_follow_scores(self.reading)

    def _plan_maker(self) -> Callable[[], Plan]:
        self.read()
        reading, categories = self.reading, partial(Categories, self.options, self.spec.rules)
        if isinstance(reading, RosterReader):
            return lambda: plan_roster(reading, categories())
        self.report.add_reading(reading, put_in_order(reading.records))
        self._digest = self.source.digest(reading.table.sheet)
        return lambda: plan_results(reading, categories(), self.file_name, self._digest)

    def _check(self, plan: Plan) -> Plan:
        check_not_garbled(self.source, plan.enrolment.numbers)
        open_questions = [p for p in plan.problems if isinstance(p, Question) and not p.skippable]
        if open_questions or (plan.problems and not self.options.skip_invalid):
            self.report.can_skip = not open_questions
            raise Refused(asked_once(plan.problems))
        self.report.add_plan(plan, self.reading.not_played, is_roster=self.is_roster)
        known = self._has_new_answers and plan.categories.named
        self.report.has_work = not plan.is_empty or bool(known)
        self.category_slugs = [target.slug for target in plan.targets]
        return plan
