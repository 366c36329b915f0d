import django.contrib.auth.models
import django.contrib.auth.validators
import django.core.validators
import django.db.models.deletion
import django.db.models.manager
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import contests.models.site
import contests.transactions


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        migrations.CreateModel(
            name="DeletedPlayer",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("name", models.CharField(max_length=200)),
                ("external_id", models.CharField(blank=True, max_length=100)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="User",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                (
                    "last_login",
                    models.DateTimeField(blank=True, null=True, verbose_name="last login"),
                ),
                (
                    "is_superuser",
                    models.BooleanField(
                        default=False,
                        help_text="Designates that this user has all permissions without explicitly assigning them.",
                        verbose_name="superuser status",
                    ),
                ),
                (
                    "username",
                    models.CharField(
                        error_messages={"unique": "A user with that username already exists."},
                        help_text="Required. 150 characters or fewer. Letters, digits and @/./+/-/_ only.",
                        max_length=150,
                        unique=True,
                        validators=[django.contrib.auth.validators.UnicodeUsernameValidator()],
                        verbose_name="username",
                    ),
                ),
                (
                    "first_name",
                    models.CharField(blank=True, max_length=150, verbose_name="first name"),
                ),
                (
                    "last_name",
                    models.CharField(blank=True, max_length=150, verbose_name="last name"),
                ),
                (
                    "email",
                    models.EmailField(blank=True, max_length=254, verbose_name="email address"),
                ),
                (
                    "is_staff",
                    models.BooleanField(
                        default=False,
                        help_text="Designates whether the user can log into this admin site.",
                        verbose_name="staff status",
                    ),
                ),
                (
                    "is_active",
                    models.BooleanField(
                        default=True,
                        help_text="Designates whether this user should be treated as active. Unselect this instead of deleting accounts.",
                        verbose_name="active",
                    ),
                ),
                (
                    "date_joined",
                    models.DateTimeField(
                        default=django.utils.timezone.now, verbose_name="date joined"
                    ),
                ),
                (
                    "groups",
                    models.ManyToManyField(
                        blank=True,
                        help_text="The groups this user belongs to. A user will get all permissions granted to each of their groups.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.group",
                        verbose_name="groups",
                    ),
                ),
                (
                    "user_permissions",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Specific permissions for this user.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.permission",
                        verbose_name="user permissions",
                    ),
                ),
            ],
            options={
                "verbose_name": "user",
                "verbose_name_plural": "users",
                "abstract": False,
            },
            managers=[
                ("objects", django.contrib.auth.models.UserManager()),
            ],
        ),
        migrations.CreateModel(
            name="Category",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100, verbose_name="name")),
                (
                    "slug",
                    models.SlugField(
                        allow_unicode=True, max_length=80, unique=True, verbose_name="address"
                    ),
                ),
                ("description", models.TextField(blank=True, verbose_name="description")),
                (
                    "lower_score_wins",
                    models.BooleanField(
                        default=False,
                        help_text="As in golf or racing. It decides the places of results entered from now on.",
                        verbose_name="lower score wins",
                    ),
                ),
            ],
            options={
                "verbose_name": "category",
                "verbose_name_plural": "categories",
                "ordering": ["name", "id"],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("name", ""), _negated=True),
                            models.Q(("slug", ""), _negated=True),
                        ),
                        name="category_has_name",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Contest",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=150, verbose_name="name")),
                (
                    "slug",
                    models.SlugField(
                        allow_unicode=True, max_length=80, unique=True, verbose_name="address"
                    ),
                ),
                (
                    "format",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("swiss", "Swiss"),
                            ("knockout", "Knockout"),
                            ("round-robin", "Round robin"),
                            ("double-round-robin", "Double round robin"),
                            ("royale", "Battle royale"),
                            ("icpc", "ICPC scoring"),
                            ("points", "Points scoring"),
                            ("standings", "Final standings"),
                        ],
                        max_length=20,
                        verbose_name="format",
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("running", "Under way"),
                            ("finished", "Finished"),
                        ],
                        default="draft",
                        editable=False,
                        max_length=10,
                        verbose_name="state",
                    ),
                ),
                ("description", models.TextField(blank=True, verbose_name="description")),
                (
                    "date",
                    models.DateField(
                        blank=True,
                        help_text="Only for a contest that has already been played. A live one dates itself.",
                        null=True,
                        verbose_name="date",
                    ),
                ),
                ("started_at", models.DateTimeField(editable=False, null=True)),
                (
                    "rounds",
                    models.PositiveSmallIntegerField(
                        blank=True,
                        help_text="If empty: 3 for up to 8 entrants, 4 for up to 16, and so on.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(999),
                        ],
                        verbose_name="Swiss rounds",
                    ),
                ),
                (
                    "win_points",
                    models.FloatField(
                        default=1,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="points for a win",
                    ),
                ),
                (
                    "draw_points",
                    models.FloatField(
                        default=0.5,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="for a draw",
                    ),
                ),
                (
                    "loss_points",
                    models.FloatField(
                        default=0,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="for a loss",
                    ),
                ),
                (
                    "tie_breaks",
                    models.JSONField(blank=True, default=list, verbose_name="tie-breaks"),
                ),
                (
                    "has_first_move",
                    models.BooleanField(
                        default=True,
                        help_text="Has White, serves or plays at home. It is recorded with each match.",
                        verbose_name="one side moves first",
                    ),
                ),
                (
                    "third_place",
                    models.BooleanField(default=False, verbose_name="third-place match"),
                ),
                (
                    "penalty_minutes",
                    models.PositiveSmallIntegerField(
                        default=20,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                        verbose_name="penalty for a rejected run (minutes)",
                    ),
                ),
                ("problems", models.JSONField(default=list, editable=False)),
                ("digest", models.CharField(blank=True, editable=False, max_length=64)),
                (
                    "category",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="contests",
                        to="contests.category",
                        verbose_name="category",
                    ),
                ),
            ],
            options={
                "verbose_name": "contest",
            },
        ),
        migrations.CreateModel(
            name="Entrant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("team", models.CharField(blank=True, max_length=200, verbose_name="team name")),
                ("seed", models.PositiveIntegerField(editable=False, null=True)),
                ("withdrawn", models.BooleanField(default=False, verbose_name="withdrawn")),
                ("disqualified", models.BooleanField(default=False, verbose_name="disqualified")),
                (
                    "out_in",
                    models.PositiveIntegerField(blank=True, null=True, verbose_name="out in round"),
                ),
                (
                    "place",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="Only the order matters. Empty for an entrant who did not take part.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000000000),
                        ],
                        verbose_name="place",
                    ),
                ),
                (
                    "solved",
                    models.PositiveIntegerField(blank=True, null=True, verbose_name="solved"),
                ),
                ("penalty", models.BigIntegerField(blank=True, null=True, verbose_name="penalty")),
                (
                    "points",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(-1000000000000000.0),
                            django.core.validators.MaxValueValidator(1000000000000000.0),
                        ],
                        verbose_name="points",
                    ),
                ),
                ("cells", models.JSONField(default=dict, editable=False)),
                ("rank", models.PositiveIntegerField(editable=False, null=True)),
                (
                    "contest",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="entrants",
                        to="contests.contest",
                    ),
                ),
            ],
            options={
                "verbose_name": "entrant",
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Bye",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "round",
                    models.PositiveIntegerField(
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(999),
                        ],
                        verbose_name="round",
                    ),
                ),
                (
                    "worth",
                    models.CharField(
                        choices=[
                            ("draw", "Worth a draw"),
                            ("nothing", "Worth nothing"),
                            ("win", "Worth a win"),
                        ],
                        default="draw",
                        max_length=10,
                        verbose_name="worth",
                    ),
                ),
                (
                    "entrant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="byes",
                        to="contests.entrant",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Import",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("file_name", models.CharField(max_length=255, verbose_name="file")),
                ("file_digest", models.CharField(blank=True, max_length=64)),
                ("continues", models.BigIntegerField(null=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("pending", "Under way"),
                            ("done", "Imported"),
                            ("undone", "Undone"),
                            ("failed", "Interrupted"),
                        ],
                        default="pending",
                        max_length=10,
                        verbose_name="state",
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="when")),
                (
                    "matches_added",
                    models.PositiveIntegerField(default=0, verbose_name="matches added"),
                ),
                (
                    "players_created",
                    models.PositiveIntegerField(default=0, verbose_name="players created"),
                ),
                ("changes", models.JSONField(default=dict)),
                ("seen_at", models.DateTimeField(null=True)),
                (
                    "user",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name": "import",
                "ordering": ["-id"],
            },
        ),
        migrations.AddField(
            model_name="contest",
            name="source",
            field=models.ForeignKey(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="contests",
                to="contests.import",
            ),
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("title", models.CharField(max_length=300, verbose_name="job")),
                ("function", models.CharField(max_length=200)),
                ("arguments", models.JSONField(default=dict)),
                ("queue", models.CharField(default="default", max_length=32)),
                ("key", models.CharField(max_length=200)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                        ],
                        default="waiting",
                        max_length=10,
                        verbose_name="state",
                    ),
                ),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("stage", models.CharField(blank=True, max_length=200)),
                ("done", models.PositiveBigIntegerField(default=0)),
                ("total", models.PositiveBigIntegerField(default=0)),
                ("result", models.JSONField(null=True)),
                ("error", models.TextField(blank=True, verbose_name="error")),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="started")),
                ("seen_at", models.DateTimeField(null=True)),
                (
                    "user",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="user",
                    ),
                ),
            ],
            options={
                "verbose_name": "background job",
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Match",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "played_at",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="played"),
                ),
                (
                    "time_known",
                    models.BooleanField(default=True, verbose_name="time of day is known"),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("played", "Played"),
                            ("forfeit", "Forfeit"),
                            ("unrated", "Unrated"),
                            ("void", "Void"),
                        ],
                        default="played",
                        max_length=10,
                        verbose_name="status",
                    ),
                ),
                (
                    "first_side",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="The side that was at home, had White or moved first.",
                        null=True,
                        verbose_name="first side",
                    ),
                ),
                (
                    "neutral",
                    models.BooleanField(
                        default=False,
                        help_text="The first side had no advantage.",
                        verbose_name="neutral venue",
                    ),
                ),
                ("title", models.CharField(blank=True, max_length=200, verbose_name="title")),
                ("submission", models.CharField(editable=False, max_length=64, null=True)),
                (
                    "category",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="matches",
                        to="contests.category",
                        verbose_name="category",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="matches",
                        to="contests.import",
                    ),
                ),
            ],
            options={
                "verbose_name": "match",
                "verbose_name_plural": "matches",
                "base_manager_name": "everything",
            },
            managers=[
                ("objects", django.db.models.manager.Manager()),
                ("everything", django.db.models.manager.Manager()),
            ],
        ),
        migrations.AddField(
            model_name="contest",
            name="match",
            field=models.OneToOneField(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="contest",
                to="contests.match",
            ),
        ),
        migrations.CreateModel(
            name="Pairing",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("round", models.PositiveIntegerField()),
                ("table", models.PositiveIntegerField()),
                (
                    "contest",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pairings",
                        to="contests.contest",
                    ),
                ),
                (
                    "first",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="contests.entrant",
                    ),
                ),
                (
                    "match",
                    models.OneToOneField(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="pairing",
                        to="contests.match",
                    ),
                ),
                (
                    "second",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="contests.entrant",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Player",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200, verbose_name="name")),
                ("name_key", models.TextField(editable=False)),
                ("search_key", models.TextField(editable=False)),
                (
                    "slug",
                    models.SlugField(
                        allow_unicode=True,
                        blank=True,
                        max_length=80,
                        unique=True,
                        verbose_name="address",
                    ),
                ),
                (
                    "external_id",
                    models.CharField(
                        blank=True,
                        help_text="A membership number or account id. It tells apart players who share a name.",
                        max_length=100,
                        null=True,
                        unique=True,
                        verbose_name="external id",
                    ),
                ),
                (
                    "barred",
                    models.BooleanField(
                        default=False,
                        help_text="Their results still count, but they have no rank.",
                        verbose_name="barred from the boards",
                    ),
                ),
                (
                    "merged_into",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="merged_players",
                        to="contests.player",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="players",
                        to="contests.import",
                    ),
                ),
            ],
            options={
                "verbose_name": "player",
                "permissions": [("anonymise_player", "Can anonymise player")],
                "base_manager_name": "everything",
            },
            managers=[
                ("objects", django.db.models.manager.Manager()),
                ("everything", django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name="Participant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("side", models.PositiveIntegerField(verbose_name="side")),
                ("place", models.PositiveIntegerField(verbose_name="place")),
                ("score", models.FloatField(blank=True, null=True, verbose_name="score")),
                (
                    "match",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="participants",
                        to="contests.match",
                    ),
                ),
                (
                    "player",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="participations",
                        to="contests.player",
                    ),
                ),
            ],
            options={
                "verbose_name": "participant",
                "base_manager_name": "objects",
            },
        ),
        migrations.CreateModel(
            name="Merge",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="merged")),
                ("undone_at", models.DateTimeField(null=True, verbose_name="undone")),
                ("moved", models.JSONField()),
                (
                    "duplicate",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="contests.player",
                    ),
                ),
                (
                    "survivor",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="contests.player",
                    ),
                ),
            ],
            options={
                "verbose_name": "merge",
                "ordering": ["-id"],
                "permissions": [("add_merge", "Can merge players, and undo a merge")],
                "default_permissions": ("view",),
            },
        ),
        migrations.CreateModel(
            name="Member",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "contest",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="members",
                        to="contests.contest",
                    ),
                ),
                (
                    "entrant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="members",
                        to="contests.entrant",
                    ),
                ),
                (
                    "player",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="memberships",
                        to="contests.player",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Alias",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("name", "Name"),
                            ("name digest", "Name Digest"),
                            ("id digest", "Id Digest"),
                        ],
                        default="name",
                        editable=False,
                        max_length=12,
                    ),
                ),
                ("name", models.CharField(max_length=200, verbose_name="name")),
                ("key", models.TextField(editable=False)),
                (
                    "player",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="aliases",
                        to="contests.player",
                    ),
                ),
            ],
            options={
                "verbose_name": "alias",
                "verbose_name_plural": "aliases",
            },
        ),
        migrations.AddField(
            model_name="user",
            name="player",
            field=models.OneToOneField(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="user",
                to="contests.player",
                verbose_name="player",
            ),
        ),
        migrations.CreateModel(
            name="Receipt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("category_id", models.BigIntegerField()),
                ("match_id", models.BigIntegerField()),
                ("digest", models.BigIntegerField()),
                ("line", models.PositiveIntegerField()),
                ("replaces", models.BooleanField(default=False)),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="receipts",
                        to="contests.import",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(auto_now_add=True, verbose_name="when")),
                (
                    "action",
                    models.CharField(
                        choices=[
                            ("entered", "Entered"),
                            ("corrected", "Corrected"),
                            ("voided", "Voided"),
                            ("deleted", "Deleted"),
                            ("restored", "Restored"),
                            ("imported", "Imported"),
                            ("import undone", "Import undone"),
                            ("merged", "Merged"),
                            ("merge undone", "Merge undone"),
                            ("anonymised", "Anonymised"),
                        ],
                        max_length=20,
                        verbose_name="action",
                    ),
                ),
                ("username", models.CharField(blank=True, max_length=150)),
                ("token_name", models.CharField(blank=True, max_length=100)),
                (
                    "match_id",
                    models.BigIntegerField(db_index=True, null=True, verbose_name="match"),
                ),
                ("subject_id", models.BigIntegerField(null=True)),
                ("before", models.JSONField(null=True)),
                ("after", models.JSONField(null=True)),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="user",
                    ),
                ),
            ],
            options={
                "verbose_name": "audit trail line",
                "verbose_name_plural": "audit trail lines",
                "ordering": ["-id"],
                "default_permissions": ("view",),
            },
        ),
        migrations.CreateModel(
            name="Site",
            fields=[
                (
                    "id",
                    models.PositiveSmallIntegerField(
                        default=1, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "token",
                    models.CharField(
                        default=contests.transactions.new_token, editable=False, max_length=32
                    ),
                ),
                (
                    "salt",
                    models.CharField(
                        default=contests.transactions.new_token, editable=False, max_length=32
                    ),
                ),
                ("name", models.CharField(default="Arena", max_length=60, verbose_name="name")),
                (
                    "time_zone",
                    models.CharField(
                        choices=contests.models.site.time_zones,
                        default="UTC",
                        help_text="Times are entered and shown in this zone. A date without a time keeps its date.",
                        max_length=64,
                        verbose_name="time zone",
                    ),
                ),
                ("logo_type", models.CharField(blank=True, editable=False, max_length=32)),
                ("logo", models.BinaryField(blank=True, default=b"")),
            ],
            options={
                "verbose_name": "site settings",
                "verbose_name_plural": "site settings",
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("id", 1)), name="one_site")
                ],
            },
        ),
        migrations.CreateModel(
            name="StartingRating",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "rating",
                    models.FloatField(
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(10000),
                        ],
                        verbose_name="rating",
                    ),
                ),
                (
                    "deviation",
                    models.FloatField(
                        blank=True,
                        help_text="Glicko-2 only. Leave it empty for a newcomer's.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                        verbose_name="deviation",
                    ),
                ),
                (
                    "matches",
                    models.PositiveIntegerField(
                        default=0,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1000000),
                        ],
                        verbose_name="matches already played",
                    ),
                ),
                (
                    "category",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="starting_ratings",
                        to="contests.category",
                        verbose_name="category",
                    ),
                ),
                (
                    "player",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="starting_ratings",
                        to="contests.player",
                        verbose_name="player",
                    ),
                ),
            ],
            options={
                "verbose_name": "starting rating",
                "base_manager_name": "objects",
            },
        ),
        migrations.CreateModel(
            name="Submission",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("problem", models.CharField(max_length=100, verbose_name="problem")),
                (
                    "minute",
                    models.FloatField(
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1000000000),
                        ],
                        verbose_name="minute",
                    ),
                ),
                (
                    "verdict",
                    models.CharField(
                        choices=[
                            ("AC", "Accepted"),
                            ("WA", "Wrong answer"),
                            ("TLE", "Time limit"),
                            ("MLE", "Memory limit"),
                            ("RTE", "Run-time error"),
                            ("NO", "Rejected"),
                            ("CE", "Compile error"),
                            ("PD", "Pending"),
                            ("IG", "Ignored"),
                        ],
                        max_length=3,
                        verbose_name="verdict",
                    ),
                ),
                (
                    "score",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(-1000000000),
                            django.core.validators.MaxValueValidator(1000000000),
                        ],
                        verbose_name="score",
                    ),
                ),
                (
                    "entrant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="submissions",
                        to="contests.entrant",
                        verbose_name="entrant",
                    ),
                ),
            ],
            options={
                "verbose_name": "submission",
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        help_text="What will use it, such as “Game server”.",
                        max_length=100,
                        verbose_name="name",
                    ),
                ),
                ("secret_hash", models.CharField(editable=False, max_length=64, unique=True)),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="made")),
                (
                    "revoked_at",
                    models.DateTimeField(editable=False, null=True, verbose_name="revoked"),
                ),
                (
                    "minute_began_at",
                    models.DateTimeField(editable=False, null=True, verbose_name="last used"),
                ),
                ("writes_this_minute", models.PositiveIntegerField(default=0, editable=False)),
                (
                    "user",
                    models.ForeignKey(
                        help_text="The token may do what this user may do, and its changes bear their name.",
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tokens",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="user",
                    ),
                ),
            ],
            options={
                "verbose_name": "API token",
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="IdempotencyKey",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key_hash", models.CharField(max_length=64)),
                ("request_digest", models.CharField(max_length=64)),
                ("match_id", models.BigIntegerField()),
                (
                    "token",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="contests.token",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("file_name", models.CharField(max_length=255)),
                ("size", models.PositiveBigIntegerField()),
                ("is_roster", models.BooleanField(default=False)),
                ("options", models.JSONField(default=dict)),
                ("preview", models.JSONField(null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="UploadChunk",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("content", models.BinaryField()),
                (
                    "upload",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="chunks",
                        to="contests.upload",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.AddIndex(
            model_name="entrant",
            index=models.Index(fields=["contest", "rank", "id"], name="entrant_by_rank"),
        ),
        migrations.AddConstraint(
            model_name="bye",
            constraint=models.UniqueConstraint(fields=("entrant", "round"), name="one_bye_a_round"),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state__in", ["waiting", "running"])),
                fields=("key",),
                name="one_unfinished_job",
            ),
        ),
        migrations.AddIndex(
            model_name="match",
            index=models.Index(fields=["category", "played_at", "id"], name="match_in_category"),
        ),
        migrations.AddIndex(
            model_name="match",
            index=models.Index(fields=["played_at", "id"], name="match_by_time"),
        ),
        migrations.AddIndex(
            model_name="match",
            index=models.Index(
                condition=models.Q(("status", "played"), _negated=True),
                fields=["played_at", "id"],
                name="match_not_played",
            ),
        ),
        migrations.AddIndex(
            model_name="match",
            index=models.Index(
                condition=models.Q(("title", ""), _negated=True),
                fields=["title"],
                name="match_titled",
            ),
        ),
        migrations.AddConstraint(
            model_name="match",
            constraint=models.CheckConstraint(
                condition=models.Q(("status__in", ["played", "forfeit", "unrated", "void"])),
                name="match_status_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="match",
            constraint=models.CheckConstraint(
                condition=models.Q(("first_side", None), ("first_side__gte", 1), _connector="OR"),
                name="match_first_side_from_one",
            ),
        ),
        migrations.AddConstraint(
            model_name="match",
            constraint=models.UniqueConstraint(
                condition=models.Q(("submission__isnull", False)),
                fields=("submission",),
                name="match_submitted_once",
            ),
        ),
        migrations.AddConstraint(
            model_name="contest",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("draw_points__range", (models.F("loss_points"), models.F("win_points"))),
                    ("win_points__gt", models.F("loss_points")),
                ),
                name="contest_points_in_order",
                violation_error_message="A win must be worth more than a loss, and a draw must lie between them.",
            ),
        ),
        migrations.AddConstraint(
            model_name="contest",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("state", "draft"),
                    models.Q(
                        ("date__isnull", False),
                        (
                            "format__in",
                            [
                                "swiss",
                                "knockout",
                                "round-robin",
                                "double-round-robin",
                                "royale",
                                "icpc",
                                "points",
                                "standings",
                            ],
                        ),
                    ),
                    _connector="OR",
                ),
                name="started_contest_has_format_and_date",
            ),
        ),
        migrations.AddConstraint(
            model_name="pairing",
            constraint=models.UniqueConstraint(
                fields=("contest", "round", "table"), name="one_pairing_a_table"
            ),
        ),
        migrations.AddConstraint(
            model_name="pairing",
            constraint=models.CheckConstraint(
                condition=models.Q(("first", models.F("second")), _negated=True),
                name="nobody_meets_themselves",
            ),
        ),
        migrations.AddIndex(
            model_name="player",
            index=models.Index(fields=["name_key"], name="player_by_name"),
        ),
        migrations.AddIndex(
            model_name="player",
            index=models.Index(fields=["search_key"], name="player_by_search"),
        ),
        migrations.AddIndex(
            model_name="player",
            index=models.Index(
                condition=models.Q(("barred", True)), fields=["id"], name="player_barred"
            ),
        ),
        migrations.AddConstraint(
            model_name="player",
            constraint=models.CheckConstraint(
                condition=models.Q(("name_key", ""), _negated=True), name="player_has_name"
            ),
        ),
        migrations.AddConstraint(
            model_name="player",
            constraint=models.CheckConstraint(
                condition=models.Q(("slug", ""), _negated=True), name="player_has_slug"
            ),
        ),
        migrations.AddConstraint(
            model_name="player",
            constraint=models.CheckConstraint(
                condition=models.Q(("external_id", ""), _negated=True), name="player_id_not_blank"
            ),
        ),
        migrations.AddIndex(
            model_name="participant",
            index=models.Index(fields=["player", "match"], name="participant_by_player"),
        ),
        migrations.AddConstraint(
            model_name="participant",
            constraint=models.UniqueConstraint(
                fields=("match", "player"), name="player_once_in_match"
            ),
        ),
        migrations.AddConstraint(
            model_name="participant",
            constraint=models.CheckConstraint(
                condition=models.Q(("place__gte", 1), ("side__gte", 1)),
                name="side_and_place_from_one",
            ),
        ),
        migrations.AddConstraint(
            model_name="participant",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("score", None),
                    ("score__range", (-1000000000000000.0, 1000000000000000.0)),
                    _connector="OR",
                ),
                name="score_is_finite",
            ),
        ),
        migrations.AddConstraint(
            model_name="member",
            constraint=models.UniqueConstraint(
                fields=("contest", "player"), name="player_once_in_contest"
            ),
        ),
        migrations.AddIndex(
            model_name="alias",
            index=models.Index(fields=["key"], name="alias_by_key"),
        ),
        migrations.AddConstraint(
            model_name="alias",
            constraint=models.CheckConstraint(
                condition=models.Q(("key", ""), _negated=True), name="alias_has_key"
            ),
        ),
        migrations.AddConstraint(
            model_name="startingrating",
            constraint=models.UniqueConstraint(
                fields=("category", "player"), name="one_starting_rating"
            ),
        ),
        migrations.AddConstraint(
            model_name="startingrating",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("matches__lte", 1000000),
                    ("rating__range", (0, 10000)),
                    models.Q(("deviation", None), ("deviation__range", (1, 1000)), _connector="OR"),
                ),
                name="starting_rating_in_bounds",
            ),
        ),
        migrations.AddConstraint(
            model_name="idempotencykey",
            constraint=models.UniqueConstraint(fields=("token", "key_hash"), name="key_used_once"),
        ),
    ]
