"""Signs that a file with a row per participant has a second reading."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise

from django.utils.translation import gettext as _

from contests.importing.layouts.teams import Entrant
from contests.importing.mapping import Mapping
from contests.importing.problems import Problem, Refused
from contests.importing.records import Record, Side
from contests.importing.tables import Table


def check_is_one_match(mapping: Mapping, record: Record, entrants: list[Entrant]) -> None:
    orders = [entrant.finish.order or 0 for entrant in entrants]
    if mapping["place"]:
        # Two firsts and a second are two matches, unless teams or a gap explain the tie.
        firsts = {e.team or e.line for e in entrants if e.finish.order == 1}
        clear = len(firsts) < 2 or 2 not in orders
    else:
        clear = len(orders) == 2 or not mapping["date"] or isinstance(record.when, datetime)
    if not clear:
        message = _(
            "No column says which rows make one match. Name it with --map match=COLUMN, "
            "which may be the date column if each date is one match."
        )
        raise Refused(Problem(message, record.line))


def check_places_are_results(table: Table, mapping: Mapping, records: list[Record]) -> None:
    """A "position" can be a seat and a "rank" a seeding. Then the scores do not follow it."""
    if not (mapping["place"] and mapping["score"]) or mapping.chosen & {
        "place",
        "score",
    }:
        return
    if table.header[mapping["place"][0]].casefold() == "place":
        return
    seen = Counter(frozenset(_score_directions(r.sides)) for r in records)
    telling = seen.total() - seen[frozenset()]
    if max(seen[frozenset({1})], seen[frozenset({-1})]) < telling * 0.7:
        message = _(
            'Columns "{place}" and "{score}" often disagree about who won. Give '
            '--map "place={place}" to go by the first, or --map place= to go by the scores.'
        )
        place, score = (table.label(mapping[name][0]) for name in ("place", "score"))
        raise Refused(message.format(place=place, score=score))


def _score_directions(sides: Sequence[Side]) -> set[int]:
    """1 if some better place has the higher score, and -1 if some has the lower."""
    scored = sorted((side.place, side.score) for side in sides if side.score is not None)
    return {
        1 if better[1] > worse[1] else -1
        for better, worse in pairwise(scored)
        if better[0] != worse[0] and better[1] != worse[1]
    }
