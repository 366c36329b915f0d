"""A category's stored rules, and their migration from release 0.1.0's columns."""

from dataclasses import asdict, replace

import pytest
from django.core.exceptions import ValidationError
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from arena_site.backups.schema import scratch_database
from ratings.categories import create_category
from ratings.engine.rules import PRESETS, SYSTEMS, load_rules
from ratings.models import Adoption, Backtest, CategoryRules, Ledger, StaleMark
from ratings.models.rules import COMMON_RULES
from tests import league

TYPED = {
    "glicko2": {
        **{"deviation": 201.5, "max_deviation": 300.0, "volatility": 0.07, "max_volatility": 0.2},
        **{"tau": 0.1 + 0.2, "period_days": 3.5, "field_weight": 4.0},
    },
    "elo": {
        **{"k_new": 33.3, "k_new_matches": 7, "k_settling": 22.0, "k_settling_matches": 70},
        **{"k_settled": 11.0, "pairwise": True},
    },
    "expected-rank": {"damping": 0.25, "anchor": 0.0},
}


def test_every_system_has_a_preset_and_every_preset_can_be_stored(db):
    assert {rules.system for rules in PRESETS.values()} == SYSTEMS.keys()
    for name, rules in PRESETS.items():
        stored = CategoryRules.objects.get(pk=league.category(name, name, None).pk)
        assert stored.as_rules() == rules == load_rules(asdict(rules))


@pytest.mark.parametrize(
    "values",
    [
        {"system": "dice"},
        {"parameters": []},
        {"parameters": {"elo": 3}},
        {"parameters": {"dice": {}}},
        {"parameters": {"elo": {"tau": 1}}},
        {"parameters": {"elo": {"k_new": "20"}}},
        {"parameters": {"elo": {"k_new_matches": 1.5}}},
        {"parameters": {"elo": {"k_new_matches": 101}}},
        {"parameters": {"glicko2": {"tau": 0}}},
    ],
)
def test_no_write_stores_bad_parameters(db, values):
    league.category()
    before = list(CategoryRules.objects.values())
    with pytest.raises(ValidationError):
        CategoryRules.objects.update(**values)
    assert list(CategoryRules.objects.values()) == before


def check_migration():
    """Call it on an empty database."""
    old = MigrationExecutor(connection).migrate([("ratings", "0002_ledger_lease")]).apps
    columns = {name: getattr(PRESETS["elo"], name) for name in COMMON_RULES} | {"start": 1200.0}
    for values in TYPED.values():
        columns |= values

    def store(model, **values):
        old.get_model("ratings", model).objects.create(category=category, **values)

    def under(system):
        return columns | {"system": system}

    category = old.get_model("contests", "Category").objects.create(name="Go", slug="go")
    store("CategoryRules", **under("elo"))
    store("Ledger", applied_rules=under("glicko2"))
    store("Adoption", replaced_rules=under("expected-rank"))
    rules = {"current_rules": under("elo"), "tuned_rules": under("glicko2")}
    store("Backtest", report={}, preview={}, **rules)
    stamp = old.get_model("ratings", "Backtest").objects.get().finished_at
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())

    want = {
        name: replace(PRESETS[name], start=1200, provisional_matches=30, **own)
        for name, own in TYPED.items()
    }
    stored, backtest = CategoryRules.objects.get(), Backtest.objects.get()
    assert (stored.as_rules(), stored.parameters) == (want["elo"], TYPED)
    assert Ledger.objects.get().rules == want["glicko2"]
    assert load_rules(backtest.current_rules) == want["elo"]
    assert load_rules(backtest.tuned_rules) == want["glicko2"]
    assert backtest.finished_at == stamp
    assert load_rules(Adoption.objects.get().replaced_rules) == want["expected-rank"]
    assert Adoption.objects.get().replaced_parameters == TYPED
    assert not StaleMark.objects.exists()


def test_the_columns_of_the_first_release_migrate_with_no_replay(db, tmp_path):
    with scratch_database(tmp_path / "old.sqlite3"):
        check_migration()


def test_scores_count_only_where_the_system_offers_the_choice(db):
    made = create_category(name="Darts", slug="darts", preset="adaptive", use_scores=True)
    assert made.rules.as_rules() == PRESETS["adaptive-scores"]
    with pytest.raises(ValidationError, match="not a choice under elo"):
        create_category(name="Go", slug="go", preset="elo", use_scores=True)
