import json
import random
from dataclasses import asdict, replace
from itertools import product

import pytest
from django.core.management import CommandError
from django.urls import reverse
from pytest import approx  # noqa: PT013

from contests.models import Job, Match, Player, StartingRating
from ratings import backtests
from ratings.engine.rules import PRESETS
from ratings.engine.tiers import shown
from ratings.engine.tuning import starting_points, with_values
from ratings.models import Backtest, CategoryRules
from tests.league import assert_exact, board, category, command, day, play, player, ratings
from tests.ratings.clubs import club_with_home_advantage
from tests.ratings.engine.histories import duels, races


@pytest.fixture
def club(db):
    return club_with_home_advantage()


def page(club):
    return reverse("admin:ratings_backtest_change", args=[club.pk])


def rules(club):
    return CategoryRules.objects.get(pk=club.pk).as_rules()


def run(club):
    return json.loads(command("backtest", "--category", club.slug, "--json"))


def adopt(client, club, stamp=None):
    stamp = stamp or Backtest.objects.get().stamp
    return client.post(page(club), {"adopt": stamp}, follow=True).text


def test_the_command_scores_each_preset_and_changes_nothing(club):
    before, scores = ratings(club), run(club)
    assert [score["name"] for score in scores] == [*PRESETS, "current", "tuned"]
    assert all(score.keys() == {"name", "log_loss", "accuracy"} for score in scores)
    losses = {score["name"]: score["log_loss"] for score in scores}
    assert max(losses["tuned"], losses["adaptive"], losses["adaptive-scores"]) < losses["current"]
    assert ratings(club) == before
    table = " ".join(command("backtest", "--category", club.slug).split())
    for row in ("Adaptive, scores count 0.", "Glicko-2 (in use) 0.", "Coin flip 0.6931"):
        assert row in table


@pytest.mark.parametrize(
    ("tuned", "too_few", "advice"),
    [
        ((0.55, True), False, "tuned"),
        ((0.55, False), False, "adaptive"),
        ((0.59, True), False, "adaptive"),
        ((0.55, True), True, None),
    ],
)
def test_only_clearly_better_rules_are_recommended(tuned, too_few, advice):
    rows = {"adaptive": (0.58, True), "elo": (0.65, True), "current": (0.6, False), "tuned": tuned}
    entries = [
        {"name": name, "log_loss": loss, "difference": loss - 0.6, "clear": clear}
        for name, (loss, clear) in rows.items()
    ]
    assert (
        backtests.recommended(Backtest(report={"entries": entries, "too_few": too_few})) == advice
    )


@pytest.mark.parametrize(
    ("preset", "tried"), [("adaptive", [False, True]), ("adaptive-scores", [True])]
)
def test_tuning_may_propose_that_scores_count_but_not_that_they_stop(preset, tried):
    points = starting_points(PRESETS[preset], duels(50))
    assert [rules.use_scores for rules, _ in points if rules.system == "adaptive"] == tried


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("home,away,home_score,away_score", "{home},{away},{scores}"),
        ("winner,loser", "{winner},{loser}"),
        ("player1,player2,score1,score2", "{winner},{loser},3,1"),
    ],
)
def test_nothing_forecasts_a_file_of_coin_flips(db, tmp_path, header, row):
    draw, lines = random.Random(1), [f"date,{header}"]
    for number in range(1000):
        home, away = (f"P{n}" for n in draw.sample(range(20), 2))
        winner, loser, scores = draw.choice([(home, away, "3,1"), (away, home, "1,3")])
        cells = row.format(home=home, away=away, winner=winner, loser=loser, scores=scores)
        lines.append(f"{day(1 + number // 10).date()},{cells}")
    (tmp_path / "flips.csv").write_text("\n".join(lines))
    command("import_results", tmp_path / "flips.csv", "--category", "flips")
    scores = json.loads(command("backtest", "--category", "flips", "--json"))
    assert min(score["log_loss"] for score in scores) > 0.69
    assert backtests.recommended(Backtest.objects.get()) is None


def test_a_match_page_explains_the_advantage_and_the_margin(db, client):
    club = category()
    CategoryRules.objects.update(advantage=60, margin_weight=1, usual_margin=2)
    play(club, "Ann", "Bo", places=[1, 1], played=day(1))
    match = play(club, "Ann", "Bo", scores=[5, 0], first_side=1, played=day(2))
    explained = client.get(match.get_absolute_url()).text
    assert "with ×2.03" in explained
    assert "60 points" in explained


def test_the_command_explains_an_empty_or_unknown_category(db):
    with pytest.raises(CommandError, match="too few rated matches"):
        run(category())
    with pytest.raises(CommandError, match="no category 'go'"):
        command("backtest", "--category", "go")


def test_one_drawn_match_is_too_few_and_still_makes_a_page(staff):
    club = category()
    play(club, "Ann", "Bo", places=[1, 1])
    assert run(club)[0]["accuracy"] is None
    assert "too few matches" in staff("view_category").get(page(club)).text


def test_starting_ratings_count_on_every_presets_scale(db):
    club = category()
    StartingRating.objects.create(category=club, player=player("Ann"), rating=1900)
    play(club, "Ann", "Bo", played=day(1))
    losses = {score["name"]: score["log_loss"] for score in run(club)}
    assert [losses["elo"], losses["elo-steady"]] == approx([0.0953] * 2, abs=1e-4)


def test_a_very_long_history_is_cut_and_says_so(club, staff, monkeypatch):
    monkeypatch.setattr(backtests, "MOST_SIDES", 200)
    run(club)
    assert "earliest 300 matches were left out" in staff("view_category").get(page(club)).text


def test_adopting_gives_the_previewed_board_and_restoring_the_old_one(club, staff, run_jobs):
    client, before = staff("change_category"), ratings(club)
    started = client.post(page(club), {"run": ""})
    assert client.get(started.url).status_code == 200
    run_jobs()
    assert Job.objects.get().result["url"] == page(club)
    for said in ("Adopt the tuned rules", "Recommended:", "only scrapes a win can lose points"):
        assert said in client.get(page(club)).text

    adopt(client, club)
    assert "are now in use" in adopt(client, club)
    preview = Backtest.objects.get().preview["rows"]
    assert [(row["player_id"], row["rank"], row["rating"]) for row in preview] == [
        (standing.player_id, standing.rank, shown(standing.rating))
        for standing in board(club).ranked()[:]
    ]
    assert ratings(club) != before
    assert_exact()

    restoring = {"restore": club.adoptions.get().pk}
    client.post(page(club), restoring)
    assert ratings(club) == before
    assert "already been restored" in client.post(page(club), restoring, follow=True).text


def test_the_page_gives_one_verdict_and_marks_only_what_it_recommends(club, staff):
    client = staff("view_category")
    run(club)
    report = Backtest.objects.get().report
    report["entries"][-1]["clear"] = False
    Backtest.objects.update(report=report)
    text = client.get(page(club)).text
    assert text.count('class="verdict"') == text.count("<em>recommended</em>") == 1
    assert "Recommended: “Adaptive" in text
    assert "tested without tier floors" in text

    Backtest.objects.update(report=report | {"too_few": True})
    text = client.get(page(club)).text
    assert "Keep the current rules" in text
    assert "<em>recommended</em>" not in text


def test_restoring_keeps_later_edits_to_what_tuning_never_touches(club, staff):
    client, old = staff("change_category"), rules(club)
    run(club)
    adopt(client, club)
    CategoryRules.objects.update(provisional_matches=9)
    client.post(page(club), {"restore": club.adoptions.get().pk})
    assert rules(club) == replace(old, provisional_matches=9)


def test_restoring_brings_back_the_parameters_of_systems_not_in_use(club):
    CategoryRules.objects.update(parameters={"elo": {"k_new": 33}})
    run(club)
    Backtest.objects.update(tuned_rules=asdict(PRESETS["elo"]))
    backtests.adopt(club, Backtest.objects.get().stamp)
    assert rules(club).k_new == 40
    backtests.restore(club, club.adoptions.get().pk)
    assert CategoryRules.objects.get().parameters_of("elo")["k_new"] == 33


def test_only_what_was_previewed_can_be_adopted(club, staff):
    client = staff("change_category")
    run(club)
    assert "newer backtest" in adopt(client, club, "2020-01-01T00:00:00")
    CategoryRules.objects.update(provisional_matches=9)
    assert "Run it again" in adopt(client, club)
    assert rules(club).advantage == 0


@pytest.mark.parametrize(
    "change",
    [
        lambda club: play(club, "Ann", "Bo"),
        lambda club: Match.objects.earliest("pk").delete(),
        lambda club: Match.objects.earliest("pk").participants.update(place=1, score=77),
        lambda club: club.starting_ratings.create(player=Player.objects.first(), rating=1900),
        lambda club: Player.objects.update(barred=True),
    ],
    ids=["new result", "deletion", "correction", "starting rating", "bar"],
)
def test_a_preview_is_withdrawn_when_what_it_rests_on_changes(staff, change):
    club, client = category(), staff("change_category")
    for number in range(6):
        play(club, "Ann", "Bo", played=day(1 + number))
    run(club)
    Backtest.objects.update(tuned_rules=asdict(PRESETS["elo"]))
    play(category("go"), "Ann", "Bo")
    assert "Adopt the tuned rules" in client.get(page(club)).text

    change(club)
    refused = adopt(client, club)
    assert "Nothing was adopted" in refused
    assert "have changed since this backtest" in refused
    assert "The whole history is replayed" not in refused
    assert not club.adoptions.exists()
    client.post(page(club), {"adopt": Backtest.objects.get().stamp, "unpreviewed": "1"})
    assert rules(club) == PRESETS["elo"]


def test_permissions(staff, client):
    club, listing = category(), reverse("admin:ratings_backtest_changelist")
    nobody, viewer = staff("change_match"), staff("view_category")
    assert client.get(page(club)).status_code == 302
    assert [nobody.get(url).status_code for url in (listing, page(club))] == [403, 403]
    assert [viewer.get(url).status_code for url in (listing, page(club))] == [200, 200]
    for action in ("run", "adopt", "restore"):
        assert viewer.post(page(club), {action: "1"}).status_code == 403
    assert viewer.get(f"{listing}nonsense/change/").status_code == 404
    assert not Job.objects.exists()


def test_every_corner_of_the_search_is_within_the_stored_bounds(db):
    points = starting_points(PRESETS["glicko2"], duels(50) + races(2, 3))
    for number, ((usual, knobs), end) in enumerate(product(points, ("low", "high"))):
        corner = with_values(usual, {knob.field: getattr(knob, end) for knob in knobs})
        club = category(f"corner-{number}")
        club.rules.adopt(corner)
        assert rules(club) == corner
