import random
from dataclasses import replace

import pytest

from contests.models import Match, Participant, Player, StartingRating
from contests.results import correct_match, record_match, with_sets
from contests.set_scores import SetScore, points_won, stored_sets
from ratings.engine.rater import Rater
from ratings.engine.rules import PRESETS
from ratings.engine.state import Side
from ratings.engine.systems import adaptive
from ratings.ledger import computing, replay, snapshots
from ratings.ledger.points import Point, micros
from ratings.models import CategoryRules, Entry
from ratings.queries import rating_history
from tests import league

NAMES = "ABCDEFGHIJKL"


def random_result(draw, categories):
    names, size = draw.sample(NAMES, 8), draw.choice([1, 1, 2])
    teams = [names[n * size : (n + 1) * size] for n in range(draw.choice([2, 2, 3, 4]))]
    teams[1:] = [[name if draw.random() < 0.8 else None for name in team] for team in teams[1:]]
    draw.shuffle(teams)
    result = league.result(
        draw.choice(categories),
        *teams,
        places=[draw.randint(1, 3) for _ in teams],
        played=league.day(draw.randint(1, 12) * 40),
        scores=draw.choice([None, [draw.randint(0, 5) for _ in teams]]),
        first_side=draw.choice([None, 1]),
    )
    if len(teams) > 2 or draw.random() < 0.5:
        return result
    sets = tuple(SetScore(*draw.sample([11, draw.randint(0, 9)], 2)) for _ in range(3))
    return with_sets(result, sets, winner_given=False)


def random_edit(draw, categories):
    ids = list(Match.objects.order_by("pk").values_list("pk", flat=True))
    some = Match.objects.filter(pk__in=draw.sample(ids, min(len(ids), 2)))
    category = draw.choice(categories)
    match draw.choice(["add"] * 7 + ["edit", "move", "void", "delete", "rules", "start"]):
        case "edit" if ids:
            correct_match(some.first(), random_result(draw, categories))
        case "move":
            some.update(category=category, played_at=league.day(draw.randint(1, 12) * 40))
        case "void":
            some.update(status=draw.choice(Match.Status.values))
        case "delete":
            some.delete()
        case "rules":
            preset = draw.choice(list(PRESETS.values()))
            rules = replace(
                preset, provisional_matches=draw.randint(1, 4), advantage=draw.choice([0, 50])
            )
            CategoryRules.objects.get(pk=category.pk).adopt(rules)
        case "start":
            StartingRating.objects.update_or_create(
                category=category,
                player=league.player(draw.choice(NAMES)),
                defaults={"rating": draw.randint(1000, 1950), "matches": draw.choice([0, 28, 60])},
            )
        case _:
            record_match(random_result(draw, categories))


def rated_plainly(category, before):
    """The engine run over the stored results, with no ledger in between."""
    rater = Rater(CategoryRules.objects.get(pk=category.pk).as_rules())
    states = {
        row.player_id: rater.opening(row.rating, row.deviation, row.matches)
        for row in category.starting_ratings.all()
    }
    played = category.matches.filter(status="played", played_at__lt=before)
    for match in played.order_by("played_at", "pk").prefetch_related("participants"):
        sides = {}
        for row in match.participants.all():
            points = points_won(stored_sets(match.sets))[row.side - 1] if match.sets else None
            side = sides.setdefault(
                row.side, Side([], row.place, row.score, row.side == match.first_side, points)
            )
            new = rater.newcomer()
            side.members.append(states.setdefault(row.player_id, new) if row.player_id else new)
        rater.rate(list(sides.values()), micros(match.played_at))
    return states, rater.system.beliefs


@pytest.mark.parametrize("seed", range(6))
def test_any_sequence_of_edits_equals_a_replay_from_nothing(seed, run_jobs, monkeypatch):
    # Small limits, so that a few dozen matches cross checkpoints, batches and long replays.
    monkeypatch.setattr(computing, "ENTRIES_PER_CHECKPOINT", 5)
    monkeypatch.setattr(computing, "ENTRIES_PER_BATCH", 10)
    monkeypatch.setattr(replay, "ENTRIES_PER_BATCH", 10)
    monkeypatch.setattr(replay, "MOST_ENTRIES", 25 if seed % 2 else 1000)
    draw = random.Random(seed)
    monkeypatch.setattr(adaptive, "FEWEST_MARGINS", 1)
    first = ["glicko2", "adaptive", "adaptive-scores"][seed % 3]
    categories = [league.category("one", first), league.category("two", "expected-rank")]
    for _ in range(30):
        for _ in range(draw.randint(1, 3)):
            random_edit(draw, categories)
        run_jobs()
        league.assert_exact()
    assert Entry.objects.count() == Entry._base_manager.count() > 20
    assert Participant.objects.filter(player=None).exists()
    for category in categories:
        prior = Rater(CategoryRules.objects.get(pk=category.pk).as_rules()).system.prior
        for moment in (league.day(200), league.day(600)):
            snapshot = league.board(category, point=Point(micros(moment))).snapshot
            stored = {pk: snapshot.state_of(pk) for pk in snapshot.states["player_id"].tolist()}
            assert (stored, snapshot.beliefs or prior) == rated_plainly(category, moment)


def assert_histories_are_the_ledgers(players):
    columns = [name for name in rating_history.HISTORY.names if name != "opponent"]
    for player in players:
        stored = Entry.objects.of_player(player).credited().in_order().values_list(*columns)
        assert rating_history.private_history(player)[columns].tolist() == list(stored)


@pytest.mark.parametrize("seed", range(2))
def test_a_remembered_history_follows_any_sequence_of_edits(seed, run_jobs, monkeypatch):
    monkeypatch.setattr(computing, "ENTRIES_PER_CHECKPOINT", 5)
    monkeypatch.setattr(replay, "MOST_ENTRIES", 25)
    monkeypatch.setattr(snapshots, "CHECKPOINTS_PER_MILESTONE", 1 + seed)
    monkeypatch.setattr(rating_history, "LONG_CAREER", 1)
    draw, categories = random.Random(seed), [league.category("one"), league.category("two")]
    for _ in range(30):
        random_edit(draw, categories)
        players = Player.objects.order_by("pk").values_list("pk", flat=True)[:3]
        for player in players:
            rating_history.private_history(player)  # while a long replay may be due
        run_jobs()
        assert_histories_are_the_ledgers(players)


def test_a_long_career_is_read_only_from_the_last_milestone(db, monkeypatch):
    monkeypatch.setattr(computing, "ENTRIES_PER_CHECKPOINT", 6)
    monkeypatch.setattr(snapshots, "CHECKPOINTS_PER_MILESTONE", 1)
    monkeypatch.setattr(rating_history, "LONG_CAREER", 3)
    chess, ann, bob = league.category(), league.player("Ann").pk, league.player("Bob").pk
    for number in range(4):
        league.play(chess, "Ann", "Bob", played=league.day(number))
    assert rating_history.private_history(ann)["opponent"].tolist() == [bob] * 4
    Entry._base_manager.update(place=9)
    assert rating_history.private_history(ann)["place"].tolist() == [1, 1, 1, 9]
