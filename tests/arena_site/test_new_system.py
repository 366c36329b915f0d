"""A rating system that is one module works everywhere once it is registered."""

from dataclasses import asdict
from unittest.mock import patch

import pytest

from contests.models import Category
from ratings.engine.rules import PRESETS, SYSTEMS
from ratings.engine.systems.base import register
from ratings.engine.tuning import starting_points
from ratings.models import Backtest
from tests import league
from tests.arena_site.admin.pages import said, send
from tests.ratings.engine.toy_system import Ladder, LadderRules

CATEGORIES = "/admin/contests/category/"


@pytest.fixture
def ladder(db):
    with patch.dict(SYSTEMS), patch.dict(PRESETS):
        register(Ladder)
        yield


def test_a_registered_system_works_everywhere(ladder, boss, client, run_jobs, tmp_path):
    assert "Short ladder: for climbers." in said(boss.get(f"{CATEGORIES}add/"))
    new = {"name": "Go", "preset": "ladder", "provisional_matches": 1}
    send(boss, f"{CATEGORIES}add/", "category_form", **new)
    go = Category.objects.get()
    matches = [league.play(go, "Ann", "Bob", played=league.day(day)) for day in range(1, 5)]
    assert league.ratings(go) == {"Ann": 1028, "Bob": 972}

    def set_step(value):
        typed = {"rules-0-ladder-step": value}
        return said(send(boss, f"{CATEGORIES}{go.pk}/change/", "category_form", **typed))

    assert "less than or equal to 50" in set_step(51)
    assert "Thirteen is unlucky." in set_step(13)
    assert "Rope ladder" in set_step(10)
    assert ".of-ladder" in boss.get(f"{CATEGORIES}systems.css").text
    assert league.ratings(go) == {"Ann": 1040, "Bob": 960}
    league.assert_exact()

    sentence = "Climbed 1; on a rung of 10 that is +10.0."
    for address, text in {
        "/": "Ann",
        "/board.csv": "Ann",
        "/categories/go/": "Rope ladder",
        "/categories/go/board.csv": "1040",
        "/categories/go/rules/": "A win climbs 10 points.",
        "/categories/go/club-night/": "Ann",
        "/players/ann/": "1040",
        "/compare/?a=ann&b=bob": "1040",
        f"/matches/{matches[-1].pk}/": f"{sentence} Expected 0.50 Actual 1 Rung 10",
        "/api/v1/categories/go/board": "1040",
        "/api/v1/players/ann": "1040",
        "/api/v1/players/ann/history?category=go": "1040",
        f"/api/v1/matches/{matches[-1].pk}": sentence,
    }.items():
        assert text in said(client.get(address)), address
    rules = LadderRules(start=1000, provisional_matches=1, step=10)
    assert client.get("/api/v1/categories/go").json()["rules"].items() >= asdict(rules).items()

    backtest = f"/admin/ratings/backtest/{go.pk}/change/"
    boss.post(backtest, {"run": ""})
    run_jobs()
    assert "ladder" in [usual.system for usual, _ in starting_points(rules, [])]
    assert "ladder" in [entry["name"] for entry in Backtest.objects.get().report["entries"]]
    Backtest.objects.update(tuned_rules=asdict(rules) | {"step": 20})
    assert "Rung height 10 20" in said(boss.get(backtest))
    boss.post(backtest, {"adopt": Backtest.objects.get().stamp})
    assert league.ratings(go) == {"Ann": 1080, "Bob": 920}

    file = tmp_path / "results.csv"
    file.write_text("date,winner,loser\n2025-01-01,Ann,Bob\n")
    league.command("import_results", file, "--category", "rope", "--system", "ladder")
    assert league.ratings(Category.objects.get(slug="rope")) == {"Ann": 1007, "Bob": 993}
