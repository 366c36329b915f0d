"""Which players a chess file means: by FIDE id first, and only then by name."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from django.utils.translation import gettext as _

from contests.importing.contests.records import EntrantRecord
from contests.importing.problems import Problem, Refused
from contests.importing.trf.columns import spelled
from contests.models import Import, Player
from contests.models.imports import hidden_imports
from contests.players.facts import Facts, facts_of, import_facts, lacking
from contests.players.resolver import Newcomer, PlayerResolver

_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_DEGREE = re.compile(r", ?(?:(?:prof|dr)\b[. ]*)+$")


def match_players(entrants: Sequence[EntrantRecord], resolver: PlayerResolver) -> dict[int, int]:
    """The resolver's number for each entrant that this settles, by the entrant's index."""
    listed = {index: each for index, each in enumerate(entrants) if each.facts}
    if not listed:
        return {}
    site = _Players()
    found = {i: pk for i, each in listed.items() if (pk := site.with_id(each, resolver))}
    taken = set(found.values())
    claims: dict[int | str, EntrantRecord] = {}
    problems = []
    for index, entrant in listed.items():
        (name, external_id), fide_id = entrant.people[0], entrant.facts["fide_id"]
        if index in found or external_id:
            continue
        namesakes = {
            pk
            for pk in (resolver.called(name) or site.called_like(name)) - taken
            if not (fide_id and site.fide_ids.get(pk))
        }
        # A newcomer must be one whom the next import of this file can find again.
        marks: list[int | str] = [*namesakes, str(fide_id or _likeness(name))]
        rivals = [claims[mark] for mark in marks if mark in claims]
        claims |= dict.fromkeys(marks, entrant)
        if len(namesakes) > 1:
            message = _("Several players have this name. Give the right one their FIDE id.")
            problems.append(Problem(message, entrant.line, value=name))
        elif rivals:
            message = _("Line {line} may be the same player. Give each their own FIDE id.")
            problems.append(Problem(message.format(line=rivals[0].line), entrant.line, value=name))
        elif namesakes:
            found[index] = namesakes.pop()
        else:
            resolver.newcomers.append(Newcomer(name, None))
            found[index] = -len(resolver.newcomers)
    if problems:
        raise Refused(problems)
    return found


class _Players:
    def __init__(self) -> None:
        self.names: dict[int, str] = {}
        self.fide_ids: dict[int, int] = {}
        self.holders: dict[int, int] = {}
        self.spelled_like: dict[str, set[int]] = defaultdict(set)
        players = Player.everything.exclude(source__in=hidden_imports())
        for pk, name, fide_id, survivor in players.values_list(
            "pk", "name", "fide_id", "merged_into"
        ).iterator():
            if fide_id and not (survivor and fide_id in self.holders):
                self.holders[fide_id] = survivor or pk
            if not survivor:
                self.names[pk], self.fide_ids[pk] = name, fide_id or 0
                for likeness in _likenesses(name):
                    self.spelled_like[likeness].add(pk)

    def called_like(self, name: str) -> set[int]:
        return {pk for likeness in _likenesses(name) for pk in self.spelled_like[likeness]}

    def with_id(self, entrant: EntrantRecord, resolver: PlayerResolver) -> int | None:
        if not (fide_id := entrant.facts["fide_id"]):
            return None
        if fide_id in self.holders:
            return self.holders[fide_id]
        # Other imports keep a FIDE id as the external id, but so do clubs their own numbers.
        pk = resolver.find(external_id=str(fide_id))
        if pk is None or self.fide_ids[pk]:
            return None
        names = self.names[pk], entrant.people[0].name
        own, written = (set(" ".join(_likenesses(name)).split()) for name in names)
        return pk if own & written or pk in resolver.anonymised else None


def _likeness(name: str) -> str:
    """The same for "Müller, Jan", "Muller,Jan,Dr." and "Jan Müller"."""
    family, _comma, given = _DEGREE.sub("", spelled(name).casefold()).partition(",")
    return " ".join([*given.split(), *family.split()])


def _likenesses(name: str) -> set[str]:
    """FIDE's lists have "Mueller" as well as "Muller"."""
    return set(map(_likeness, {name.lower(), name.lower().translate(_UMLAUTS)}))


def add_facts(given: Mapping[int, Facts], source: Import | None) -> None:
    """Only what a player lacks, since the file may be old. Undoing `source` takes it back."""
    news = {pk: lacking(own, given[pk]) for pk, own in facts_of(given).items()}
    import_facts({pk: facts for pk, facts in news.items() if facts}, source)
