"""Swiss pairing and tie-breaks beside gacrux: python -m benchmarks.swiss [--players N]

gacrux pairs by the FIDE Dutch system, which prescribes one exact round and is a stricter problem
than Arena's. Only the pairing is timed, on the same five rounds of history.
Then every round of a Dutch Swiss is timed, as Arena pairs it through gacrux.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path
from random import Random
from unittest.mock import patch

from gacrux.pairingchecker import pairingchecker
from gacrux.tiebreakchecker import tiebreakchecker

from contests.formats.base import Situation
from contests.formats.cards import Meeting, Outcome, Points, SitOut, TableResult, score_cards
from contests.formats.round_robin import berger_rounds
from contests.formats.swiss import Swiss, pair_round
from contests.formats.tiebreaks import SWISS_ORDER, TieBreak, standings

TRF_CODES = {
    Outcome.WIN: "1",
    Outcome.DRAW: "=",
    Outcome.LOSS: "0",
    Outcome.FORFEIT_WIN: "+",
    Outcome.FORFEIT_LOSS: "-",
    Outcome.FULL_BYE: "U",
    Outcome.HALF_BYE: "H",
    Outcome.ABSENT: "Z",
}
FORFEITS = [TableResult.FIRST_BY_FORFEIT, TableResult.SECOND_BY_FORFEIT, TableResult.DOUBLE_FORFEIT]


def play(first, second, players, rng):
    chance = 1 / (1 + 10 ** (2 * (first - second) / players))
    result = TableResult.FIRST_WINS if rng.random() < chance else TableResult.SECOND_WINS
    return TableResult.DRAW if rng.random() < 0.2 else result


def simulate(players, rounds, rng, mishaps=0.0):
    """Score cards of an event. `mishaps` is the rate of forfeits, of byes and of withdrawals."""
    entrants = list(range(1, players + 1))
    staying, meetings, sit_outs = entrants, [], []
    for number in range(1, rounds + 1):
        resting = {entrant for entrant in staying if rng.random() < mishaps}
        present = [entrant for entrant in staying if entrant not in resting]
        round_ = pair_round(present, score_cards(entrants, meetings, sit_outs), Points())
        sit_outs += [
            SitOut(number, entrant, rng.choice([Outcome.HALF_BYE, Outcome.ABSENT]))
            for entrant in sorted(resting)
        ]
        sit_outs += [SitOut(number, round_.bye)] if round_.bye else []
        for first, second in round_.pairs:
            result = play(first, second, players, rng)
            result = rng.choice(FORFEITS) if rng.random() < mishaps else result
            meetings.append(Meeting(number, first, second, result))
        staying = [entrant for entrant in staying if rng.random() >= mishaps / 2]
    return score_cards(entrants, meetings, sit_outs)


def trf(cards, rounds):
    """FIDE's tournament report format, whose fields sit in fixed columns."""
    lines = ["012 Benchmark", "042 2026-06-01", f"142 {rounds}", "152 W"]
    for entrant, card in cards.items():
        line = f"001 {entrant:4d}      {f'Player {entrant}':33} {2800 - entrant:4d}".ljust(80)
        line += f"{Points().total(card):4.1f} {entrant:4d}"
        for turn in card:
            colour = "-" if turn.opponent is None else "w" if turn.moved_first else "b"
            line += f"  {turn.opponent or '0000':>4} {colour} {TRF_CODES[turn.outcome]}"
        lines.append(line)
    return "\n".join(lines) + "\n"


def ask_gacrux(checker, report, *options):
    """Its answer, and the seconds taken once it had read the file."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "event.trf"
        path.write_text(report)
        with patch.object(sys, "argv", ["gacrux", "-i", str(path), *options]):
            checker.read_command_line()
        checker.read_input_file()
    checker.prepare_tournament()
    start = time.perf_counter()
    checker.do_checker()
    return checker.chessfile.result, time.perf_counter() - start


def compare_speed(players):
    cards = simulate(players, 5, Random(0))
    start = time.perf_counter()
    round_ = pair_round(list(cards), cards, Points())
    ours = time.perf_counter() - start
    answer, theirs = ask_gacrux(pairingchecker(), trf(cards, 10), "-p", "-m", "dutch")
    print(f"Round 6 of a {players:,}-player Swiss")
    for name, seconds, pairs in [
        ("Arena", ours, round_.pairs),
        ("gacrux", theirs, [pair for pair in answer["roundpairing"][0]["pairs"] if pair[1]]),
    ]:
        uneven = sum(Points().total(cards[a]) != Points().total(cards[b]) for a, b in pairs)
        print(f"  {name:7}{seconds * 1000:8.0f} ms  {len(pairs)} pairs, {uneven} on unequal points")
    print(f"  Arena is {theirs / ours:.1f} times as fast; gacrux solves the stricter Dutch problem")


def time_dutch_rounds(players, rounds=9):
    """Processor time for each round of one event, whose history is itself paired that way."""
    entrants, rng = list(range(1, players + 1)), Random(0)
    dutch, meetings, byes, seconds = Swiss(dutch=True, first_colour="White"), [], {}, []
    dutch.pair_round(Situation(1, 1, [1, 2], {1: [], 2: []}, {}))  # imports gacrux
    for number in range(1, rounds + 1):
        cards = score_cards(entrants, meetings, [SitOut(*bye) for bye in byes.items()])
        start = time.process_time()
        round_ = dutch.pair_round(Situation(number, rounds, entrants, cards, byes))
        seconds.append(time.process_time() - start)
        byes |= {number: round_.bye} if round_.bye else {}
        meetings += [Meeting(number, *pair, play(*pair, players, rng)) for pair in round_.pairs]
    print(f"Dutch rounds of {players:,}: {', '.join(f'{each:.1f}' for each in seconds)} s")


def compare_tie_breaks(events):
    agreed = compared = 0
    for seed in range(events):
        cards = simulate(20 + seed % 40, 5, Random(seed), mishaps=0.08)
        options = "-s", "-t", "PTS", "BH/C1", "BH", "SB"
        answer, _ = ask_gacrux(tiebreakchecker(), trf(cards, 5), *options)
        theirs = {row["cid"]: [*map(float, row["tiebreakScore"])] for row in answer["competitors"]}
        for row in standings(cards, Points()):
            ours = [row.points, *(row.tie_breaks[name] for name in SWISS_ORDER[:3])]
            agreed += ours == theirs[row.entrant]
            compared += 1
    print(f"Tie-breaks in {events} events with unplayed rounds: {agreed} of {compared} rows agree")


def round_robin(players, rng, double):
    entrants = list(range(1, players + 1))
    results = [TableResult.FIRST_WINS, TableResult.DRAW, TableResult.SECOND_WINS] * 8 + FORFEITS
    meetings = [
        Meeting(number, *pair, rng.choice(results))
        for number, pairs in enumerate(berger_rounds(entrants, double=double), start=1)
        for pair in pairs
    ]
    return score_cards(entrants, meetings)


def compare_direct_encounter(events):
    for name, flag, event in [
        ("round robins", "-p", lambda n: round_robin(4 + n % 9, Random(n), double=False)),
        ("double round robins", "-p", lambda n: round_robin(4 + n % 5, Random(n), double=True)),
        ("Swisses", "-s", lambda n: simulate(12 + n % 9, 5, Random(n), mishaps=0.04)),
    ]:
        agreed = 0
        for cards in map(event, range(events)):
            report = trf(cards, len(cards[1]))
            answer, _ = ask_gacrux(tiebreakchecker(), report, flag, "-t", "PTS", "DE")
            ours = standings(cards, Points(), [TieBreak.HEAD_TO_HEAD], round_robin=flag == "-p")
            theirs = {row["cid"]: row["rank"] for row in answer["competitors"]}
            agreed += theirs == {row.entrant: row.rank for row in ours}
        print(f"Direct encounter: every rank agrees in {agreed} of {events} {name}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--players", type=int, default=1000)
    parser.add_argument("--events", type=int, default=200)
    parser.add_argument("--dutch-players", type=int, default=500)
    arguments = parser.parse_args()
    compare_speed(arguments.players)
    time_dutch_rounds(arguments.dutch_players)
    compare_tie_breaks(arguments.events)
    compare_direct_encounter(arguments.events)
