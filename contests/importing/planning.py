"""What an import would do, worked out before anything is stored."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from contests.importing import limits
from contests.importing.categories import Categories, Target
from contests.importing.comparing import Comparison
from contests.importing.layouts.base import LayoutReader, listed_twice
from contests.importing.options import ADD, KEEP, REPLACE
from contests.importing.problems import PROBLEMS_SHOWN, Problem, Refused
from contests.importing.receipts import claim_receipts, row_digests
from contests.importing.records import Person, Record, Start
from contests.models import Match, Player, StartingRating
from contests.players.resolver import PlayerResolver
from contests.results import result_of

# An export gives this id, with the player's slug, to namesakes who have no id of their own.
EXPORT_ID_PREFIX = "arena:"
"""Makes a category from a name and a slug. Its rating rules are not this app's to set."""


class Enrolment:
    """`numbers` holds a player's id, or a negative number for someone not stored yet."""

    def __init__(self, people: Iterable[Person]) -> None:
        # Ids first, so that a bare name is judged against every namesake in the file.
        ordered = sorted(people, key=lambda person: not person.external_id)
        self.roll = PlayerResolver([(person.name, person.external_id) for person in ordered])
        self.numbers: dict[Person, int] = {}
        self.refused: dict[Person, str] = {}
        for person in ordered:
            try:
                number = _exported_from_here(person)
                self.numbers[person] = number or self.roll.number(person.name, person.external_id)
            except ValidationError as error:
                self.refused[person] = " ".join(error.messages)


def _exported_from_here(person: Person) -> int | None:
    if not person.external_id.startswith(EXPORT_ID_PREFIX):
        return None
    slug = person.external_id.removeprefix(EXPORT_ID_PREFIX)
    found = Player.objects.filter(slug=slug, name_key=person.key, external_id=None)
    return found.values_list("pk", flat=True).first()


@dataclass
class Plan:
    """Records go by their index; `same`, `kept` and `replaced` pair them with match ids."""

    categories: Categories
    enrolment: Enrolment
    starts: dict[tuple[str, Person], Start]
    problems: list[Problem]
    records: Sequence[Record] = ()
    digests: Sequence[int] = ()
    new: list[int] = field(default_factory=list)
    same: dict[int, int] = field(default_factory=dict)
    kept: dict[int, int] = field(default_factory=dict)
    replaced: dict[int, int] = field(default_factory=dict)
    imported_before: int = 0
    no_longer_listed: list[int] = field(default_factory=list)
    continues: int | None = None

    @property
    def targets(self) -> list[Target]:
        """The categories that something is written to."""
        texts = {self.records[index].category: 0 for index in (*self.new, *self.replaced)}
        texts |= {text: 0 for text, _person in self.starts}
        return list(dict.fromkeys(self.categories[text] for text in texts))

    @property
    def is_empty(self) -> bool:
        roll = self.enrolment.roll
        rows = self.new or self.same or self.kept or self.replaced
        return not (rows or self.starts or roll.newcomers or roll.new_ids)


def plan_results(
    reading: LayoutReader, categories: Categories, file_name: str, file_digest: str
) -> Plan:
    records, options = reading.records, reading.options
    digests = row_digests(records)
    claims = claim_receipts(records, digests, categories)
    imported_before = len(records) - len(claims.fresh)
    enrolment = Enrolment(_people(records, claims.fresh, reading.starts))
    problems = list(reading.problems)
    fresh = len(claims.fresh)
    claims.fresh = [i for i in claims.fresh if _has_players(records[i], enrolment, problems)]

    comparison = Comparison(records, claims, categories, enrolment.numbers)
    no_longer_listed = comparison.compare(file_name, file_digest)
    changed, new = comparison.changed, comparison.unpaired()
    if options.changed == ADD:
        new = sorted([*new, *changed])
    elif options.changed == REPLACE and len(changed) > limits.REPLACED_MATCHES:
        message = _(
            "{count:,} rows have changed, which is over the limit of {limit}. "
            "Undo the earlier import in the admin, and import this file instead."
        )
        raise Refused(message.format(count=len(changed), limit=limits.REPLACED_MATCHES))
    elif not options.changed:
        problems += _disagreements(records, changed)

    replaced = changed if options.changed == REPLACE else {}
    starts = _missing_starts(reading.starts, enrolment, categories, problems)
    if len(new) + len(replaced) < fresh:
        # Whoever is only in rows that are left out is not created.
        enrolment = Enrolment(_people(records, [*new, *replaced], starts))
    return Plan(
        categories,
        enrolment,
        starts,
        sorted(problems, key=lambda problem: problem.line or 0),
        records=records,
        digests=digests,
        new=new,
        same=comparison.same,
        kept=changed if options.changed == KEEP else {},
        replaced=replaced,
        imported_before=imported_before,
        no_longer_listed=no_longer_listed,
        continues=comparison.continues,
    )


def _people(
    records: list[Record], indexes: list[int], starts: Iterable[tuple[str, Person]]
) -> list[Person]:
    people = {person for i in indexes for side in records[i].sides for person in side.people}
    people.update(person for _category, person in starts)
    return sorted(people, key=lambda person: (person.line, person.key, person.external_id))


def _has_players(record: Record, enrolment: Enrolment, problems: list[Problem]) -> bool:
    """Two names can turn out to be one player, and one name to be two."""
    seen = set()
    for side in record.sides:
        for person in side.people:
            if (number := enrolment.numbers.get(person)) is None:
                problems.append(Problem(enrolment.refused[person], record.line, value=person.name))
                return False
            if number in seen:
                problems.append(listed_twice(person, record.line))
                return False
            seen.add(number)
    return True


def _missing_starts(
    starts: dict[tuple[str, Person], Start],
    enrolment: Enrolment,
    categories: Categories,
    problems: list[Problem],
) -> dict[tuple[str, Person], Start]:
    """A file of results never overrides a starting rating that the site has."""
    stored = set(StartingRating.objects.values_list("category_id", "player_id")) if starts else ()
    missing = {}
    for (text, person), start in starts.items():
        if person in enrolment.refused:
            problems.append(Problem(enrolment.refused[person], person.line, value=person.name))
        elif (categories[text].pk, enrolment.numbers[person]) not in stored:
            missing[text, person] = start
    return missing


def _disagreements(records: list[Record], changed: dict[int, int]) -> list[Problem]:
    message = _(
        "This row disagrees with match {id}{summary}, which seems to be the same match. "
        "Give --changed replace to take the file's version, --changed keep to keep the site's, "
        "or --changed add if they are different matches."
    )
    shown = Match.objects.in_bulk(list(changed.values())[:PROBLEMS_SHOWN])
    return [
        Problem(message.format(id=pk, summary=_summary(shown.get(pk))), records[index].line)
        for index, pk in changed.items()
    ]


def _summary(match: Match | None) -> str:
    if match is None:
        return ""
    sides = sorted(result_of(match).sides, key=lambda side: side.place)
    listed = [
        f"{side.place}. {' & '.join(player.name for player in side.players)}"
        + ("" if side.score is None else f" ({side.score:g})")
        for side in sides[:4]
    ]
    return f" [{match.played:%Y-%m-%d}: {', '.join(listed)}{', …' if sides[4:] else ''}]"
