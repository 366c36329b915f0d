"""The rows of one match, gathered into sides."""

from typing import NamedTuple

from django.utils.translation import gettext as _

from contests.importing.cells import BadRow
from contests.importing.layouts.base import listed_twice
from contests.importing.layouts.finishes import Finish
from contests.importing.mapping import Mapping
from contests.importing.options import Options
from contests.importing.problems import Problem, Refused
from contests.importing.records import FORFEIT, Person
from contests.importing.tables import Table


class Entrant(NamedTuple):
    line: int
    person: Person
    team: str
    finish: Finish
    first: bool


class Teams:
    def __init__(self, table: Table, mapping: Mapping, options: Options) -> None:
        self.column = table.label(mapping["team"][0]) if mapping["team"] else ""
        self.by_score = not mapping["place"] and not mapping["result"]
        self.sum_scores = options.sum_team_scores

    def sides(
        self, entrants: list[Entrant], lower_wins: bool
    ) -> tuple[list[tuple[tuple[Person, ...], Finish]], int | None]:
        """Each side with its finish, and which of them was first or at home."""
        teams: dict[str | int, list[Entrant]] = {}
        seen = set()
        for entrant in entrants:
            if entrant.person in seen:
                raise BadRow(listed_twice(entrant.person, entrant.line))
            seen.add(entrant.person)
            teams.setdefault(entrant.team or entrant.line, []).append(entrant)
        sides = [
            (tuple([member.person for member in members]), self._finish(members, lower_wins))
            for members in teams.values()
        ]
        first = [index for index, members in enumerate(teams.values()) if members[0].first]
        return sides, first[0] if len(first) == 1 else None

    def _finish(self, members: list[Entrant], lower_wins: bool) -> Finish:
        finish = members[0].finish
        if len(members) == 1:
            return finish
        if any(member.finish.status == FORFEIT for member in members):
            finish = finish._replace(status=FORFEIT)
        scores = [member.finish.score for member in members]
        if self.sum_scores and None not in scores:
            total = sum(score or 0 for score in scores)
            if self.by_score:
                return Finish(total if lower_wins else -total, total, finish.status)
            finish = finish._replace(score=total)
        elif len(set(scores)) > 1:
            finish = finish._replace(score=None)
        for member in members:
            if member.finish.order != finish.order:
                raise self._differ(member)
        return finish

    def _differ(self, member: Entrant) -> Refused:
        if self.by_score:
            message = _(
                "Teammates have different scores. Give --sum-team-scores to add them up, "
                "or --map team= if each player competes alone."
            )
        else:
            message = _(
                "Teammates have different places. Correct them, "
                "or give --map team= if each player competes alone."
            )
        # Not skippable: in the matches left, teammates would tie only by chance.
        return Refused(Problem(message, member.line, self.column, member.team))
