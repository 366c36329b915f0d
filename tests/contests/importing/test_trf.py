import re
from datetime import date

import pytest
from django.core.management import CommandError

from arena_site.imports.results import undo_import
from contests.core.progress import no_progress
from contests.formats.cards import TableResult
from contests.models import Category, Contest, Import, Match, Player
from contests.players.anonymising import anonymise
from contests.players.facts import UNKNOWN, facts_of
from contests.running import lifecycle
from contests.running.rounds import pair_next_round
from contests.running.withdrawals import withdraw
from tests.contests.importing.logs import INPUTS
from tests.contests.running import hall
from tests.contests.running.hall import column, exported, pairs
from tests.league import assert_exact, category, command, player, ratings

pytestmark = pytest.mark.django_db(transaction=True)

REPORT = (INPUTS / "swiss.trf").read_text()
POINTS = {"Berg, Ada": 2.5, "Cole, Ben": 2, "Diaz, Eva": 1, "Frey, Gus": 1.5, "Holm, Ida": 1.5}


@pytest.fixture
def load(tmp_path):
    def run(text=REPORT, *options, slug="open", category="chess", encoding="utf-8"):
        path = tmp_path / "report.txt"
        path.write_bytes(text.encode(encoding))
        command("import_contest", path, "--category", category, "--slug", slug, *options)
        return Contest.objects.get(slug=slug)

    return run


def changed(*replacements, text=REPORT):
    for old, new in zip(replacements[::2], replacements[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


def after_round(number, text=REPORT):
    """The file as it was then, with the points left blank."""
    return "\n".join(
        f"{line[:80]}    {line[84 : 89 + 10 * number]}" if line.startswith("001") else line
        for line in text.splitlines()
    )


def report(slug="open"):
    return command("export_trf", slug).replace("\r\n", "\n")


def test_a_report_becomes_a_rated_contest_and_is_written_back_the_same(load):
    contest = load()
    assert (contest.name, contest.format, contest.state) == ("Spring Open", "swiss", "finished")
    assert (contest.rules.city, contest.rules.chief_arbiter) == ("Bergen", "IA Lund, Kai")
    assert column("points") == POINTS
    assert pairs(contest, 1) == [("Berg, Ada", "Diaz, Eva"), ("Frey, Gus", "Cole, Ben")]
    assert [(m.played.day, m.status) for m in Match.objects.order_by("pk")] == [
        *[(14, "played"), (14, "played")],
        *[(15, "played"), (15, "forfeit")],
        *[(16, "unrated"), (16, "played")],
    ]
    facts = "fide_id", "fide_rating", "title", "federation", "birth_date", "sex"
    assert Player.objects.values_list(*facts).get(name="Berg, Ada") == (
        *(1500001, 2210, "WIM", "NOR", "1990-11-30", "w"),
    )
    assert ratings(contest.category)["Berg, Ada"] > ratings(contest.category)["Diaz, Eva"]
    assert report() == REPORT
    assert_exact()


@pytest.mark.parametrize(
    "text",
    [
        REPORT.replace("\n", "\r"),
        "\ufeff" + REPORT.replace("\n", "   \r\n") + "\x1a",
        "         1         2\n1234567890\nDDD SSSS sTTT NNNN\n### exported\n" + REPORT,
        "\n".join(reversed(REPORT.splitlines())),
        changed("142 3", "XXR 3", "062 5", "062 5 (5)", "wWIM", "f wm", "   1 w", "0001 W"),
        changed("2025/03/14", "14.03.2025", "2025/03/16", "16. 03. 2025"),
        changed(
            "2025/03/14", "Mar 14, 2025", "1990/11/30", "30.11.1990", "1985/00/00", "1985      "
        ),
        changed("25/03/14  25/03/15  25/03/16", "14.03.25  15.03.25  16.03.25"),
        changed("  25/03/14  25/03/15  25/03/16", "2025/03/142025/03/152025/03/16"),
        changed(" " * 88 + "25/03/14", " 2025-03-14"),
        changed("0000 - U", "       U", "0000 - H", "0000 - =", " 2.5", " 2,5"),
        changed("0000 - U", "0000 - +", "b =", "b ½", "w =", "w ½"),
    ],
)
def test_other_programs_habits_read_the_same(load, text):
    load(text)
    assert sorted(report().splitlines()) == sorted(REPORT.splitlines())


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Díaz, Évà  ", "utf-8"), ("Díaz, Évà  ", "cp1252"), ("Díaz, Évà", "utf-8")],
)
def test_accents_read_whether_columns_count_letters_or_bytes(load, name, encoding):
    padded = f"{name}   " if name.endswith(" ") else f"{name}  "
    load(changed("Diaz, Eva     ", padded), encoding=encoding)
    assert column("points")["Díaz, Évà"] == 1
    assert report() == REPORT


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            changed("   3 w 1", "   3 w 0"),
            "line 16: Round 1: the result does not fit that on line 18",
        ),
        (changed("   3 w 1", "   3 w 0"), "line 16: Round 1: .* cannot hold a game scored 0-0"),
        (changed("   3 w 1", "   3 w ="), "line 16: Round 1: .* cannot hold .* ½-0"),
        (changed(" 2.5", " 1.5"), "line 16, .* add up to 2.5 points.* no penalty points"),
        (changed("   3 w 1", "   3 b 1"), "line 16: Round 1: the colour does not fit"),
        (changed("   3 w 1", "   9 w 1"), "line 16: Round 1: no other line has the start number 9"),
        (changed("   3 w 1", "   1 w 1"), "line 16: Round 1: no other line"),
        (changed("   3 w 1", "   4 w 1"), "line 16: Round 1: line 19 does not list this game"),
        (changed("   3 w 1", "   3 w Q"), "line 16: Round 1 is not an opponent"),
        (changed("Cole, Ben ", "Cole, Ben"), "line 17: This player’s line does not fit"),
        (changed("1500002", "15OOOO2"), "line 17: .* from column 58"),
        (changed("1500002", "1500001"), "line 17, .*Line 16 may be the same player"),
        (changed("001    2", "001    1"), "line 17: Line 16 has the same start number"),
        (changed("Cole, Ben", " " * 9), "line 17: The name is missing"),
        (changed(" 2.5", " 3.0"), 'line 16, value "3.0": .* add up to 2.5 points'),
        (changed("062 5", "062 6"), "line 6, .*should list 6 players"),
        (changed("25/03/15", "25/13/45"), "line 13, .*not dates within the event"),
        (changed("042 2025/03/14", "042 soon 1"), "line 4, .*not a date"),
        (changed("2025/03/1", "2095/03/1", "  25/03", "  95/03"), "line 13, .*in the future"),
        (changed("2025/03/14", "03/04/2025", "2025/03/16", "05/04/2025"), "line 4, .*Which is it"),
        (changed("142 3", "162  W 0.0"), "A win must be worth more|add up"),
        (REPORT[:-14], "line 20"),
        (REPORT[: REPORT.index("001    5")], "no other line has the start number 5"),
        (after_round(0), "no games yet"),
    ],
)
def test_a_damaged_report_is_refused_by_its_line_and_stores_nothing(load, text, message):
    with pytest.raises(CommandError, match=message) as refusal:
        load(text)
    assert "1990" not in str(refusal.value)
    assert [each.objects.count() for each in (Contest, Player, Match, Import)] == [0, 0, 0, 0]


def test_a_game_scored_half_to_nil_is_read_once_written_as_the_refusal_says(load):
    load(changed("   3 w 1", "0000 - H", "   1 b 0", "0000 - Z", " 2.5", " 2.0"))
    assert column("points") == POINTS | {"Berg, Ada": 2}


def test_a_file_keeps_to_the_cap_of_the_contest_that_it_fills(load):
    hall.draft("AB", cap=4)
    with pytest.raises(CommandError, match="4 places are left"):
        load(REPORT, "--replace")
    assert (Contest.objects.get().state, Player.objects.count()) == ("draft", 2)


def test_the_import_of_results_sends_a_report_to_that_of_contests():
    with pytest.raises(CommandError, match="Import it as a contest"):
        command("import_results", INPUTS / "swiss.trf", "--category", "chess")


def test_a_lichess_swiss_reads_with_its_blank_columns_and_a_game_in_progress(load):
    def line(number, name, points, *rounds):
        return f"001 {number:4}       {name:32} 1900{points:32}     " + "".join(
            each.rjust(10) for each in rounds
        )

    header = "012 Blitz\n032 Lichess\n042 Mar 14, 2025\n052 \n062 3\nXXR 3\nXXC black1\n"
    lines = [
        line(2, "bo", 0.5, "H", "1 b Z"),
        line(1, "al", 1.0, "3 b 1", "2 w Z"),
        line(3, "cy", 0.0, "1 w 0", "-", "0000   -"),
    ]
    contest = load(header + "\n".join(lines))
    assert (contest.state, contest.date) == ("running", date(2025, 3, 14))
    assert column("points") == {"al": 1, "bo": 0.5, "cy": 0}
    assert pairs(contest, 2) == [("al", "bo")]
    assert not Player.objects.exclude(fide_rating=None).exists()


def test_the_scoring_and_a_byes_worth_follow_from_the_totals(load):
    totals = " 2.5 ", " 7.0 ", " 2.0 ", " 5.0 ", " 1.0 ", " 3.0 ", "1.5    4", "3.0    4"
    load(changed(*totals, "1.5    3", "4.0    3"))
    assert list(column("points").values()) == [7, 5, 4, 3, 3]
    assert "162  W 3.0    D 1.0    L 0.0    A 0.0    P 3.0" in report()
    load(changed("1.5    3", "1.0    3"), category="other", slug="half")
    assert column("points", "half") == POINTS | {"Holm, Ida": 1}


def test_players_are_matched_by_fide_id_and_then_by_name(load):
    renamed = Player.objects.create(name="Ada Married", fide_id=1500001, fide_rating=2300)
    namesake = Player.objects.create(name="Berg, Ada")
    by_name = Player.objects.create(name="Ben Cöle", birth_date="1985-02-03")
    stranger = Player.objects.create(name="Diaz, Eva", fide_id=999999)
    from_pgn = Player.objects.create(name="Frey, G", external_id="1500004")
    contest = load()
    entered = set(Player.objects.filter(memberships__contest=contest))
    assert entered >= {renamed, by_name, from_pgn}
    assert entered.isdisjoint({namesake, stranger})
    for each in (renamed, by_name):
        each.refresh_from_db()
    assert (renamed.name, renamed.fide_rating, renamed.title) == ("Ada Married", 2300, "WIM")
    assert (by_name.fide_id, by_name.birth_date) == (1500002, "1985-02-03")
    assert "Ada Married                       2210" in report()


@pytest.mark.parametrize(
    ("known", "written"),
    [
        ("Jan Müller", "Mueller,Jan"),
        ("Müller, Jan", "Muller, Jan"),
        ("Mueller, Jan", "Müller, Jan"),
        ("Åse Østby", "Oestby,Aase"),
        ("Łukasz Wiśniewski", "Wisniewski, Lukasz"),
        ("Jan Müller", "Mueller,Jan,Prof.Dr."),
    ],
)
def test_a_name_is_found_as_fides_lists_spell_it(load, known, written):
    member, junior = player(known), player(f"{known}, Jr")
    entered = load(changed("Cole, Ben".ljust(33), written.ljust(33))).members
    assert entered.filter(player=member).exists()
    assert not entered.filter(player=junior).exists()


def test_a_line_for_the_bye_is_no_player(load):
    bye = f"001    6      {'spielfrei':66} 0.0    0  0000 - -\n"
    load(changed("062 5", "062 6") + bye)
    assert report() == REPORT


def test_a_half_point_against_none_can_be_written_as_the_refusal_says(load):
    totals = " 2.5 ", " 2.0 "
    with pytest.raises(CommandError, match="0000 - H"):
        load(changed("   3 w 1", "   3 w =", *totals))
    load(changed("   3 w 1", "0000 - H", "   1 b 0", "0000 - Z", *totals))
    assert column("points") == POINTS | {"Berg, Ada": 2}


@pytest.mark.parametrize("kind", ["trf", "pgn", "results"])
def test_a_chess_file_names_the_sides_of_a_category_that_has_no_words(load, tmp_path, kind):
    pgn = '[Date "2025.03.14"]\n[Round "1"]\n[White "Al"]\n[Black "Bo"]\n[Result "1-0"]\n\n1-0\n'
    (path := tmp_path / "games.pgn").write_text(pgn)
    category("own")
    Category.objects.update(first_side_name="Weiß", second_side_name="Schwarz")
    for slug in ("own", "chess"):
        if kind == "results":
            command("import_results", path, "--category", slug)
        else:
            load(REPORT if kind == "trf" else pgn, slug=slug, category=slug)
    assert {each.slug: each.side_names for each in Category.objects.all()} == {
        "own": ("Weiß", "Schwarz"),
        "chess": ("White", "Black"),
    }


def test_undoing_takes_back_the_facts_of_every_update(load):
    known = player("Berg, Ada")
    load(changed("1990/11/30", "1990/00/00", text=after_round(1)))
    load()
    assert facts_of([known.pk])[known.pk]["birth_date"] == "1990-11-30"
    undo_import(no_progress, Import.objects.get().pk)
    assert facts_of([known.pk]) == {known.pk: UNKNOWN}


def test_a_membership_number_is_not_taken_for_a_fide_id(load):
    member = Player.objects.create(name="Zed Young", external_id="1500001")
    assert not load().members.filter(player=member).exists()


def test_namesakes_need_fide_ids(load):
    twins = changed("Cole, Ben", "Berg, Ada")
    player("Berg, Ada")
    with pytest.raises(CommandError, match="Line 16 may be the same player"):
        load(twins)
    Player.objects.update(fide_id=1500002)
    load(twins)
    load(twins, "--replace")
    assert Player.objects.filter(name="Berg, Ada").count() == 2


@pytest.mark.parametrize("says_how_long", [True, False])
def test_a_later_file_updates_the_event_and_undoing_takes_all_back(load, says_how_long):
    known = player("Cole, Ben")
    early = after_round(1)
    if not says_how_long:
        early = changed("142 3\n", "", "  25/03/15  25/03/16", "", text=early)
    late_entry = next(line for line in early.splitlines() if line.startswith("001    5"))
    contest = load(changed(late_entry, "", "062 5", "062 4", text=early))
    assert contest.is_live == says_how_long
    first_round = set(Match.objects.all())
    for _twice in range(2):
        assert load().state == "finished"
    assert first_round < set(Match.objects.all())
    assert report() == REPORT
    with pytest.raises(CommandError, match="already a contest"):
        load(early)
    with pytest.raises(CommandError, match="already here as Spring Open"):
        load(after_round(2), "--name", "Another", slug="again")
    assert_exact()

    undo_import(no_progress, Import.objects.get().pk)
    assert list(Player.everything.values_list("pk", "fide_id", "birth_date")) == [
        (known.pk, None, "")
    ]
    assert (Contest.objects.count(), Match.everything.count()) == (0, 0)


def test_an_event_under_way_can_go_on_here(load):
    contest = load(after_round(2, changed("142 3", "142 3\n192 FIDE_DUTCH")))
    pair_next_round(contest, 3)
    under_way = report()
    assert len(pairs(contest, 3)) == 2
    assert load(under_way, slug="copy", category="other").is_live
    assert report("copy") == under_way


def test_an_anonymised_player_is_not_brought_back(load):
    known = Player.objects.create(name="Ada Married", fide_id=1500001)
    arbiter = player("Lund, Kai")
    load()
    for each in (known, arbiter):
        anonymise(each)
    assert not re.findall("Ada|1990|1500001|2210|Lund", report())
    load(REPORT, "--replace")
    assert not re.findall("Ada|1990|1500001|2210", report())
    assert Player.objects.count() == 6


@pytest.mark.parametrize("format_", ["round-robin", "double-round-robin"])
def test_a_round_robin_survives_a_round_trip_at_any_stage(load, format_):
    names = ["=Ann\r\n001 x", "Bøb Æsir", "Чен Ли", "D" * 40, "Eve\tTab"]
    contest = hall.started(format_, names)
    hall.play_round(contest)
    hall.enter(contest, (2, 1), TableResult.DRAW)
    for slug in ("part", "whole"):
        written = report()
        rows = [line for line in written.splitlines() if line.startswith("001")]
        assert [row[14:47].rstrip() for row in rows] == [
            *["=Ann 001 x", "Bob Aesir", "Чен Ли", "D" * 33, "Eve Tab"]
        ]
        copy = load(written, slug=slug, category=slug)
        assert (copy.format, copy.state) == (format_, contest.state)
        assert report(slug) == written
        assert column("sonneborn_berger", slug) == column("sonneborn_berger")
        if contest.is_live:
            withdraw(hall.entrant(contest, "Чен Ли"))
            for table in hall.now_is(contest).unplayed:
                hall.enter(contest, table.position, TableResult.FIRST_WINS)
            lifecycle.finish(contest)
    assert Player.objects.count() == 5


def test_without_round_dates_the_event_keeps_its_first_and_last_day(load):
    load("\n".join(line for line in REPORT.splitlines() if not line.startswith("132")))
    assert {match.played for match in Match.objects.all()} == {date(2025, 3, 14), date(2025, 3, 16)}


def test_only_single_players_in_a_swiss_or_round_robin_have_a_report():
    hall.started("knockout", "ABCD", slug="cup")
    teams = hall.draft("A")
    lifecycle.enter_team(teams, [player("B"), player("C")])
    lifecycle.start(teams, format="swiss")
    for slug, message in [("cup", "Only a Swiss"), ("open", "has teams"), ("no", "No contest")]:
        with pytest.raises(CommandError, match=message):
            report(slug)


def test_the_world_rapid_comes_back_with_the_same_standings(load, shared_data):
    # Elo, since the adaptive system learns from games in their order, and a TRF has no boards.
    pgn, elo = shared_data / "world-rapid-2024.pgn", ("--system", "elo")
    command("import_contest", pgn, "--category", "rapid", "--slug", "rapid", *elo)
    written, standings, before = report("rapid"), exported("rapid"), ratings()
    assert " GM Ju, Wenjun                        2536         8603006" in written
    undo_import(no_progress, Import.objects.get().pk)
    assert not Player.everything.exists()
    load(written, *elo, category="again")
    assert exported() == standings
    assert ratings() == pytest.approx(before)
    assert report() == written
