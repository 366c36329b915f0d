"""What an import would do, worked out before anything is stored."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from contests.importing import limits
from contests.importing.categories import Categories, Target
from contests.importing.comparing import Comparison
from contests.importing.layouts.base import Reader, listed_twice
from contests.importing.layouts.roster import Member, RosterReader
from contests.importing.options import ADD, KEEP, RENUMBERED, REPLACE, Options, Question, answer
from contests.importing.problems import PROBLEMS_SHOWN, Problem, Refused
from contests.importing.receipts import claim_receipts, row_digests
from contests.importing.records import Person, Record, Side, Start
from contests.importing.undoing import stored_starts
from contests.models import Match, Player, StartingRating
from contests.players.facts import UNKNOWN, Facts, facts_of, news_in
from contests.players.mentions import TitleFilter
from contests.players.resolver import PlayerResolver
from contests.results import result_of

# An export gives this id, with the player's slug, to namesakes who have no id of their own.
EXPORT_ID_PREFIX = "arena:"


class Enrolment:
    """`numbers` holds a player's id, or a negative number for someone not stored yet."""

    def __init__(self, people: Iterable[Person]) -> None:
        # Ids first, so that a bare name is judged against every namesake in the file.
        ordered = sorted(people, key=lambda person: not person.external_id)
        self.resolver = PlayerResolver([(person.name, person.external_id) for person in ordered])
        self.numbers: dict[Person, int] = {}
        self.refused: dict[Person, str] = {}
        for person in ordered:
            try:
                number = _exported_from_here(person)
                self.numbers[person] = number or self.resolver.number(
                    person.name, person.external_id
                )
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
    # How many of its rows each earlier import gave, and the starting ratings that it replaces.
    imported_before: dict[int, int] = field(default_factory=dict)
    starts_before: dict[Person, Start] = field(default_factory=dict)
    no_longer_listed: list[int] = field(default_factory=list)
    continues: int | None = None
    # The facts that change, and the lines of those not taken, by column and reason.
    facts: dict[Person, Facts] = field(default_factory=dict)
    facts_left_out: dict[tuple[str, str], list[int]] = field(default_factory=dict)

    @property
    def targets(self) -> list[Target]:
        """The categories that something is written to."""
        texts = {self.records[index].category: 0 for index in (*self.new, *self.replaced)}
        texts |= {text: 0 for text, _person in self.starts}
        return list(dict.fromkeys(self.categories[text] for text in texts))

    @property
    def is_empty(self) -> bool:
        resolver = self.enrolment.resolver
        rows = self.new or self.same or self.kept or self.replaced
        return not (rows or self.starts or self.facts or resolver.newcomers or resolver.new_ids)


def plan_results(reading: Reader, categories: Categories, file_name: str, file_digest: str) -> Plan:
    records, options = reading.records, reading.options
    digests = row_digests(records)
    claims = claim_receipts(records, digests, categories)
    enrolment = Enrolment(_people(records, claims.fresh, reading.starts))
    problems = reading.problems + _other_names(reading, enrolment)
    fresh = len(claims.fresh)
    claims.fresh = [i for i in claims.fresh if _has_players(records[i], enrolment, problems)]
    titles = TitleFilter()
    for index in claims.fresh:
        if (record := records[index]).title:
            players = map(enrolment.numbers.__getitem__, record.people)
            records[index] = record._replace(title=titles.clean(record.title, players))

    comparison = Comparison(records, claims, categories, enrolment.numbers, options)
    no_longer_listed = comparison.compare(file_name, file_digest)
    chosen: dict[str, dict[int, int]] = {"": {}, ADD: {}, KEEP: {}, REPLACE: {}}
    for index, pk in comparison.changed.items():
        together = options.lines.get(RENUMBERED) if index in comparison.renumbered else ""
        chosen[options.lines.get(str(records[index].line)) or together or options.changed][
            index
        ] = pk
    new, replaced = sorted([*comparison.unpaired(), *chosen[ADD]]), chosen[REPLACE]
    if len(replaced) > limits.REPLACED_MATCHES:
        message = _(
            "{count:,} rows have changed, which is over the limit of {limit}. "
            "Undo the earlier import in the admin, and import this file instead."
        )
        raise Refused(message.format(count=len(replaced), limit=limits.REPLACED_MATCHES))
    problems += _disagreements(comparison, chosen[""], options)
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
        kept=chosen[KEEP],
        replaced=replaced,
        imported_before=claims.related,
        no_longer_listed=no_longer_listed,
        continues=comparison.continues,
    )


def plan_roster(reading: RosterReader, categories: Categories) -> Plan:
    options = reading.options
    category_id = categories[options.category].pk or 0
    stored = stored_starts({category_id})
    enrolment = Enrolment(dict.fromkeys(row.person for row in reading.listed))
    plan = Plan(categories, enrolment, {}, list(reading.problems))
    first: dict[int, tuple[int, Start | None]] = {}
    accepted = []
    for member in reading.listed:
        line, name, person, start, _facts = member
        if (number := enrolment.numbers.get(person)) is None:
            plan.problems.append(Problem(enrolment.refused[person], line, value=name))
        elif not _is_called(enrolment, person, name) and options.lines.get(str(line)) != KEEP:
            message = _("The player with the id {0} has another name here.")
            answers = (
                answer(_("It is the same player"), f"changed={line}={KEEP}"),
                answer(_("The ids only number the rows"), "map=player_id="),
            )
            plan.problems.append(
                Question(message.format(person.external_id), line, "", name, answers)
            )
        elif first.setdefault(number, (line, start))[1] != start:
            message = _(
                "Line {line} gives this player another rating. "
                "Remove one row, or give namesakes an id each."
            )
            plan.problems.append(Problem(message.format(line=first[number][0]), line, value=name))
        else:
            accepted.append(member)
            before = stored.get((category_id, number))
            if start and (not before or before[:3] != start[:3]):
                plan.starts[options.category, person] = start
                plan.starts_before |= {person: before} if before else {}
    plan.problems.sort(key=lambda problem: problem.line or 0)
    _plan_facts(plan, reading, [member for member in accepted if member.facts])
    return plan


def _plan_facts(plan: Plan, reading: RosterReader, members: list[Member]) -> None:
    """An old roster must not bring back what anonymising removed."""
    numbers, anonymised = plan.enrolment.numbers, plan.enrolment.resolver.anonymised
    left_out = {key: list(lines) for key, lines in reading.left_out.items()}
    with_ids = Player.objects.exclude(fide_id=None).values_list("fide_id", "pk")
    holders = dict(with_ids) if reading.spec["fide_id"] else {}
    given: dict[int, tuple[Person, Facts]] = {}
    for line, _name, person, _start, facts in members:
        if (number := numbers[person]) in anonymised:
            continue
        own = given.setdefault(number, (person, {}))[1]
        for name, value in facts.items():
            if own.get(name, value) != value:
                reason = _("An earlier row says otherwise of this player.")
            elif name == "fide_id" and holders.setdefault(value, number) != number:
                reason = _("Another player has this FIDE id. If they are one player, merge them.")
            else:
                own[name] = value
                continue
            left_out.setdefault((name, reason), []).append(line)
    known = facts_of([number for number in given if number > 0])
    for number, (person, facts) in given.items():
        if news := news_in(facts, known.get(number, UNKNOWN)):
            plan.facts[person] = news
    plan.facts_left_out = {
        (reading.table.label(reading.spec[name][0]), reason): lines
        for (name, reason), lines in left_out.items()
    }


def _other_names(reading: Reader, enrolment: Enrolment) -> list[Problem]:
    """An id comes before a name, so ids that only number one event would credit strangers."""
    id_fields = [name for name in ("player_id", "id1", "id2") if reading.spec[name]]
    answers = (
        answer(_("An id is always the same player"), "trust-ids"),
        answer(_("Go by the names"), *(f"map={name}=" for name in id_fields)),
    )
    message = _("The id {0} has another name, in this file or on the site.")
    questions: list[Problem] = []
    for person in () if reading.options.trust_ids else enrolment.numbers:
        line, name = reading.met.renamed.get(person, (person.line, person.name))
        if name != person.name or not _is_called(enrolment, person, name):
            questions.append(Question(message.format(person.external_id), line, "", name, answers))
    return questions


def _is_called(enrolment: Enrolment, person: Person, name: str) -> bool:
    try:
        return (
            not (name and person.external_id)
            or name == person.external_id
            or enrolment.resolver.find(name) == enrolment.numbers[person]
        )
    except ValidationError:  # several are, and the id says which
        return True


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


def _disagreements(
    comparison: Comparison, changed: dict[int, int], options: Options
) -> list[Problem]:
    shown = Match.objects.in_bulk(list(changed.values())[:PROBLEMS_SHOWN])
    labels = {
        REPLACE: _("Take the file's version"),
        KEEP: _("Keep the site's version"),
        ADD: _("They are different matches"),
    }
    questions: list[Problem] = []
    for index, pk in changed.items():
        record = comparison.records[index]
        key, message = str(record.line), _("This row disagrees with match {0}.")
        if index in comparison.renumbered:
            key, message = RENUMBERED, _("This row is match {0} under another number or title.")
        answers = [answer(label, f"changed={key}={said}") for said, label in labels.items()]
        if index in comparison.earlier and not options.latest_only:
            answers.append(answer(_("The file lists only the latest matches"), "latest-only"))
        questions.append(
            Question(
                message.format(pk),
                record.line,
                answers=tuple(answers),
                versions=(record.describe(), _as_record(shown[pk]).describe())
                if pk in shown
                else None,
                skippable=True,
            )
        )
    return questions


def _as_record(match: Match) -> Record:
    sides = (
        Side(
            tuple(Person(player.name, "", "", 0) for player in side.players),
            side.place,
            side.score,
            side.guests,
        )
        for side in result_of(match).sides
    )
    return Record(
        0, match.played, "", tuple(sides), match.status, title=match.title, sets=match.sets or ""
    )
