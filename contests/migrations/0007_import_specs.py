from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def fill_in(apps: Any, _editor: Any) -> None:
    """Give imports their category, where they have just one, and have uploads read again."""
    imports = apps.get_model("contests", "Import").objects
    matches = apps.get_model("contests", "Match")._base_manager
    known = set(apps.get_model("contests", "Category").objects.values_list("pk", flat=True))
    for pk, changes in list(imports.values_list("pk", "changes")):
        found = set(
            matches.filter(source=pk).order_by().values_list("category", flat=True).distinct()
        )
        found |= {note[0] for note in changes.get("starts", ())} & known
        if len(found) == 1:
            imports.filter(pk=pk).update(category=found.pop())
    apps.get_model("contests", "Upload").objects.update(preview=None)


class Migration(migrations.Migration):
    dependencies = [
        ("contests", "0006_trail_refers_to_people"),
    ]

    operations = [
        migrations.AddField(
            model_name="import",
            name="category",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="contests.category",
                verbose_name="category",
            ),
        ),
        migrations.AddField(
            model_name="import",
            name="headers",
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AddField(
            model_name="import",
            name="spec",
            field=models.JSONField(default=dict),
        ),
        migrations.RunPython(fill_in, migrations.RunPython.noop),
    ]
