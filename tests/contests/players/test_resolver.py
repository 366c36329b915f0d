import pytest
from django.core.exceptions import ValidationError

from contests.models import Import, Player
from contests.players.resolver import PlayerResolver, find_or_create_players, find_player

pytestmark = pytest.mark.usefixtures("db")


def test_names_match_whatever_their_case_spacing_or_form_but_accents_count():
    zoe = Player.objects.create(name="Zoë  Hart")
    assert find_player(" ZOE\u0308 hart") == zoe
    assert find_player("Zoe Hart") is None


def test_an_id_comes_before_the_name_and_a_shared_name_is_an_error():
    Player.objects.create(name="Sam", external_id="1")
    second = Player.objects.create(name="Sam", external_id="2")
    assert find_player("Anyone", "2") == second
    assert find_player("Sam", "3") is None
    with pytest.raises(ValidationError, match="More than one player is called “Sam”"):
        find_player("Sam")


def test_an_old_name_finds_the_player_until_somebody_else_bears_it():
    player = Player.objects.create(name="Jon")
    player.name = "John"
    player.save()
    assert find_player("jon") == player
    other = Player.objects.create(name="Jon")
    assert find_player("jon") == other


def test_newcomers_keep_their_first_spelling_and_get_free_addresses():
    Player.objects.bulk_create(
        Player(name=slug, name_key=slug, slug=slug) for slug in ["ann-b", "ann-b-2", "player"]
    )
    players = find_or_create_players([("Ann B", ""), ("ANN  b", ""), ("???", ""), ("!!!", "")])
    assert [(player.name, player.slug) for player in players] == [
        ("Ann B", "ann-b-3"),
        ("Ann B", "ann-b-3"),
        ("???", "player-2"),
        ("!!!", "player-3"),
    ]


def test_a_new_id_goes_to_the_namesake_without_one():
    ann = Player.objects.create(name="Ann")
    assert find_or_create_players([("Ann", "7")]) == [ann]
    assert Player.objects.get().external_id == "7"


@pytest.mark.parametrize(
    "mentions",
    [
        [("Sam", "1"), ("Sam", ""), ("Sam", "2")],
        [("Sam", "1"), ("Sam", "2"), ("Sam", "")],
        [("Sam", ""), ("Sam", "1"), ("Sam", "2")],
        [("Ann", "1"), ("Ann", "2")],
    ],
)
def test_a_name_with_two_readings_is_refused_in_any_order(mentions):
    Player.objects.create(name="Ann")
    with pytest.raises(ValidationError, match="More than one"):
        find_or_create_players(mentions)
    assert Player.objects.count() == 1


def test_an_imports_newcomers_stay_hidden_until_it_is_done():
    resolver = PlayerResolver()
    numbers = [resolver.number(f"Player {n % 400}") for n in range(800)]
    created = resolver.create_newcomers(Import.objects.create(file_name="a.csv"))
    assert Player.everything.get(pk=created[numbers[-1]]).name == "Player 399"
    assert (Player.everything.count(), find_player("Player 1")) == (400, None)
