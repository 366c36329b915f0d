import random
import re
from decimal import ROUND_HALF_UP, Decimal

import pytest

from contests.running import lifecycle
from contests.transactions import writing
from ratings.engine.rules import SYSTEMS
from ratings.models import Entry
from tests.arena_site.pages.visiting import bring, change_rules, read, source
from tests.contests.running import hall
from tests.league import category, day, play, player


def page_of(client, match):
    return read(client, match.get_absolute_url())


def test_elo_is_explained_in_one_sentence_that_adds_up(client, db):
    chess = category()
    bring(chess, "Ann", 1500, matches=50)
    bring(chess, "Bob", 1700, matches=50)
    page = page_of(client, play(chess, "Ann", "Bob"))
    assert "Ann 1500 → 1518 +18 Expected to score 0.24, scored 1; at K = 24 that is +18.2." in page
    assert "Bob 1700 → 1682 −18 Expected to score 0.76, scored 0; at K = 24 that is −18.2." in page


@pytest.mark.parametrize("preset", ["elo", "elo-steady"])
def test_every_elo_sum_comes_out_by_hand(client, db, preset):
    chance, names = random.Random(5), "ABCDEFG"
    with writing():
        chess = category(preset=preset)
        change_rules(chess, margin_weight=1, advantage=25)
        for name in names:
            bring(chess, name, chance.uniform(900, 1500), matches=chance.choice([1, 20, 200]))
        for size in [2, 2, 3, 7] * 6:
            scores = sorted(chance.sample(range(9), size), reverse=True)
            play(chess, *chance.sample(names, size), scores=scores, first_side=1)
    pages = " ".join(page_of(client, match) for match in chess.matches.all()).replace("−", "-")
    sums = re.findall(
        r"score (\S+), scored (\S+); at K = (\d+)(?:, with ×(\S+))?.*?is (\S+)\.", pages
    )
    assert len(sums) == 84
    for expected, actual, k, margin, points in sums:
        by_hand = Decimal(k) * (Decimal(actual) - Decimal(expected)) * Decimal(margin or 1)
        assert by_hand.quantize(Decimal("0.1"), ROUND_HALF_UP) == Decimal(points)


def test_a_change_that_rounding_shows_otherwise_says_so(client, db):
    chess = category(preset="elo-steady")
    bring(chess, "Ann", 1000.5)
    bring(chess, "Bob", 997.7)
    assert (
        "1001 → 1005 +4 Expected to score 0.50, scored 1; at K = 10 that is +5.0."
        " Ratings are shown rounded, so it appears as +4."
    ) in page_of(client, play(chess, "Ann", "Bob"))


def test_a_change_stays_whole_where_its_decimal_would_give_a_rookie_away(client, db):
    chess = category(provisional=5)
    bring(chess, "Ann", 1700)
    assert "Scored 1; at K = 16 that is +4. " in page_of(client, play(chess, "Ann", "New"))


@pytest.mark.parametrize("preset", [next(iter(system.presets)) for system in SYSTEMS.values()])
def test_a_rookie_in_a_field_hides_only_their_own_side_and_the_means(client, db, preset):
    race = category(preset=preset, provisional=5)
    for number, name in enumerate("ABCDEFG"):
        bring(race, name, 1611 + number, deviation=80)
    match = play(race, "A", ["B", "C"], ["D", "New"], "E", "F", "G")
    rows = client.get(f"/api/v1/matches/{match.pk}").json()["participants"]["items"]
    for field, hidden in ("expected", "D New"), ("side_rating", "D New"), ("before", "New"):
        assert [r["player"]["name"] for r in rows if r["rating"][field] is None] == hidden.split()
    assert {row["rating"]["opponent_rating"] for row in rows} == {None}
    # The rookie is on the next page.
    split = client.get(f"/api/v1/matches/{match.pk}?page_size=4").json()["participants"]["items"]
    assert split[3]["rating"]["expected"] is None
    page = page_of(client, match)
    assert page.count("Expected to") == 6
    # In full, it could be solved for the rookie's rating.
    printed = re.search(r"Expected to \w+ ([\d.]*\d)", page)[1]
    assert rows[0]["rating"]["expected"] == float(printed)
    assert "Opponents’ mean" not in page
    assert re.search("Best wins Rating beaten 1st of 6 .* ≈ 1600", read(client, "/players/a/"))


def test_it_is_read_from_the_ledger(client, db):
    chess = category()
    bring(chess, "Ann", 1500)
    bring(chess, "Bob", 1500)
    match = play(chess, "Ann", "Bob")
    with writing():
        Entry._base_manager.update(expected=0.123, k=77)
    assert "Expected to score 0.12, scored 1; at K = 77" in page_of(client, match)


def test_glicko2_gives_the_deviation_that_applied(client, db):
    chess = category(preset="glicko2")
    bring(chess, "Ann", 1800, deviation=50)
    bring(chess, "Bob", 1500, deviation=300)
    page = page_of(client, play(chess, "Ann", "Bob"))
    assert (
        "1500 → 1443 −57 Expected to score 0.15, scored 0; at a deviation of 300 that is −57.1"
        in page
    )
    assert "Deviation 300 → 256" in page


def test_expected_rank_gives_ranks_and_how_ties_count(client, db):
    race = category(preset="expected-rank")
    for name, rating in zip("ABCD", (1700, 1600, 1500, 1400), strict=True):
        bring(race, name, rating)
    page = page_of(client, play(race, *"ABCD", places=[7, 2, 2, 9]))
    assert "1st C 1500 → 1551 +51 Expected to rank 2.8, ranked 2; that is +51.0." in page
    assert "3rd A 1700 → 1657 −43" in page
    assert "Tied sides are all rated at the last of the places they cover" in page


def test_a_team_shows_both_means(client, db):
    chess = category()
    for name, rating in zip("ABCD", (1000, 800, 900, 1100), strict=True):
        bring(chess, name, rating)
    assert "Team mean 900 Opponents’ mean 1000" in page_of(client, play(chess, [*"AB"], [*"CD"]))


@pytest.mark.parametrize(
    ("rules", "rating", "sentence"),
    [
        (
            {"k_settled": 400, "platinum": 1},
            1502,
            "that is −200.0. Their floor of 1500 then gave back 198.0.",
        ),
        ({"minimum": 1000}, 1003, "that is −8.0. The minimum of 1000 then gave back 5.0."),
        ({"maximum": 1505}, 1500, "that is +8.0. The maximum of 1505 then took off 3.0."),
        ({"advantage": 40}, 1500, "advantage counted as 40 points against them."),
        (
            {"margin_weight": 1},
            1500,
            "at K = 16, with ×2.50 for the margin of victory that is +20.0.",
        ),
    ],
)
def test_floors_limits_advantage_and_margin_are_explained(client, db, rules, rating, sentence):
    chess = category()
    change_rules(chess, **rules)
    bring(chess, "Ann", rating)
    bring(chess, "Bob", rating)
    assert sentence in page_of(client, play(chess, "Ann", "Bob", scores=[3, 0], first_side=1))


def test_two_sides_won_lost_or_drew(client, db):
    chess = category()
    assert re.search("Won Ann .* Lost Bob", page_of(client, play(chess, "Ann", "Bob")))
    drawn = play(chess, "Ann", "Bob", places=[3, 3])
    assert re.search("Drew Ann .* Drew Bob", page_of(client, drawn))


@pytest.mark.parametrize("status", ["void", "forfeit", "unrated"])
def test_a_match_that_is_not_rated_says_so(client, db, status):
    assert "changes no rating" in page_of(client, play(category(), "Ann", "Bob", status=status))


def test_a_large_contest_is_paged_and_a_profile_opens_it_at_the_player(client, db):
    match = play(category(), *(f"P{number}" for number in range(1, 71)))
    assert "50th P50" in page_of(client, match)
    assert "P51" not in page_of(client, match)
    link = f"{match.get_absolute_url()}?player=p60"
    assert f'href="{link}">60th of 70' in source(client, "/players/p60/")
    assert "60th P60" in read(client, link)
    assert "1st P1 " in read(client, f"{link}&page=1")
    assert "70 players took part" in read(client, "/")


def test_a_team_keeps_its_name_wherever_its_match_is_told(client, db):
    contest = hall.draft([])
    with writing():
        for team, names in ("Rooks", ["Ann", "Bob"]), ("<Pawns>", ["Cy", "Di"]):
            entrant = contest.entrants.create(team=team)
            for name in names:
                entrant.members.create(contest=contest, player=player(name))
    lifecycle.start(contest, format="knockout")
    hall.beats(contest, "Rooks", "<Pawns>")
    match = contest.category.matches.get()
    assert re.search("Won Rooks Ann .* <Pawns> Cy", page_of(client, match))
    assert "Rooks beat <Pawns>" in read(client, "/")
    assert "v <Pawns> for Rooks" in read(client, "/players/ann/")
    [listed] = client.get("/api/v1/matches").json()["items"]
    assert [side["team"] for side in listed["sides"]] == ["Rooks", "<Pawns>"]
    rows = client.get(f"/api/v1/matches/{match.pk}").json()["participants"]["items"]
    assert [row["team"] for row in rows] == ["Rooks", "Rooks", "<Pawns>", "<Pawns>"]
    friendly = play(contest.category, ["Ann", "Bob"], ["Cy", "Di"])
    assert "Rooks" not in page_of(client, friendly)


def test_the_result_and_experience_add_up(client, db):
    chess, number = category(preset="adaptive"), "([+−]?[0-9.]+)"
    sums = []
    for n, names in enumerate(["AB", "BA", "AC", "CB", "AD", "DC", "BD", "AB"]):
        page = read(client, play(chess, *names, played=day(1 + n)).get_absolute_url())
        sums += re.findall(
            f"that is {number}\\. With {number} from experience, it comes to {number}\\.", page
        )
    assert len(sums) == 12
    for parts in sums:
        result, experience, total = (Decimal(part.replace("−", "-")) for part in parts)
        assert result + experience == total
    assert any(float(experience.replace("−", "-")) for _, experience, _ in sums)
