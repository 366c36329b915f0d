"""Which player each person in a file is."""

from collections.abc import Iterable

from django.core.exceptions import ValidationError

from contests.importing.records import Person
from contests.models import Player
from contests.players.roll import Roll

# An export gives this id, with the player's slug, to namesakes who have no id of their own.
EXPORT_ID_PREFIX = "arena:"


class Enrolment:
    """`numbers` holds a player's id, or a negative number for someone not stored yet."""

    def __init__(self, people: Iterable[Person]) -> None:
        # Ids first, so that a bare name is judged against every namesake in the file.
        ordered = sorted(people, key=lambda person: not person.external_id)
        self.roll = Roll([(person.name, person.external_id) for person in ordered])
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
