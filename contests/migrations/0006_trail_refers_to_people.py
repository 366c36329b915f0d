"""The audit trail refers to logins and tokens, and is indexed by player."""

from itertools import islice
from typing import Any

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


def refer_to_actors(apps: Any, schema_editor: Any) -> None:
    """A copied name stays only where nothing else says who it was."""
    lines = apps.get_model("contests", "Revision").objects.exclude(user=None)
    tokens = apps.get_model("contests", "Token").objects
    for token in tokens.all():
        if tokens.filter(user=token.user_id, name=token.name).count() == 1:
            used = lines.filter(user=token.user_id, token_name=token.name)
            used.filter(at__gte=token.created_at).update(token=token, token_name="")
    lines.update(username="")


def index_players(apps: Any, schema_editor: Any) -> None:
    lines = apps.get_model("contests", "Revision").objects.order_by("pk")
    merged = apps.get_model("contests", "Merge").objects.values_list("pk", "duplicate", "survivor")
    merges = {pk: set(players) for pk, *players in merged}

    def players(action: str, subject: int, *versions: Any) -> set[int]:
        if action in ("merged", "merge undone"):
            return merges.get(subject, set())
        if action == "anonymised":
            return {subject}
        return {pk for kept in versions if kept for side in kept["sides"] for pk in side["players"]}

    index = apps.get_model("contests", "RevisionPlayer")
    read = lines.values_list("pk", "action", "subject_id", "before", "after").iterator()
    rows = (index(revision_id=pk, player_id=one) for pk, *line in read for one in players(*line))
    while batch := list(islice(rows, 5000)):
        index.objects.bulk_create(batch)
    # PostgreSQL alters no table whose rows still wait to be checked.
    schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [
        ("contests", "0005_stored_past"),
    ]

    operations = [
        migrations.CreateModel(
            name="RevisionPlayer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("player_id", models.BigIntegerField(db_index=True)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.AddField(
            model_name="revision",
            name="token",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="contests.token",
            ),
        ),
        migrations.AlterField(
            model_name="revision",
            name="user",
            field=models.ForeignKey(
                db_constraint=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
                verbose_name="user",
            ),
        ),
        migrations.AddIndex(
            model_name="revision",
            index=models.Index(
                condition=models.Q(("username", ""), _negated=True),
                fields=["username"],
                name="revision_by_username",
            ),
        ),
        migrations.AddField(
            model_name="revisionplayer",
            name="revision",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="contests.revision",
            ),
        ),
        migrations.RunPython(refer_to_actors, migrations.RunPython.noop),
        migrations.RunPython(index_players, migrations.RunPython.noop),
    ]
