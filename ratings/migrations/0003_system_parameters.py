"""Moves each rating system's parameters from columns into JSON. No rating changes."""

from typing import Any

from django.db import migrations, models

# The columns that release 0.1.0 had, by system.
COLUMNS = {
    "glicko2": [
        *("deviation", "max_deviation", "volatility", "max_volatility"),
        *("tau", "period_days", "field_weight"),
    ],
    "elo": ["k_new", "k_new_matches", "k_settling", "k_settling_matches", "k_settled", "pairwise"],
    "expected-rank": ["damping", "anchor"],
}
MOVED = [name for names in COLUMNS.values() for name in names]
CONSTRAINTS = [
    *(f"{name}_in_bounds" for name in MOVED if name != "pairwise"),
    *("system_known", "k_stages_rise", "glicko_starts_within_caps"),
]


def by_system(rules: dict[str, Any]) -> dict[str, Any]:
    return {system: {name: rules[name] for name in names} for system, names in COLUMNS.items()}


def without_other_systems(rules: dict[str, Any]) -> dict[str, Any]:
    own = COLUMNS[rules["system"]]
    return {name: value for name, value in rules.items() if name in own or name not in MOVED}


def to_json(apps: Any, schema_editor: Any) -> None:
    for row in apps.get_model("ratings", "CategoryRules").objects.all():
        row.parameters = by_system(vars(row))
        row.save(update_fields=["parameters"])
    for row in apps.get_model("ratings", "Ledger").objects.all():
        row.applied_rules = without_other_systems(row.applied_rules)
        row.save(update_fields=["applied_rules"])
    for row in apps.get_model("ratings", "Backtest").objects.all():
        row.current_rules = without_other_systems(row.current_rules)
        row.tuned_rules = without_other_systems(row.tuned_rules)
        row.save(update_fields=["current_rules", "tuned_rules"])
    for row in apps.get_model("ratings", "Adoption").objects.all():
        row.replaced_parameters = by_system(row.replaced_rules)
        row.replaced_rules = without_other_systems(row.replaced_rules)
        row.save(update_fields=["replaced_parameters", "replaced_rules"])


class Migration(migrations.Migration):
    dependencies = [("ratings", "0002_ledger_lease")]

    operations = [
        *(migrations.RemoveConstraint("categoryrules", f"rules_{name}") for name in CONSTRAINTS),
        migrations.AlterField(
            "categoryrules", "system", models.CharField(max_length=20, verbose_name="system")
        ),
        migrations.AddField(
            "categoryrules", "parameters", models.JSONField(blank=True, default=dict)
        ),
        migrations.AddField("adoption", "replaced_parameters", models.JSONField(default=dict)),
        migrations.RunPython(to_json),
        *(migrations.RemoveField("categoryrules", name) for name in MOVED),
    ]
