import csv
from datetime import UTC, date, datetime

from hypothesis import given, settings
from hypothesis import strategies as st

from contests.models import Category, Match, Player, Site, StartingRating
from contests.results import Result, SideResult, record_match, result_of
from ratings.engine.rules import PRESETS
from ratings.models import CategoryRules
from tests import league

NAMES = [
    *("Ann", "Ann", "ann", "=1+1", "+44", "-", "@home", "'=x", "'NA", "NA", "?", "Bye", "Draw"),
    *('O\'Neil "Jr"', "Ng, Cy", "A;B|C", "李雷", "007", "Total", "player", "DNF", "A & B"),
]
TIMES = [
    date(1880, 3, 1),
    date(2025, 3, 1),
    datetime(1880, 3, 1, 12, tzinfo=UTC),
    datetime(2025, 2, 28, 23, tzinfo=UTC),  # midnight in Berlin
    datetime(2025, 3, 9, 18, 30, 1, 250, tzinfo=UTC),
    datetime(2025, 10, 26, 0, 45, tzinfo=UTC),  # Berlin's clocks show 02:xx twice
    datetime(2025, 10, 26, 1, 15, tzinfo=UTC),
]
SCORES = st.sampled_from([None, 0, 11, -2.5, 1.234, 1e-7, 1200, 0.1 + 0.2])


@st.composite
def matches(draw):
    players = draw(st.lists(st.integers(0, len(NAMES) - 1), min_size=2, max_size=6, unique=True))
    count = draw(st.integers(2, len(players)))
    sides = [(players[n::count], draw(st.integers(1, 3)), draw(SCORES)) for n in range(count)]
    return sides, {
        "played": draw(st.sampled_from(TIMES)),
        "status": draw(st.sampled_from(["played"] * 4 + ["unrated", "forfeit", "void"])),
        "first_side": draw(st.none() | st.integers(1, count)),
        "neutral": draw(st.booleans()),
        "title": draw(st.sampled_from(["", "Final", "=cup, 1"])),
    }


def open_site(preset):
    site = Site.load()
    site.time_zone = "Europe/Berlin"
    site.save()
    category = league.category("club", preset)
    category.rules.advantage = 40
    category.rules.save()
    return category


def everything(category):
    names, board = dict(Player.objects.values_list("pk", "name")), league.board(category)
    results = map(result_of, Match.objects.order_by("played_at", "pk"))
    return sorted(
        zip(map(names.get, board.players), board.ratings.round(9), board.established, strict=True)
    ), [
        (
            r.played,
            r.status,
            r.first_side,
            r.neutral,
            r.title,
            [([p.name for p in s.players], s.score) for s in r.sides],
        )
        for r in results
    ]


@settings(max_examples=25)
@given(
    history=st.lists(matches(), min_size=1, max_size=10),
    preset=st.sampled_from(sorted(PRESETS)),
    with_ids=st.sets(st.integers(0, len(NAMES) - 1), max_size=4),
    with_starts=st.sets(st.integers(0, len(NAMES) - 1), max_size=3),
)
def test_an_export_imports_into_an_empty_site_with_identical_ratings(
    load, empty_database, history, preset, with_ids, with_starts
):
    empty_database()
    category = open_site(preset)
    players = [
        Player.objects.create(name=name, external_id=f"-0{n}" if n in with_ids else None)
        for n, name in enumerate(NAMES)
    ]
    for n in with_starts:
        StartingRating.objects.create(
            player=players[n], category=category, rating=1234.5, matches=n, established=n % 2
        )
    for sides, details in history:
        sides = [SideResult([players[n] for n in team], *rest) for team, *rest in sides]
        record_match(Result(category=category, sides=sides, **details))
    before, exported = everything(category), league.command("export_results", "--category", "club")
    assert "Matches added: 0\nPlayers created: 0" in load(exported)

    empty_database()
    Site.objects.filter(pk=Site.load().pk).update(time_zone="Europe/Berlin")
    load(exported)
    assert everything(Category.objects.get()) == before


def test_names_stay_text_in_a_spreadsheet_and_come_back(load, empty_database):
    league.play(league.category("club"), *set(NAMES) - {"ann"}, title="=cup")
    exported = league.command("export_results", "--category", "club")
    cells = [cell for row in csv.reader(exported.splitlines()) for cell in row]
    assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]
    empty_database()
    load(exported)
    assert set(league.ratings(Category.objects.get())) == set(NAMES) - {"ann"}


def test_rules_travel_with_an_export_and_an_older_one_asks(load, refused):
    rounds = "date,p1,p2,score1,score2\n2025-03-01,Ann,Bob,68,72\n"
    load(rounds, "--lower-score-wins", "--system", "elo", "--provisional", 3, category="golf")
    CategoryRules.objects.update(season_length="quarterly", season_matches=2)
    exported = league.command("export_results", "--category", "golf")
    load(exported, category="copy")
    golf, copy = (Category.objects.get(slug=slug) for slug in ("golf", "copy"))
    assert (copy.lower_score_wins, copy.rules.as_rules()) == (True, golf.rules.as_rules())
    assert (copy.rules.season_length, copy.rules.season_matches) == ("quarterly", 2)
    assert "Seasons are monthly" in refused(exported.replace("quarterly", "weekly"))
    older = "".join(",".join(row[:-1]) + "\n" for row in csv.reader(exported.splitlines()))
    assert "--lower-score-wins" in refused(older)
    assert "--system" in refused(exported.replace('""elo""', '""unheard-of""'))
