from ratings.models import CategoryRules
from tests.arena_site.pages.visiting import bring, ranked, read, source
from tests.league import category, player


def test_the_sum_gives_what_the_board_shows_across_different_scales(client, db):
    bring(category(), "Ann", 1640.25, matches=60)
    bring(category("pool", "elo-steady"), "Ann", 900, matches=30)
    bring(category("go", provisional=30), "Ann", 2345, matches=29)
    assert ranked(client, "/") == [(1, "Ann", 1627)]
    assert 'href="/rules/">How ratings work' in source(client, "/")
    page = read(client, "/rules/")
    assert "Chess 60 1640.25 1500 Go Provisional, 29 of 30 Pool 30 900 800" in page
    assert "1500 + ( 60 × (1640.25 − 1500) + 30 × (900 − 800) ) ÷ 90 = 1627" in page


def test_someone_provisional_everywhere_is_told_the_fewest_matches_that_will_do(client, db):
    for slug, matches in ("chess", 20), ("pool", 15):
        bring(category(slug, provisional=30), "Ann", 2000, matches=matches)
    assert ranked(client, "/") == []
    assert "Overall Provisional, 35 of 45" in read(client, "/players/ann/")
    assert "No category counts for them yet" in read(client, "/rules/?player=ann")


def test_the_page_opens_with_nothing_to_add_up(client, db):
    assert "No category counts" in read(client, "/rules/")
    category(), player("Ann")
    assert "Starts at 1500. Counts after 1 match." in read(client, "/rules/?player=ann")
    CategoryRules.objects.update(counts_overall=False)
    assert "Chess Does not count." in read(client, "/rules/")
    assert "no player" in read(client, "/rules/?player=nobody", status=404)
