import csv

import pytest

from contests.models import Category, Match, Player, StartingRating
from ratings.models import Ledger
from ratings.queries.matches import public_changes
from tests import league
from tests.contests.importing.logs import CLEAN, INPUTS, log, ratings


@pytest.mark.parametrize("path", sorted(INPUTS.glob("same-*")), ids=lambda path: path.name)
def test_files_as_people_save_them_rate_like_a_clean_one(load, path):
    load(CLEAN, category="clean")
    assert "Matches added: 6\nPlayers created: 0" in load(path)
    assert ratings() == ratings("clean")


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("ambiguous-dates", ["3 April 2025", "4 March 2025", "--date-order"]),
        ("plays-self", ["line 3", "Zoë"]),
        ("bad-score", ["line 3", "score1", "nan"]),
        ("future-date", ["line 3", "2205-03-02"]),
        ("unknown-columns", ['"Tore Rot"', "side1", "--map date="]),
    ],
)
def test_refused_files_store_nothing_and_say_why(refused, name, parts):
    message = refused(INPUTS / f"refuse-{name}.csv")
    assert [part for part in parts if part not in message] == []


def test_unknown_columns_can_be_mapped(load):
    load(CLEAN, category="clean")
    choices = ["date=Datum", "side1=Rot", "side2=Gelb", "score1=Tore Rot", "score2=Tore Gelb"]
    load(INPUTS / "refuse-unknown-columns.csv", *(f"--map={choice}" for choice in choices))
    assert ratings() == ratings("clean")


@pytest.mark.parametrize("preset", ["glicko2", "elo", "elo-steady", "expected-rank"])
@pytest.mark.parametrize("name", ["football", "formula1"])
def test_real_results_give_the_expected_ratings(load, shared_data, name, preset):
    load(shared_data / f"{name}.csv", "--system", preset)
    exported = league.command("export_ratings", "--category", "club", "--all")
    found = {row["player"]: row for row in csv.DictReader(exported.splitlines())}
    with (shared_data / "expected" / "ratings.csv").open(encoding="utf-8") as file:
        expected = [r for r in csv.DictReader(file) if (r["file"], r["system"]) == (name, preset)]
    assert expected
    tolerance = 0.5 if preset == "expected-rank" else 0.01
    for row in expected:
        for column in ("rating", "deviation", "matches"):
            ours = float(found[row["player"]][column] or 0)
            assert ours == pytest.approx(float(row[column] or 0), abs=tolerance), row


def test_a_real_pgn(load, shared_data):
    assert "Matches added: 605\nPlayers created: 110" in load(shared_data / "world-rapid-2024.pgn")
    assert Match.objects.filter(first_side=1, status="played").count() == 605


def test_the_summary(load):
    said = load(CLEAN + "2025-04-06,Dimitri,Zoë,1,0\n2099-01-01,Zoë,Björn,,\n", "--provisional", 3)
    assert "Matches added: 7\nPlayers created: 5" in said
    assert "left out: 1" in said
    assert "(under 3 matches): 2 of 5" in said
    assert '"Dimitri" and "Dmitri"' in said


def test_lookalikes_that_met_or_differ_by_a_number_are_not_pointed_out(load):
    assert "duplicates" not in load(log("winner,loser", "Iran,Iraq", "Bot 1,Iran", "Bot 2,Iraq"))


def test_a_dry_run_stores_nothing(load):
    assert "Matches added: 6" in load(CLEAN, "--dry-run")
    assert (Category.objects.count(), Player.everything.count()) == (0, 0)


def test_skip_invalid_lists_every_skipped_row(load):
    said = load(CLEAN + "2025-04-06,Eve,Zoë,x,0\n" * 150, "--skip-invalid")
    assert said.count("Skipped line") == 150
    assert (Match.objects.count(), Player.objects.count()) == (6, 4)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--map", "date"], "FIELD=COLUMN"),
        (["--map", "when=date"], 'no field "when"'),
        (["--map", "date=Day"], 'no column "Day"'),
        (["--provisional", 0], "cannot be created"),
        (["--date", "soon"], "--date soon"),
    ],
)
def test_bad_options(refused, arguments, cause):
    assert cause in refused(CLEAN, *arguments)


def test_a_missing_file_or_category(refused, tmp_path):
    assert "Cannot read" in refused(tmp_path / "absent.csv")
    assert "--category" in refused(CLEAN, category=None)
    assert "no rows" in refused("date,winner,loser\n")


def test_a_category_column_spreads_a_file_and_each_category_reads_its_own_scores(load):
    golf = league.category("mini-golf")
    golf.lower_score_wins = True
    golf.save()
    rows = ["Mini Golf,Ann,Bob,40,45", "C++,Ann,Bob,40,45", "C#,Ann,Bob,2,1", ",Ann,Bob,0,1"]
    load(log("category,p1,p2,score1,score2", *rows))
    best = {c.name: max(found := ratings(c.slug), key=found.get) for c in Category.objects.all()}
    assert best == {"Mini-Golf": "Ann", "C++": "Bob", "C#": "Ann", "Club": "Bob"}


def test_lower_score_wins_cannot_contradict_the_category(load, refused):
    load(CLEAN, "--lower-score-wins", category="golf")
    assert Category.objects.get().lower_score_wins
    load(CLEAN)
    assert "higher score wins" in refused(CLEAN, "--lower-score-wins")


def test_ids_come_before_names_and_a_shared_name_is_an_error(load, refused):
    header = "match,player,player_id,place"
    content = log(header, "1,Ann,7,1", "1,Ann,8,2", "2,Annie,7,1", "2,Zoe,,2", "2,Zoë,,3")
    assert 'line 4, value "Annie": The id 7 has another name' in refused(content)
    load(content, "--trust-ids")
    assert sorted(map(str, Player.objects.all())) == ["Ann (7)", "Ann (8)", "Zoe", "Zoë"]
    assert 'line 2, value "ann": More than one' in refused(log("winner,loser", "ann,Bob"))


def test_a_roster(load, refused):
    roster = "Name;ID;Rating;RD;Games\nZoë;0042;1850,5;80;40\nEve;;;;\n"
    assert "Players created: 2" in load(roster, command="import_players")
    start = StartingRating.objects.get(player__external_id="0042")
    assert (start.rating, start.deviation, start.matches) == (1850.5, 80, 40)
    assert ratings() == {"Zoë": 1850.5}
    assert "Starting ratings" not in load(roster, command="import_players")
    assert "line 2" in refused("name,rating\nZoë,99999\n", command="import_players")
    assert "another rating" in refused("name,rating\nAl,1200\nal,1300\n", command="import_players")


def test_a_bare_list_of_names_keeps_its_first(load):
    assert "Players created: 2" in load("Ann\nBob\n", "--map", "player=1", command="import_players")


def test_a_roster_after_the_results_replays_them(load):
    load(CLEAN)
    before = ratings()
    load("first name,last name,id,elo\nZoë,,1,2000\n", command="import_players")
    assert Player.objects.get(external_id="1").name == "Zoë"
    assert ratings()["Dmitri"] > before["Dmitri"]
    league.assert_exact()


def test_a_new_category_can_use_scores(load, refused):
    assert "cannot be created" in refused(CLEAN, "--system", "elo", "--use-scores")
    load(CLEAN, "--system", "adaptive", "--use-scores")
    assert Category.objects.get().rules.as_rules().use_scores


def test_a_brought_rating_is_ranked_at_once_without_invented_matches(load, client):
    roster = "Name,Rating,Games\nAnn,2100,\nBob,1900,\nCy,2345,1\n"
    load(roster, "--provisional", 3, command="import_players")

    def board(*arguments):
        rows = csv.DictReader(league.command("export_ratings", *arguments).splitlines())
        return [(row["rank"], row["player"], row["matches"]) for row in rows]

    assert board("--category", "club") == board() == [("1", "Ann", "0"), ("2", "Bob", "0")]
    for address in ("/", Category.objects.get().get_absolute_url()):
        assert "Ann" in client.get(address).text
    assert "2345" not in client.get(league.player("Cy").get_absolute_url()).text
    assert "2100" in client.get(league.player("Ann").get_absolute_url()).text

    load(log("winner,loser", *["Ann,Bob"] * 3))
    ledger = Ledger.objects.get()
    for match in Match.objects.all():
        assert all(c.before and c.expected for c in public_changes(ledger, match.pk).values())
    assert board()[0] == ("1", "Ann", "3")
    league.assert_exact()


def test_a_starting_rating_that_is_stored_stays_provisional(load):
    category = league.category("club")
    StartingRating.objects.create(player=league.player("Ann"), category=category, rating=2100)
    load("Name,Rating\nAnn,2100\n", command="import_players")
    assert not league.board(category).established.any()
