"""FIDE's Dutch system (Handbook C.04.3), worked out by gacrux."""

from decimal import Decimal
from typing import Any

from contests.formats.base import NoLegalRound, Round, Situation
from contests.formats.cards import PLAYED, Outcome, Points

# gacrux's letters: a win, a draw, a loss, and no points for no game. "P" is the pairing's bye.
LETTERS = {
    Outcome.WIN: "W",
    Outcome.DRAW: "D",
    Outcome.LOSS: "L",
    Outcome.FORFEIT_WIN: "W",
    Outcome.FORFEIT_LOSS: "Z",
    Outcome.FULL_BYE: "W",
    Outcome.HALF_BYE: "D",
    Outcome.ABSENT: "Z",
}


def pair_round(situation: Situation, points: Points, *, white_first: bool) -> Round:
    """`white_first` is the colour of the top seed in round 1."""
    # Here, since with networkx it would slow the start of every process.
    from gacrux.gacruxexeptions import GacruxNoLegalPairing
    from gacrux.pairingdutch import pairing_dutch

    if len(situation.present) < 2:
        raise NoLegalRound
    event = _event(situation, points) | {"topColor": "w" if white_first else "b"}
    engine = pairing_dutch(event, situation.round, {"experimental": [], "verbose": 0})
    try:
        brackets = engine.compute_pairing(False)
    except GacruxNoLegalPairing:
        raise NoLegalRound from None
    boards = sorted((p["board"], p["w"], p["b"]) for each in brackets for p in each["pairs"])
    pairs = [(white, black) for _board, white, black in boards if white and black]
    bye = next((white or black for _board, white, black in boards if not (white and black)), None)
    return Round(pairs, bye)


def _event(situation: Situation, points: Points) -> dict[str, Any]:
    """The tournament so far, as gacrux holds one that it has read from a file."""
    games = []
    for entrant, card in situation.cards.items():
        for number, turn in enumerate(card, start=1):
            white, black = {"cid": entrant, "result": LETTERS[turn.outcome]}, None
            played = turn.outcome in PLAYED
            if situation.pairing_byes.get(number) == entrant:
                white["result"], played = "P", True
            elif turn.opponent and turn.moved_first:
                reply = situation.cards[turn.opponent][number - 1]
                black = {"cid": turn.opponent, "result": LETTERS[reply.outcome]}
            elif turn.opponent:
                continue
            games.append({"round": number, "white": white, "black": black, "played": played})
    win, draw, loss = (Decimal(str(each)) for each in (points.win, points.draw, points.loss))
    present = set(situation.present)
    return {
        "tournamentType": "Swiss",
        "teamTournament": False,
        "numRounds": situation.rounds,
        "currentRound": situation.round - 1,
        "scoreSystem": {"game": {"W": win, "D": draw, "L": loss, "P": win, "Z": Decimal(0)}},
        # Without a "random" of its own, each would be given one from Python's shared generator.
        "competitors": [
            {"cid": each, "present": each in present, "random": each} for each in situation.cards
        ],
        "gameList": games,
    }
