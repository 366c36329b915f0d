"""Every registered format, and one that only this module defines, from creation to finish."""

import re
from typing import Literal

import pytest
from django.core.exceptions import ValidationError
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from pydantic import Field

from arena_site.backups.schema import scratch_database
from contests.formats import FORMATS
from contests.formats.base import Plan, TournamentFormat
from contests.formats.cards import WINS
from contests.formats.ranks import shared_ranks
from contests.formats.tiebreaks import EntrantStanding
from contests.models import Contest, Match
from tests.arena_site.admin.test_organiser import act, sheet, staff, url
from tests.contests.running.hall import draft, entrant, exported, now_is, started
from tests.league import category

pytestmark = pytest.mark.django_db


class Gauntlet(TournamentFormat):
    """One seed meets each of the others in turn."""

    name = "gauntlet"
    label = "Gauntlet run"
    totals = ("points",)

    bounty: int = Field(default=1, ge=1, le=9, title="bounty for a win")
    runner: Literal["top", "bottom"] = Field(default="top", title="seed who runs")

    def plan(self, entrants):
        return Plan(self.name, entrants - 1, entrants - 1)

    def schedule(self, seeds):
        runner, *others = seeds if self.runner == "top" else reversed(seeds)
        return [[(runner, other)] for other in others]

    def standings(self, results, rating_changes):
        won = {pk: sum(t.outcome in WINS for t in card) for pk, card in results.cards.items()}
        ranks = shared_ranks({pk: (-wins,) for pk, wins in won.items()})
        return [EntrantStanding(pk, rank, won[pk] * self.bounty, {}) for pk, rank in ranks.items()]


@pytest.fixture(autouse=True)
def register_gauntlet(monkeypatch):
    monkeypatch.setitem(FORMATS, Gauntlet.name, Gauntlet)


def settings_form(**changed):
    defaults = {name: value for each in FORMATS.values() for name, value in each()}
    typed = {name: value for name, value in defaults.items() if value not in (None, (), {})}
    return {"name": "Open", "slug": "open"} | typed | changed


def enter_rounds(client, contest):
    while unplayed := now_is(contest).unplayed:
        number = unplayed[0].round
        form = sheet(client, contest) | {f"result-{t.number}": "first" for t in unplayed}
        more = number == now_is(contest).last_round < now_is(contest).planned_rounds
        client.post(url(contest, "round"), form | {"then": "pair" if more else ""})
        assert unplayed[0].position not in [table.position for table in now_is(contest).unplayed]


def enter_results(client, contest):
    page = contest.rules.results_page
    if page == "round":
        return enter_rounds(client, contest)
    if page == "games":
        places = {f"place-{entrant(contest, name).pk}": n for n, name in enumerate("ABCD", 1)}
        return act(client, contest, page, "save", game=1, **places)
    for place, name in enumerate("ABCD", start=1):
        pk = entrant(contest, name).pk
        if page == "submissions":
            run = {"problem": "P", "minute": place, "verdict": "AC", "score": 9 - place}
            act(client, contest, page, "add", entrant=pk, **run)
        elif page == "royale":
            act(client, contest, page, "out", round=9 - place, out=pk)
        else:
            act(client, contest, "entrants", "set-line", entrant=pk, place=place)


def run_in_admin(client, name, **settings):
    form = settings_form(category=category().pk, **settings)
    assert client.post("/admin/contests/contest/add/", form).status_code == 302
    contest = Contest.objects.get()
    names = "A\nB\nC\nD"
    page = act(client, contest, "entrants", "enter", names=names, agreed=names).text
    assert f'name="format" value="{name}"' in page
    act(client, contest, "entrants", "start", format=name, seeding="manual")
    contest.refresh_from_db()
    enter_results(client, contest)
    act(client, contest, "standings", "finish")
    contest.refresh_from_db()
    return contest


@pytest.mark.parametrize("name", [*FORMATS, Gauntlet.name])
def test_a_format_works_in_the_admin_the_pages_and_the_api(admin_client, client, name):
    contest, label = run_in_admin(admin_client, name), FORMATS[name].label
    assert (contest.format, contest.state) == (name, "finished")
    rules = contest.rules
    assert Match.objects.count() == (rules.plan(4).matches if rules.is_tournament else 1)
    for address in ("/admin/contests/contest/", url(contest, "change"), url(contest, "standings")):
        assert label in admin_client.get(address).text

    here = contest.get_absolute_url()
    views = [f"{here}?view={view}" for view in getattr(rules, "views", ())]
    for address in ("/contests/", here, *views):
        assert label in client.get(address).text
    for address in ("/players/a/", "/contests/players/a/", Match.objects.last().get_absolute_url()):
        assert here in client.get(address).text

    assert client.get("/api/v1/contests/open").json()["format"] == name
    rows = client.get("/api/v1/contests/open/standings").json()["items"]
    ranked = [(str(row["rank"]), row["entrant"]["name"]) for row in rows]
    assert ranked == [(row["rank"], row["player"]) for row in exported()]
    assert (len(ranked), ranked[0][0]) == (4, "1")
    podium = client.get("/api/v1/contests/open/podium").json()["items"]
    placed = {(str(each["place"]), each["name"]) for each in podium}
    assert placed == {line for line in ranked if line[0] <= "3"}
    assert 'aria-label="Podium"' in client.get(here).text
    pairings = client.get("/api/v1/contests/open/pairings").json()["items"]
    assert len(pairings) == (Match.objects.count() if rules.is_tournament else 0)
    assert len(client.get("/api/v1/players/a/contests").json()["items"]) == 1


def test_a_new_formats_settings_are_in_the_form_and_take_effect(admin_client):
    contest = run_in_admin(admin_client, "gauntlet", bounty=5, runner="bottom")
    assert exported()[0] == {"rank": "1", "player": "D", "points": "15.0"}
    page = admin_client.get(url(contest, "change")).text
    assert "Bounty for a win" in page
    assert 'name="bounty" value="5"' in page
    form = settings_form(category=contest.category_id, date=contest.date, bounty=10)
    assert "less than or equal to 9" in admin_client.post(url(contest, "change"), form).text


def test_formats_fit_the_column_and_agree_on_the_settings_that_they_share():
    schemas = {}
    for name, each in FORMATS.items():
        assert name == each.name
        assert len(name) <= Contest._meta.get_field("format").max_length
        for setting, schema in each.model_json_schema()["properties"].items():
            assert schemas.setdefault(setting, schema) == schema
            assert not hasattr(Contest, setting)


def test_a_drafts_settings_survive_choosing_a_format(admin_client):
    contest = draft("ABCD", rounds=7, penalty_minutes=5)
    act(admin_client, contest, "entrants", "start", format="knockout", third_place="knockout")
    contest.refresh_from_db()
    assert contest.settings == {"rounds": 7, "penalty_minutes": 5, "third_place": True}


@pytest.mark.parametrize(
    "values", [{"settings": {"draw_points": 2}}, {"settings": {"rounds": 0}}, {"format": "none"}]
)
def test_no_write_stores_bad_settings_or_an_unknown_format(values):
    draft("AB")
    with pytest.raises(ValidationError):
        Contest.objects.update(**values)
    assert Contest.objects.values_list("format", "settings").get() == ("", {})


def test_staff_who_may_only_view_see_the_settings(client):
    contest = started("swiss", "AB", rounds=7)
    page = staff(client, "view_contest").get(url(contest, "change")).text
    assert {"Swiss", "7"} <= set(re.findall(r'class="readonly">([^<]*)<', page))


def test_the_migration_carries_the_columns_into_the_settings(tmp_path):
    columns = {
        "rounds": 7,
        "win_points": 3,
        "draw_points": 1.5,
        "loss_points": 1,
        "tie_breaks": ["wins", "buchholz"],
        "has_first_move": False,
        "third_place": True,
        "penalty_minutes": 5,
    }
    with scratch_database(tmp_path / "old.sqlite3"):
        old = MigrationExecutor(connection).migrate([("contests", "0002_moved_code")]).apps
        chess = old.get_model("contests", "Category").objects.create(name="Chess", slug="chess")
        old.get_model("contests", "Contest").objects.create(slug="a", category=chess, **columns)
        old.get_model("contests", "Contest").objects.create(slug="b", category=chess)
        new = MigrationExecutor(connection).migrate([("contests", "0003_format_settings")]).apps
        stored = dict(new.get_model("contests", "Contest").objects.values_list("slug", "settings"))
    assert stored["a"] == columns
    assert all(each.model_validate(stored["b"]) == each() for each in FORMATS.values())
