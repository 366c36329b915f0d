"""Whole Swiss events, played at random."""

from contests.formats.cards import Meeting, Outcome, Points, SitOut, TableResult, score_cards
from contests.formats.swiss import NoLegalRound, pair_round

RESULT_WEIGHTS = dict(zip(TableResult, (40, 15, 35, 4, 4, 2), strict=True))


def random_result(rng):
    return rng.choices(list(RESULT_WEIGHTS), list(RESULT_WEIGHTS.values()))[0]


class Swiss:
    """Entrants 1 to n, with late entries, withdrawals, requested byes and forfeits."""

    def __init__(self, rng, size):
        self.rng = rng
        self.entrants = list(range(1, size + 1))
        self.late = {entrant for entrant in self.entrants[2:] if rng.random() < 0.05}
        self.withdrawn = set()
        self.meetings, self.sit_outs = [], []

    def cards(self):
        return score_cards(self.entrants, self.meetings, self.sit_outs)

    def play(self, rounds):
        """Yield (present, cards, round) before each round's results; no round if none is legal."""
        for number in range(1, rounds + 1):
            away = self.withdrawn | (self.late if number == 1 else set())
            resting = {e for e in self.entrants if e not in away and self.rng.random() < 0.03}
            present = [e for e in self.entrants if e not in away | resting]
            cards = self.cards()
            try:
                round_ = pair_round(present, cards, Points())
            except NoLegalRound:
                yield present, cards, None
                return
            yield present, cards, round_
            self.sit_outs += [SitOut(number, entrant, Outcome.HALF_BYE) for entrant in resting]
            if round_.bye:
                self.sit_outs.append(SitOut(number, round_.bye))
            self.meetings += [
                Meeting(number, *pair, random_result(self.rng)) for pair in round_.pairs
            ]
            self.withdrawn |= {entrant for entrant in present if self.rng.random() < 0.03}
