import pytest
from django.core.exceptions import ValidationError

from arena_site.admin import merges
from contests.audit.restoring import restore_match
from contests.models import Contest, Entrant, Member, Merge, Player, Revision, StartingRating, User
from contests.players.merging import merge_players, undo_merge
from contests.players.resolver import find_player
from contests.results import correct_match, result_of
from ratings.engine.tiers import shown
from tests import league
from tests.contests.running import hall

GAMES = [("Jon", "Ann"), ("Bob", "John"), ("Ann", "Bob"), ("Jon", "Bob"), ("John", "Ann")]
MERGE = "/admin/contests/merge/new/"


@pytest.fixture
def chess(db):
    chess = league.category()
    for number, game in enumerate(GAMES, 1):
        league.play(chess, *game, played=league.day(number))
    return chess


def merge(duplicate="Jon", survivor="John"):
    return merge_players(duplicate=league.player(duplicate), survivor=league.player(survivor))


def enter(contest, name):
    entrant = Entrant.objects.create(contest=contest)
    return Member.objects.create(contest=contest, entrant=entrant, player=league.player(name))


def test_merged_ratings_are_those_of_one_player_and_undo_brings_back_the_old(chess):
    control, before = league.category("control"), league.ratings(chess)
    for number, game in enumerate(GAMES, 1):
        league.play(control, *(n.replace("Jon", "John") for n in game), played=league.day(number))
    merged = merge()
    assert league.ratings(chess) == league.ratings(control)
    for match in chess.matches.all():
        correct_match(match, result_of(match))
    undo_merge(merged)
    assert league.ratings(chess) == before
    trail = Revision.objects.exclude(action="entered").values_list("action", flat=True)
    assert list(trail) == ["merge undone", "merged"]
    league.assert_exact()


def test_the_old_name_id_and_address_lead_to_the_last_survivor(chess, client):
    Player.objects.filter(name="Jon").update(external_id="7")
    jon, first, second = league.player("Jon"), merge(), merge("John", "Johnny")
    johnny = league.player("Johnny")
    assert [find_player("jon"), find_player("john"), find_player("", "7")] == [johnny] * 3
    assert client.get("/players/jon/")["Location"] == "/players/johnny/"
    with pytest.raises(ValidationError, match="Undo that merge first"):
        undo_merge(first)
    undo_merge(second)
    assert find_player("jon") == find_player("", "7") == league.player("John")
    undo_merge(first)
    assert find_player("jon") == find_player("", "7") == jon
    with pytest.raises(ValidationError, match="has been undone"):
        undo_merge(first)


@pytest.mark.parametrize("sides", [("Jon", "John"), (["Jon", "John"], "Ann")])
def test_players_who_met_are_not_merged(chess, sides):
    match = league.play(chess, *sides, status="void")
    with pytest.raises(ValidationError, match=f"both in match {match.pk}"):
        merge()


def test_a_place_in_a_contest_moves_unless_both_have_one(chess):
    contest = Contest.objects.create(name="Cup", slug="cup", category=chess)
    enter(contest, "Jon")
    merged = merge()
    assert Member.objects.get().player.name == "John"
    undo_merge(merged)
    assert Member.objects.get().player.name == "Jon"
    enter(contest, "John")
    with pytest.raises(ValidationError, match="both entered one contest"):
        merge()


def test_undo_gives_back_the_rounds_of_a_contest_played_since(db):
    contest = hall.started("knockout", ["Ann", "Bob", "Cy", "Di"])
    hall.play_round(contest)
    merged = merge("Ann", "Anne")
    hall.beats(contest, "Anne", "Bob")
    undo_merge(merged)
    assert hall.exported()[0]["player"] == "Ann"
    assert not league.player("Anne").participations.exists()


def test_starting_ratings_and_logins_move_where_there_is_room(chess):
    go = league.category("go")
    for name, category, rating in [("Jon", chess, 1000), ("John", chess, 2000), ("Jon", go, 900)]:
        player = league.player(name)
        StartingRating.objects.create(player=player, category=category, rating=rating, matches=40)
        User.objects.get_or_create(username=name, player=player)
    before, merged = [league.ratings(chess), league.ratings(go)], merge()
    assert set(StartingRating.objects.values_list("player__name", "rating")) == {
        ("John", 2000),
        ("John", 900),
    }
    assert "Jon" not in league.ratings()
    undo_merge(merged)
    assert [league.ratings(chess), league.ratings(go)] == before
    assert all(user.username == user.player.name for user in User.objects.all())


@pytest.mark.parametrize(
    ("steps", "winner"),
    [
        ("delete merge restore", "John"),
        ("delete merge restore undo", "Jon"),
        ("merge delete restore undo", "Jon"),
        ("merge delete undo restore", "Jon"),
        ("merge delete undo merge restore", "John"),
    ],
)
def test_a_restored_match_goes_to_the_right_player_in_any_order(chess, steps, winner):
    take = {
        "delete": lambda: chess.matches.earliest("played_at").delete(),
        "merge": merge,
        "undo": lambda: undo_merge(Merge.objects.first()),
        "restore": lambda: restore_match(Revision.objects.get(action="deleted")),
    }
    for step in steps.split():
        take[step]()
    assert result_of(chess.matches.earliest("played_at")).sides[0].players[0].name == winner


def test_the_admin_previews_merges_and_undoes_with_permission(chess, staff):
    pair = {"duplicate": league.player("Jon").pk, "survivor": league.player("John").pk}
    clerk = staff("change_player", "delete_player", "view_merge")
    merger = staff("add_merge", name="merger")
    assert clerk.get(MERGE, pair).status_code == clerk.post(MERGE, pair).status_code == 403
    preview = merger.get(MERGE, {"player": pair.values()}).text
    assert "<td>4</td>" in preview
    assert str(shown(league.ratings(chess)["Jon"])) not in preview
    assert not Merge.objects.exists()

    url = merger.post(MERGE, pair)["Location"]
    assert "Select a valid choice" in merger.post(MERGE, pair).text
    assert clerk.post(url).status_code == 403
    assert "Jon is a separate player again" in merger.post(url, follow=True).text


@pytest.mark.parametrize("brought", [(), ("Jon",), ("John",), ("Jon", "John")])
def test_the_preview_gives_the_rating_that_merging_then_gives(chess, brought, boss):
    for rating, name in enumerate(brought, 17):
        chess.starting_ratings.create(player=league.player(name), rating=100 * rating)
    pair = {"duplicate": league.player("Jon").pk, "survivor": league.player("John").pk}
    admin = boss
    preview = admin.get(MERGE, pair)
    report = admin.post(MERGE, pair, follow=True)
    rating = shown(league.ratings(chess)["John"])
    assert [line.rating for line in preview.context["categories"]] == [rating]
    assert f"<td>{rating}</td>" in preview.text
    assert "Chess: ratings moved in" in report.text


def test_the_preview_does_not_replay_a_long_history(chess, boss, monkeypatch):
    monkeypatch.setattr(merges, "MOST_ENTRIES", 9)
    pair = {"duplicate": league.player("Jon").pk, "survivor": league.player("John").pk}
    assert "worked out on merging" in boss.get(MERGE, pair).text


def test_a_merged_player_without_results_can_be_deleted(db, boss):
    merged = merge()
    assert boss.get(f"/admin/contests/merge/{merged.pk}/delete/").status_code == 403
    boss.post(f"/admin/contests/player/{merged.survivor_id}/delete/", {"post": "yes"})
    assert not Player.everything.exists()


def test_the_preview_starts_a_late_joiner_where_newcomers_then_started(db, boss):
    chess = league.category(preset="adaptive")
    for number, game in enumerate([("Ann", "Bob"), ("Bob", "Ann")] * 8 + GAMES, 1):
        league.play(chess, *game, played=league.day(number))
    pair = {"duplicate": league.player("Jon").pk, "survivor": league.player("John").pk}
    [line] = boss.get(MERGE, pair).context["categories"]
    merge()
    assert line.rating == shown(league.ratings(chess)["John"])
