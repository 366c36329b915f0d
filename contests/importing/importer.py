"""One file, from its bytes to the database. The commands and the admin both come through here."""

import hashlib
from collections.abc import Callable
from functools import partial

from django.utils import timezone
from django.utils.translation import gettext as _

from contests.core.progress import Progress, no_progress
from contests.importing.categories import Categories, CreateCategory
from contests.importing.files import Source
from contests.importing.import_lock import importing
from contests.importing.mapping import map_columns
from contests.importing.options import Options
from contests.importing.people import check_not_garbled
from contests.importing.planning import Plan, plan_results
from contests.importing.problems import Refused
from contests.importing.reading import open_results, put_in_order, read_results
from contests.importing.report import Report
from contests.importing.roster import map_roster, open_roster, plan_roster
from contests.importing.saving import Saver
from contests.models import Import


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
        self._not_played: list[int] = []
        self._digest = ""

    def preview(self) -> None:
        self._check(self._read()())

    def run(self, create_category: CreateCategory) -> Import | None:
        """Returns None if the file holds nothing new."""
        make_plan = self._read()
        # Planned only once its turn has come: the import before it may have added these rows.
        with importing(self.file_name, self._digest, self.progress) as source:
            plan = self._check(make_plan())
            if plan.is_empty:
                return None
            saver = Saver(plan, source, self.progress)
            saver.save(create_category, timezone.get_current_timezone_name())
        return source

    def _read(self) -> Callable[[], Plan]:
        options, report = self.options, self.report
        self.progress(_("Opening the file"), 0, 0)
        table = (open_roster if self.is_roster else open_results)(self.source, options)
        report.add_table(self.source, table)
        if not report.samples and not any(line > table.header_line for line, _c in table.read()):
            raise Refused(_("The file has no rows below its header."))
        if self.is_roster:
            columns = map_roster(table, options)
            report.add_columns(table, columns)
            return partial(plan_roster, table, columns, options)

        mapping = map_columns(table, options.mapping)
        report.add_columns(table, mapping.columns)
        reading = read_results(
            table, mapping, options, Categories(options).lower_wins, self.progress
        )
        report.add_reading(reading, put_in_order(reading.records))
        self._not_played = reading.not_played
        with self.source.path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
        digest.update(table.sheet.encode())
        self._digest = digest.hexdigest()
        return lambda: plan_results(reading, Categories(options), self.file_name, self._digest)

    def _check(self, plan: Plan) -> Plan:
        check_not_garbled(self.source, plan.enrolment.numbers)
        if plan.problems and not self.options.skip_invalid:
            self.report.can_skip = True
            raise Refused(plan.problems)
        self.report.add_plan(plan, self._not_played, is_roster=self.is_roster)
        self.category_slugs = [target.slug for target in plan.targets]
        return plan
