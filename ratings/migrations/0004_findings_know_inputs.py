"""Backtests, flags and checks keep a fingerprint of the results under them."""

from typing import Any

from django.db import migrations, models


def note_voided(apps: Any, schema_editor: Any) -> None:
    """Which matches a review voided was not kept, so take those that are no longer rated."""
    rated = apps.get_model("contests", "Match").objects.filter(status="played")
    for flag in apps.get_model("ratings", "Flag").objects.filter(status="voided"):
        still = set(rated.filter(pk__in=flag.match_ids).values_list("pk", flat=True))
        flag.voided_ids = [pk for pk in flag.match_ids if pk not in still]
        flag.save(update_fields=["voided_ids"])


class Migration(migrations.Migration):
    dependencies = [
        ("ratings", "0003_system_parameters"),
    ]

    operations = [
        migrations.AddField(
            model_name="backtest",
            name="inputs",
            field=models.CharField(default="", max_length=64),
        ),
        migrations.AddField(
            model_name="flag",
            name="inputs",
            field=models.CharField(default="", max_length=64),
        ),
        migrations.AddField(
            model_name="flag",
            name="voided_ids",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="scan",
            name="inputs",
            field=models.CharField(default="", max_length=64),
        ),
        migrations.RunPython(note_voided, migrations.RunPython.noop),
    ]
