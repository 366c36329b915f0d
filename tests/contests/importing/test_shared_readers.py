"""A file means the same to `import_results` and `import_contest`, and their advice works."""

import json
from datetime import UTC, date, datetime

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.urls import reverse

from contests.models import Bye, Category, Contest, Match, Player
from tests.contests.running.hall import column
from tests.league import command

pytestmark = pytest.mark.django_db

ORDERS = pytest.mark.parametrize("order", [("results", "contest"), ("contest", "results")])


@pytest.fixture
def pitfalls(shared_data):
    return shared_data.parent / "inputs" / "pitfalls"


def run(kind, path, *options, slug="open"):
    where = ["--slug", slug] if kind == "contest" else []
    command(f"import_{kind}", path, "--category", "club", *where, *options)


def game(round_, white, black, result="1-0", moves="1. e4 e5", **tags):
    tags = {"Event": "Open", "Round": round_, "White": white, "Black": black} | tags
    lines = [f'[{name} "{value}"]' for name, value in (tags | {"Result": result}).items()]
    return "\n".join([*lines, "", f"{moves} {result}", "", ""])


def winners():
    matches = Match.objects.order_by("played_at", "pk")
    return [match.participants.get(place=1).player.name for match in matches]


@ORDERS
@pytest.mark.parametrize(
    ("name", "played", "forfeits"),
    [("online-swiss", 4, 0), ("abandoned", 3, 1), ("defaulted", 1, 1), ("round-01", 2, 0)],
)
def test_each_game_is_stored_once(pitfalls, order, name, played, forfeits):
    for kind in order:
        run(kind, pitfalls / f"{name}.pgn")
        statuses = sorted(Match.objects.values_list("status", flat=True))
        assert statuses == ["forfeit"] * forfeits + ["played"] * played
    rounds = set(Contest.objects.get().pairings.values_list("round", flat=True))
    assert rounds == ({1, 2} if played + forfeits == 4 else {1})


@ORDERS
def test_a_pgn_without_dates_asks_for_one(pitfalls, order):
    for kind in order:
        with pytest.raises(CommandError, match="--date"):
            run(kind, pitfalls / "no-date.pgn")
        run(kind, pitfalls / "no-date.pgn", "--date", "2025-03-14")
        stored = [(match.played, match.status) for match in Match.objects.all()]
        assert stored == [(date(2025, 3, 14), "played")] * 6


@ORDERS
def test_the_date_given_serves_only_games_without_one(write, order):
    path = write(game(1, "A", "B", Date="2025.03.01") + game(2, "A", "C", Date="2025.??.??"))
    for kind in order:
        run(kind, path, "--date", "2025-03-08")
        assert sorted(match.played.day for match in Match.objects.all()) == [1, 8]


def broadcast(*dates):
    """The boards of the last round were set up first."""
    rounds = [("A", "B", "03.02", "10"), ("B", "C", "03.02", "09"), ("C", "A", "02.27", "08")]
    return "".join(
        game(
            f"{number}.1",
            white,
            black,
            Date=dates[number - 1] if dates else "????.??.??",
            UTCDate=f"2025.{day}",
            UTCTime=f"{hour}:00:00",
            BroadcastName="Open",
        )
        for number, (white, black, day, hour) in reversed(list(enumerate(rounds, start=1)))
    )


@ORDERS
@pytest.mark.parametrize(
    "dates",
    [(), ("2025.03.03", "2025.03.03", "2025.03.04"), ("2025.03.02", "2025.03.02", "2025.02.27")],
)
def test_a_broadcast_is_rated_in_round_order(write, order, dates):
    path = write(broadcast(*dates))
    for kind in order:
        run(kind, path)
        assert winners() == ["A", "B", "C"]


def test_a_game_that_was_put_off_keeps_its_date(write):
    run(
        "results",
        write(game(1, "A", "B", Date="2025.03.20") + game(2, "C", "A", Date="2025.03.08")),
    )
    assert winners() == ["C", "A"]


@ORDERS
def test_games_stored_at_their_stamps_are_known_again(write, order):
    """As release 0.1.0 stored a broadcast."""
    log = "date,white,black,result\n2025-03-02 10:00Z,A,B,1-0\n2025-03-02 09:00Z,B,C,1-0\n"
    run("results", write(log + "2025-02-27 08:00Z,C,A,1-0\n"))
    for kind in order:
        run(kind, write(broadcast("2025.03.03", "2025.03.03", "2025.03.04")))
        assert Match.objects.count() == 3
    assert Match.objects.earliest("played_at").played_at == datetime(2025, 2, 27, 8, tzinfo=UTC)


@ORDERS
@pytest.mark.parametrize(
    ("result", "moves", "termination", "rated"),
    [
        ("1-0", "1. e4", "Abandoned", 0),
        ("1-0", "1. e4 e5", "Abandoned", 1),
        ("1-0", "", "Time forfeit", 1),
        ("1/2-1/2", "", "Unplayed", 0),
        ("+/-", "", "", 0),
        ("0-0", "", "", 0),
    ],
)
def test_what_a_forfeit_is(write, order, result, moves, termination, rated):
    path = write(game(1, "A", "B", result, moves, Termination=termination, Date="2025.03.01"))
    for kind in order:
        run(kind, path)
        assert Match.objects.filter(status="played").count() == rated
    assert Match.objects.count() == 1


@pytest.mark.parametrize("kind", ["results", "contest"])
def test_a_result_that_the_moves_contradict_is_refused(write, kind):
    text = game(1, "A", "B", Date="2025.03.01").replace("e5 1-0", "e5 0-1")
    with pytest.raises(CommandError, match="line 1"):
        run(kind, write(text))


def teams(*names):
    return json.dumps([{"id": str(n), "name": name} for n, name in enumerate(names, start=1)])


def test_team_ids_mean_nothing_outside_their_contest(pitfalls, write):
    for slug, names in (("1", "ABC"), ("2", "ADE")):
        path = pitfalls / f"clics-{slug}.json"
        with pytest.raises(CommandError, match="--teams"):
            run("contest", path, slug=slug)
        with pytest.raises(CommandError, match="share a name"):
            run("contest", path, "--teams", write(teams(*"AAB")), slug=slug)
        run("contest", path, "--teams", write(teams(*names)), slug=slug)
    assert sorted(Player.objects.values_list("name", flat=True)) == list("ABCDE")


@pytest.mark.parametrize(("answer", "matches"), [("yes", 1), ("no", 0)])
def test_a_blank_end_is_asked_about(pitfalls, answer, matches):
    with pytest.raises(CommandError, match=f"--ended {answer}"):
        run("contest", pitfalls / "clics-blank-end.json", "--ids-are-names")
    run("contest", pitfalls / "clics-blank-end.json", "--ids-are-names", "--ended", answer)
    assert Match.objects.count() == matches


def test_frozen_codeforces_standings_wait_for_a_later_file(pitfalls, write):
    run("contest", path := pitfalls / "codeforces-frozen.json")
    assert (Contest.objects.get().state, Match.objects.count()) == ("running", 0)
    run("contest", write(path.read_text().replace('"frozen": true', '"frozen": false')))
    assert (Contest.objects.get().state, Match.objects.count()) == ("finished", 1)


def test_results_in_json_are_not_read(pitfalls):
    with pytest.raises(CommandError, match="This is JSON"):
        run("results", pitfalls / "results.json")
    with pytest.raises(CommandError, match="neither Codeforces"):
        run("contest", pitfalls / "results.json")


@pytest.mark.parametrize("head", ['"type":"contest","id":null', '"id":"1","type":"teams","op":"x"'])
def test_an_event_feed_is_named(write, head):
    with pytest.raises(CommandError, match="event feed"):
        run("contest", write(f'{{{head},"data":{{"id":"x"}}}}\n' * 2))


def scoreboard(total, **problem):
    state = {"started": "2025-03-01T10:00:00Z", "ended": "2025-03-01T15:00:00Z"}
    tried = {"problem_id": "A", "num_judged": 2}
    first = {"rank": 1, "team_id": "a", "score": total, "problems": [tried | problem]}
    second = {"rank": 2, "team_id": "b", "score": {"num_solved": 0}, "problems": [tried]}
    return json.dumps({"state": state, "rows": [first, second]})


@pytest.mark.parametrize(("total", "time"), [(85, 65), (5130, 3930), ("1:25:30", "1:05:30")])
def test_domjudge_times_in_minutes_or_seconds(write, total, time):
    board = scoreboard({"num_solved": 1, "total_time": total}, solved=True, time=time)
    run("contest", write(board), "--ids-are-names")
    winner = Contest.objects.get().entrants.get(rank=1)
    assert (winner.penalty, winner.cells["A"][3]) == (85, 65)


@pytest.mark.parametrize("total", [{"score": 62.5}, {"num_solved": 0, "total_score": 62.5}])
def test_a_scoring_contest_keeps_its_totals(write, total):
    run("contest", write(scoreboard(total, score=62.5)), "--ids-are-names")
    assert Contest.objects.get().entrants.get(rank=1).points == 62.5


@pytest.mark.parametrize(
    ("name", "given", "option", "answer"),
    [
        ("no-date.pgn", {}, "--date", {"date": "2025-03-14"}),
        ("clics-1.json", {}, "--ids-are-names", {"ids_are_names": "on"}),
        ("clics-1.json", {}, "--teams", {"teams": SimpleUploadedFile("t", teams(*"ABC").encode())}),
        ("clics-blank-end.json", {"ids_are_names": "on"}, "--ended", {"ended": "yes"}),
    ],
)
def test_the_upload_page_has_a_control_for_each_answer(boss, pitfalls, name, given, option, answer):
    category = Category.objects.create(name="Club", slug="club")

    def post(fields):
        file = SimpleUploadedFile(name, (pitfalls / name).read_bytes())
        data = {"file": file, "name": "Open", "category": category.pk, "final": "on"}
        return boss.post(reverse("admin:contests_contest_import"), data | given | fields)

    form = post({}).context["form"]
    assert option in " ".join(form.non_field_errors())
    assert all(f"({option})" in form[field].label for field in answer)
    assert post(answer).status_code == 302
    assert Contest.objects.get().state == "finished"


def test_a_missing_round_can_be_made_a_bye_as_advised(boss, write):
    run("contest", write(game(1, "A", "B") + game(2, "A", "C")), "--date", "2025-03-01")
    contest = Contest.objects.get()
    late = contest.entrants.get(members__player__name="C")
    answer = {"action": "grant-bye", "entrant": late.pk, "round": 1, "worth": Bye.Worth.WIN}
    boss.post(f"/admin/contests/contest/{contest.pk}/entrants/", answer)
    assert column("points") == {"A": 2, "C": 1, "B": 0}


def test_the_upload_page_takes_answers_about_a_table(boss):
    category = Category.objects.create(name="Club", slug="club")

    def post(**fields):
        file = SimpleUploadedFile("t.csv", b"Held on,place,player,team\n1 May,1,A,X\n1 May,2,B,X")
        data = {"file": file, "name": "Open", "category": category.pk, "final": "on"}
        return boss.post(reverse("admin:contests_contest_import"), data | fields)

    for bad in ("--category x", "--year soon", "--map", '--split "'):
        assert "answers" in post(answers=bad).context["form"].errors
    answers = '--map "date=Held on" --year 2025'
    assert "--map team=" in post(answers=answers).text
    post(answers=answers, alone="on")
    assert (Contest.objects.get().date, column("rank")) == (date(2025, 5, 1), {"A": 1, "B": 2})
