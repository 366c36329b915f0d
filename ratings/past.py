"""A category's stored history, in the form that the engine replays in memory."""

from collections.abc import Iterator
from dataclasses import dataclass

from contests.progress import Progress, no_progress
from contests.transactions import reading
from ratings.engine.history import Opening, Openings, PastMatch, PastSide
from ratings.engine.rules import Rules
from ratings.ledger.history import History, read_history
from ratings.models import CategoryRules

MATCHES_PER_REPORT = 2000


@dataclass(frozen=True)
class Past:
    rules: Rules
    openings: Openings
    history: History

    def matches(self, progress: Progress = no_progress, stage: str = "") -> Iterator[PastMatch]:
        read = 0
        for number, (match_id, at, rated) in enumerate(self.history):
            if number % MATCHES_PER_REPORT == 0:
                progress(stage, read, self.history.participants)
            sides = [PastSide(tuple(s.players), s.place, s.score, s.first) for s in rated]
            read += sum(len(side.players) for side in sides)
            yield PastMatch(match_id, at, sides)


def read_past(category_id: int) -> Past:
    with reading():
        rules = CategoryRules.objects.get(pk=category_id).as_rules()
        history = read_history(category_id)
    openings = {
        player_id: Opening(rating - rules.start, deviation, matches)
        for player_id, rating, deviation, matches in history.openings
    }
    return Past(rules, openings, history)
