from typing import Any

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


def spare_the_first_run(apps: Any, schema_editor: Any) -> None:
    """A new site has no row yet, so this marks only one that is being upgraded."""
    apps.get_model("contests", "Site")._base_manager.update(is_set_up=True)


class Migration(migrations.Migration):
    dependencies = [
        ("contests", "0011_sets_and_guests"),
    ]

    operations = [
        migrations.AddField(
            model_name="site",
            name="is_set_up",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AddField(
            model_name="site",
            name="visibility",
            field=models.CharField(
                choices=[
                    ("public", "Anyone"),
                    ("members", "Members only: those who are logged in"),
                ],
                default="public",
                max_length=10,
                verbose_name="who may see the site",
            ),
        ),
        migrations.AddField(
            model_name="user",
            name="invited",
            field=models.BooleanField(db_default=False, default=False, editable=False),
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("secret_hash", models.CharField(max_length=64, unique=True)),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="made")),
                ("expires_at", models.DateTimeField(null=True, verbose_name="expires")),
                ("revoked_at", models.DateTimeField(null=True)),
                ("used_at", models.DateTimeField(null=True)),
                ("browser_hash", models.CharField(blank=True, max_length=64)),
                (
                    "created_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="by",
                    ),
                ),
                (
                    "player",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="invitations",
                        to="contests.player",
                        verbose_name="player",
                    ),
                ),
            ],
            options={
                "verbose_name": "invitation",
                "ordering": ["-id"],
                "permissions": [
                    ("add_invitation", "Can invite players, and answer requests to join")
                ],
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="JoinRequest",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(blank=True, max_length=200, verbose_name="name")),
                ("has_played", models.BooleanField(verbose_name="has played here")),
                ("browser_hash", models.CharField(db_index=True, max_length=64)),
                ("address_hash", models.CharField(max_length=64)),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="asked")),
                ("answered_at", models.DateTimeField(null=True)),
                (
                    "invitation",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="contests.invitation",
                    ),
                ),
            ],
            options={
                "verbose_name": "request to join",
                "verbose_name_plural": "requests to join",
                "ordering": ["id"],
                "default_permissions": (),
            },
        ),
        migrations.RunPython(spare_the_first_run, migrations.RunPython.noop),
    ]
