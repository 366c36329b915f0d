from django.apps.registry import Apps
from django.db import migrations, models

COLUMNS = [
    "rounds",
    "win_points",
    "draw_points",
    "loss_points",
    "tie_breaks",
    "has_first_move",
    "third_place",
    "penalty_minutes",
]


def copy_columns(apps: Apps, schema_editor: object) -> None:
    contests = apps.get_model("contests", "Contest").objects
    for settings in list(contests.values("pk", *COLUMNS)):
        contests.filter(pk=settings.pop("pk")).update(settings=settings)


class Migration(migrations.Migration):
    dependencies = [("contests", "0002_moved_code")]

    operations = [
        migrations.RemoveConstraint("contest", "contest_points_in_order"),
        migrations.RemoveConstraint("contest", "started_contest_has_format_and_date"),
        migrations.AddField("contest", "settings", models.JSONField(default=dict, editable=False)),
        migrations.RunPython(copy_columns),
        *(migrations.RemoveField("contest", column) for column in COLUMNS),
        migrations.AlterField(
            "contest", "format", models.CharField(blank=True, max_length=20, verbose_name="format")
        ),
        migrations.AddConstraint(
            "contest",
            models.CheckConstraint(
                name="started_contest_has_format_and_date",
                condition=models.Q(state="draft")
                | (~models.Q(format="") & models.Q(date__isnull=False)),
            ),
        ),
    ]
