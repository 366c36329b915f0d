from dataclasses import replace

import pytest

from contests.models import Alias, Match, Site
from contests.models.players import digest
from contests.players.anonymising import anonymise
from contests.players.mentions import TitleFilter
from contests.results import correct_match, result_of
from tests import league
from tests.arena_site.api.bots import Bot, duel


@pytest.fixture
def chess(db):
    return league.category()


@pytest.mark.parametrize(
    ("name", "title", "stored"),
    [
        ("Jan Kowalski", "Jan Kowalski v Stone", "{} v Stone"),
        ("Jan Kowalski", "Kowalski's win in January", "{}'s win in January"),
        ("Jan Kowalski", "KOWALSKI Jan, board 1", "{}, board 1"),
        ("Jan Kowalski", "Eva Kowalski v Kowalski", "Eva Kowalski v {}"),
        ("Jan Stone", "Jan Stone v Stone", "{} v Stone"),
        ("Zoë Hart", "zoe_hart.pgn", "{}.pgn"),
        ("Zoe Hart", "Zoë wins", "{} wins"),
        ("May", "Anyone may join", "Anyone may join"),
        ("李雷", "决赛李雷对韩梅", "决赛{}对韩梅"),
        ("राम शर्मा", "शर्मा जीते", "{} जीते"),
        ("Bot 2", "Round 2", "Round 2"),
    ],
)
def test_a_new_title_does_not_bring_the_name_back(chess, boss, name, title, stored):
    league.player("Eva Kowalski")
    anonymise(league.player(name))
    Bot(boss.user).record(duel(name, "Stone", title=title))
    assert Match.objects.get().title == stored.format("Anonymous")


def test_other_peoples_matches_lose_only_a_full_name_and_do_not_say_whose(chess):
    anonymise(league.player("Jan Kowalski"))
    match = league.play(chess, "Ann", "Bob", title="Jan Kowalski Cup, 3 Jan")
    assert match.title == "Anonymous Cup, 3 Jan"
    assert (
        correct_match(match, replace(result_of(match), title="jan kowalski")).title == "Anonymous"
    )


def test_a_title_that_was_left_standing_stays_as_it_comes_again(chess):
    may = anonymise(league.player("May"))
    league.play(chess, may.name, "Bob")
    Match.objects.update(title="May Open")
    assert league.play(chess, may.name, "Cy", title="May Open").title == "May Open"


def test_a_name_that_the_first_release_anonymised_is_known_whole(chess):
    gone = league.player("Anonymous 1")
    gone.aliases.create(kind=Alias.Kind.NAME_DIGEST, key=digest("jan kowalski", Site.load().salt))
    assert TitleFilter().clean("Jan Kowalski v Bob", [gone.pk]) == "Anonymous v Bob"


def test_many_titles_take_a_few_queries(chess, django_assert_max_num_queries):
    gone = anonymise(league.player("Jan Kowalski"))
    with django_assert_max_num_queries(5):
        titles = TitleFilter()
        cleaned = [titles.clean(f"Kowalski, game {number}", [gone.pk]) for number in range(50)]
    assert cleaned[-1] == "Anonymous, game 49"
