from dataclasses import replace

import pytest

from contests.models import Category, StartingRating
from contests.transactions import writing
from ratings.engine.rules import PRESETS, SYSTEMS
from ratings.ledger.catching_up import watching_replays
from ratings.models import CategoryRules
from ratings.models.rules import COMMON_RULES
from tests import league
from tests.arena_site.admin.pages import said, send, values

CATEGORIES = "/admin/contests/category/"
STARTING = "/admin/contests/startingrating/"


def create(client, **typed):
    return send(client, f"{CATEGORIES}add/", "category_form", **typed)


def change(client, category, **rules):
    typed = {f"rules-0-{name}": value for name, value in rules.items()}
    return send(client, f"{CATEGORIES}{category.pk}/change/", "category_form", **typed)


def test_a_new_category_takes_a_name_a_preset_and_a_threshold(boss):
    home = create(boss, name="围棋", preset="elo-steady", provisional_matches=5)
    create(boss, name="围棋!")

    first, second = Category.objects.order_by("pk")
    assert (first.slug, second.slug) == ("围棋", "围棋-2")
    assert first.ledger.rules == replace(PRESETS["elo-steady"], provisional_matches=5)
    assert second.ledger.rules == PRESETS["adaptive"]
    assert (second.rules.provisional_matches, second.rules.floors) == (10, False)
    assert "There are no results yet" in said(home)


@pytest.mark.parametrize(("preset", "threshold"), [("expected-rank", 5), ("glicko2", 30)])
def test_an_empty_threshold_is_the_presets_own(boss, preset, threshold):
    create(boss, name="Go", preset=preset)
    assert CategoryRules.objects.get().provisional_matches == threshold


def test_the_page_says_why_no_advantage_is_learnt(boss):
    club = league.category(preset="adaptive")
    page = f"{CATEGORIES}{club.pk}/change/"
    assert "listed by result" not in said(boss.get(page))
    with writing():
        for _ in range(20):
            league.play(club, "Ann", "Bo", first_side=1)
    assert "listed by result" in said(boss.get(page))


@pytest.mark.parametrize("typed", [{"name": ""}, {"provisional_matches": 0}, {"slug": "a/b"}])
def test_a_bad_new_category_is_not_stored(boss, typed):
    assert "Please correct the error" in said(create(boss, **{"name": "Go", **typed}))
    assert not Category.objects.exists()


def test_every_rule_and_preset_is_on_the_page(boss, chess):
    page = boss.get(f"{CATEGORIES}{chess.pk}/change/").text
    own = [f"{key}-{name}" for key, system in SYSTEMS.items() for name in system.parameters()]
    assert [name for name in COMMON_RULES + own if f'name="rules-0-{name}"' not in page] == []
    assert [name for name in PRESETS if f'<option value="{name}"' not in page] == []


def test_a_viewer_reads_the_parameters_of_the_system_in_use(staff, chess):
    page = said(staff("view_category").get(f"{CATEGORIES}{chess.pk}/change/"))
    assert "System: Elo" in page
    assert "K when new: 40" in page
    assert "Tau" not in page


def test_switching_system_and_back_keeps_what_was_typed(boss, chess):
    change(boss, chess, system="glicko2", **{"elo-k_new": 33})
    CategoryRules.objects.get().adopt(PRESETS["expected-rank"])
    change(boss, chess, system="elo")
    assert Category.objects.get().ledger.rules.k_new == 33


def test_changing_the_rules_is_one_replay_and_leaving_them_is_none(staff, chess):
    league.play(chess, "Ann", "Bob")
    client = staff("change_category")
    with watching_replays() as replays:
        change(client, chess)
        assert replays == []
        response = change(client, chess, start=1000, **{"elo-k_new": 20})
    assert len(replays) == 1
    assert league.ratings(chess) == {"Ann": 1010, "Bob": 990}
    assert "ratings moved in 1 match, and for 2 players" in said(response)


def test_a_preset_replaces_the_parameters_and_keeps_the_threshold(boss, chess):
    change(boss, chess, preset="elo-steady")
    assert CategoryRules.objects.get().as_rules() == replace(
        PRESETS["elo-steady"], provisional_matches=1
    )


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"elo-k_new": 0}, "greater than or equal to 1"),
        ({"glicko2-tau": "inf"}, "Enter a number"),
        ({"glicko2-deviation": 400}, "cannot exceed their largest values"),
        ({"elo-k_new_matches": 101}, "cannot be settled before"),
        ({"system": "glicko2", "elo-k_new_matches": 101}, "Elo: "),
        ({"system": "dice"}, "Select a valid choice"),
        ({"start": ""}, "required"),
        ({"provisional_matches": 10**20}, "less than or equal to 1000"),
        ({"maximum": 1000}, "between the minimum and the maximum"),
        ({"gold": 300}, "Each tier must begin above"),
    ],
)
def test_a_parameter_out_of_bounds_is_a_form_error(boss, chess, rules, message):
    before = chess.rules.as_rules()
    assert message in said(change(boss, chess, **rules))
    assert CategoryRules.objects.get().as_rules() == before


def brings(category, name, rating, matches):
    player = league.player(name)
    StartingRating.objects.create(category=category, player=player, rating=rating, matches=matches)


def test_the_page_shows_whom_each_threshold_would_rank(boss, chess):
    for name, matches in {"Ann": 4, "Bob": 5, "Cat": 29, "Dan": 30}.items():
        brings(chess, name, 1500, matches)
    page = said(boss.get(f"{CATEGORIES}{chess.pk}/change/"))
    assert "Ranked, of 4 active 1 now 4 5 3 10 2 30 1" in page


def test_the_page_shows_the_points_that_floors_added_but_not_the_minimums(boss, chess):
    brings(chess, "Ann", 1500, 30)
    brings(chess, "Cat", 100, 0)
    brings(chess, "Dan", 100, 0)
    chess.rules.adopt(replace(chess.rules.as_rules(), silver=-2))
    league.play(chess, "Bob", "Ann")  # at K = 24 she would lose 12, and her floor is 2 below
    league.play(chess, "Cat", "Dan")
    page = said(boss.get(f"{CATEGORIES}{chess.pk}/change/"))
    assert "Floors have added 10 points, to 1 player." in page


def test_a_category_is_deleted_only_when_it_has_no_matches(boss, chess):
    match = league.play(chess, "Ann", "Bob")
    brings(chess, "Ann", 1700, 0)
    url = f"{CATEGORIES}{chess.pk}/delete/"
    assert "1 match. Move or delete them first." in said(boss.post(url, {"post": "yes"}))
    match.delete()
    assert boss.post(url, {"post": "yes"}, follow=True).status_code == 200
    assert not Category.objects.exists()


def test_each_edit_of_a_starting_rating_is_one_replay(boss, chess):
    league.play(chess, "Ann", "Bob")
    add = f"{STARTING}add/?_changelist_filters=category__id__exact%3D{chess.pk}"
    with watching_replays() as replays:
        send(boss, add, "startingrating_form", player="ann", rating=1900)
    assert len(replays) == 1
    assert round(league.ratings(chess)["Ann"]) == 1904
    assert "already exists" in said(send(boss, add, "startingrating_form", player="Ann", rating=1))

    page = f"{STARTING}{StartingRating.objects.get().pk}/change/"
    assert values(boss.get(page), "startingrating_form")["player"] == "Ann"
    with watching_replays() as replays:
        send(boss, page, "startingrating_form", player="Bob")
    assert len(replays) == 1
    assert boss.get(STARTING, {"q": "bo"}).context["cl"].result_count == 1
    league.assert_exact()


def test_staff_see_provisional_ratings_beside_true_ranks(scorekeeper, db):
    go = league.category("go", provisional=2)
    league.play(go, "Ann", "Bob")
    league.play(go, "Cat", "Bob")
    url = f"{CATEGORIES}{go.pk}/ratings/"
    page = said(scorekeeper.get(url))
    assert "Ann Provisional 1520 1 Cat Provisional 1519 1 1 Bob 1461 2" in page
    assert "Ann" not in said(scorekeeper.get(url, {"q": "bob", "page": "x"}))
    assert "Ann Provisional 1520" in said(scorekeeper.get(f"{CATEGORIES}ratings/"))
    assert scorekeeper.get(f"{CATEGORIES}{'9' * 30}/ratings/").status_code == 404


def test_a_name_in_use_is_refused_but_older_namesakes_may_keep_theirs(boss, chess):
    added = create(boss, name=" CHESS")
    assert "Another category has this name" in said(added)
    twin = Category.objects.create(name="Chess", slug="twin")
    send(boss, f"{CATEGORIES}{twin.pk}/change/", "category_form", description="Blitz")
    assert Category.objects.get(description="Blitz") == twin
