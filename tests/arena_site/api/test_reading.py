import pytest

from tests.arena_site.pages.visiting import bring, crowd
from tests.league import category, day, play


@pytest.fixture
def get(client, db):
    return lambda address: client.get(f"/api/v1/{address}").json()


def test_categories_carry_their_rules_and_tiers(get):
    category(provisional=10)
    [chess] = get("categories")["items"]
    assert chess == get("categories/chess")
    assert (chess["rules"]["system"], chess["rules"]["provisional_matches"]) == ("elo", 10)
    assert (chess["rules"]["k_new"], chess["rules"]["tau"]) == (40, 0.5)
    assert chess["tiers"][-1] == {"name": "Diamond", "starts": 1900}


def test_a_board_is_paged_and_searched_with_true_ranks(get):
    crowd(category(), [1500, 1600, 1700, 1800, 1900])
    page = get("categories/chess/board?page=2&page_size=2")
    assert (page["count"], page["page"], page["pages"]) == (5, 2, 3)
    assert [(row["rank"], row["rating"]) for row in page["items"]] == [(3, 1700), (4, 1600)]
    assert [row["rank"] for row in get("board?q=p001")["items"]] == [4]


def test_a_player_their_history_and_their_matches(get):
    chess, darts = category(), category("darts", provisional=5)
    first = play(chess, "Ann", "Bob", played=day(1))
    second = play(chess, "Bob", "Ann", played=day(2))
    third = play(darts, "Ann", "Cat", played=day(3).date())
    play(chess, "Bob", "Cat", played=day(4))
    in_chess, in_darts = get("players/ann")["categories"]
    assert (in_chess["rating"], in_chess["peak"], in_chess["tier"]) == (1498, 1520, "Silver")
    assert (in_darts["rating"], in_darts["matches"], in_darts["matches_needed"]) == (None, 1, 5)
    history = [(p["match"], p["rating"], p["change"]) for p in get("players/ann/history")["items"]]
    assert history == [(first.pk, 1520, None), (second.pk, 1498, -22)]
    assert [m["id"] for m in get("matches?player=ann")["items"]] == [third.pk, second.pk, first.pk]
    [only] = get("matches?player=ann&category=darts")["items"]
    assert (only["played"], only["sides"][1]["players"][0]["name"]) == ("2025-01-03", "Cat")


def test_a_match_explains_each_change(get):
    chess = category()
    bring(chess, "Ann", 1500)
    bring(chess, "Bob", 1500)
    change = get(f"matches/{play(chess, 'Ann', 'Bob').pk}")["participants"]["items"][0]["rating"]
    assert (change["before"], change["after"], change["change"]) == (1500, 1508, 8)
    assert change["explanation"] == "Expected to score 0.50, scored 1; at K = 16 that is +8.0."


@pytest.mark.parametrize(
    ("address", "status", "detail"),
    [
        ("board?page=0", 400, "page: Input should be greater"),
        ("board?date=2025-13-01", 400, "date: Input should be a valid date"),
        ("board?page=2", 404, "There is no page 2 here"),
        ("players/nobody", 404, "There is no player"),
        (f"matches/{2**64}", 404, "There is no match"),
    ],
)
def test_a_refusal_gives_its_reason(client, db, address, status, detail):
    response = client.get(f"/api/v1/{address}")
    assert response.status_code == status
    assert response.json()["detail"].startswith(detail)


def test_the_root_leads_to_the_docs(client, db):
    assert client.get("/api/v1/")["Location"] == "/api/v1/docs"
