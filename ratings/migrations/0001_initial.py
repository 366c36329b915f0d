import django.core.validators
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("contests", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Backtest",
            fields=[
                (
                    "category",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="backtest",
                        serialize=False,
                        to="contests.category",
                    ),
                ),
                ("finished_at", models.DateTimeField(auto_now=True)),
                ("current_rules", models.JSONField()),
                ("tuned_rules", models.JSONField()),
                ("report", models.JSONField()),
                ("preview", models.JSONField()),
            ],
            options={
                "verbose_name": "backtest",
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Ledger",
            fields=[
                (
                    "category",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="ledger",
                        serialize=False,
                        to="contests.category",
                    ),
                ),
                ("applied_rules", models.JSONField(default=dict)),
                ("first_at", models.BigIntegerField(null=True)),
                ("latest_at", models.BigIntegerField(null=True)),
                ("generation", models.IntegerField(default=0)),
                ("cut_at", models.BigIntegerField(default=253402128000000000)),
                ("cut_match_id", models.BigIntegerField(default=0)),
                ("claimed_generation", models.IntegerField(default=0)),
                ("builder_seen_at", models.DateTimeField(null=True)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Scan",
            fields=[
                (
                    "category",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="contests.category",
                    ),
                ),
                ("finished_at", models.DateTimeField(auto_now=True)),
                ("since", models.DateTimeField()),
                ("until", models.DateTimeField()),
                ("players", models.PositiveIntegerField()),
                ("streaky", models.PositiveIntegerField()),
                ("streaks", models.JSONField()),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Adoption",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("replaced_rules", models.JSONField()),
                ("adopted_at", models.DateTimeField(auto_now_add=True)),
                (
                    "category",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="adoptions",
                        to="contests.category",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="CategoryRules",
            fields=[
                (
                    "category",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="rules",
                        serialize=False,
                        to="contests.category",
                    ),
                ),
                (
                    "counts_overall",
                    models.BooleanField(
                        default=True, verbose_name="counts toward the overall board"
                    ),
                ),
                (
                    "system",
                    models.CharField(
                        choices=[
                            ("glicko2", "Glicko-2"),
                            ("elo", "Elo"),
                            ("expected-rank", "Expected rank"),
                        ],
                        default="glicko2",
                        max_length=20,
                        verbose_name="system",
                    ),
                ),
                (
                    "start",
                    models.FloatField(
                        default=1500,
                        validators=[
                            django.core.validators.MinValueValidator(100),
                            django.core.validators.MaxValueValidator(5000),
                        ],
                        verbose_name="start rating",
                    ),
                ),
                (
                    "minimum",
                    models.FloatField(
                        default=100,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(5000),
                        ],
                        verbose_name="minimum rating",
                    ),
                ),
                (
                    "maximum",
                    models.FloatField(
                        blank=True,
                        default=None,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(100),
                            django.core.validators.MaxValueValidator(10000),
                        ],
                        verbose_name="maximum rating",
                    ),
                ),
                (
                    "provisional_matches",
                    models.IntegerField(
                        default=30,
                        help_text="Until then a player is provisional, and their rating is not shown in public.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                        verbose_name="matches to be ranked",
                    ),
                ),
                (
                    "inactive_days",
                    models.IntegerField(
                        default=365,
                        help_text="Counted back from the category's latest match.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(100000),
                        ],
                        verbose_name="days until inactive",
                    ),
                ),
                (
                    "silver",
                    models.IntegerField(
                        default=-200,
                        validators=[
                            django.core.validators.MinValueValidator(-5000),
                            django.core.validators.MaxValueValidator(5000),
                        ],
                        verbose_name="Silver from start +",
                    ),
                ),
                (
                    "gold",
                    models.IntegerField(
                        default=0,
                        validators=[
                            django.core.validators.MinValueValidator(-5000),
                            django.core.validators.MaxValueValidator(5000),
                        ],
                        verbose_name="Gold from start +",
                    ),
                ),
                (
                    "platinum",
                    models.IntegerField(
                        default=200,
                        validators=[
                            django.core.validators.MinValueValidator(-5000),
                            django.core.validators.MaxValueValidator(5000),
                        ],
                        verbose_name="Platinum from start +",
                    ),
                ),
                (
                    "diamond",
                    models.IntegerField(
                        default=400,
                        validators=[
                            django.core.validators.MinValueValidator(-5000),
                            django.core.validators.MaxValueValidator(5000),
                        ],
                        verbose_name="Diamond from start +",
                    ),
                ),
                (
                    "floors",
                    models.BooleanField(
                        default=True,
                        help_text="A player who reaches a tier never falls below the tier under it.",
                        verbose_name="tier floors",
                    ),
                ),
                (
                    "advantage",
                    models.FloatField(
                        default=0,
                        help_text="Rating points that playing at home or moving first is worth. 0 is off.",
                        validators=[
                            django.core.validators.MinValueValidator(-400),
                            django.core.validators.MaxValueValidator(400),
                        ],
                        verbose_name="first-side advantage",
                    ),
                ),
                (
                    "margin_weight",
                    models.FloatField(
                        default=0,
                        help_text="How much more a wide win counts than a narrow one. 0 is off.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(2),
                        ],
                        verbose_name="weight of the margin",
                    ),
                ),
                (
                    "usual_margin",
                    models.FloatField(
                        default=1,
                        help_text="A win by this much counts as normal.",
                        validators=[
                            django.core.validators.MinValueValidator(0.001),
                            django.core.validators.MaxValueValidator(1000000000.0),
                        ],
                        verbose_name="usual margin",
                    ),
                ),
                (
                    "k_new",
                    models.FloatField(
                        default=40,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(400),
                        ],
                        verbose_name="K when new",
                    ),
                ),
                (
                    "k_new_matches",
                    models.IntegerField(
                        default=30,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(10000),
                        ],
                        verbose_name="new below (matches)",
                    ),
                ),
                (
                    "k_settling",
                    models.FloatField(
                        default=24,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(400),
                        ],
                        verbose_name="K while settling",
                    ),
                ),
                (
                    "k_settling_matches",
                    models.IntegerField(
                        default=100,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(10000),
                        ],
                        verbose_name="settling below (matches)",
                    ),
                ),
                (
                    "k_settled",
                    models.FloatField(
                        default=16,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(400),
                        ],
                        verbose_name="K once settled",
                    ),
                ),
                (
                    "pairwise",
                    models.BooleanField(
                        default=False,
                        help_text="With three or more sides: against each in turn, not against their mean.",
                        verbose_name="judge against each side",
                    ),
                ),
                (
                    "deviation",
                    models.FloatField(
                        default=350,
                        validators=[
                            django.core.validators.MinValueValidator(10),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                        verbose_name="start deviation",
                    ),
                ),
                (
                    "max_deviation",
                    models.FloatField(
                        default=350,
                        validators=[
                            django.core.validators.MinValueValidator(10),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                        verbose_name="largest deviation",
                    ),
                ),
                (
                    "volatility",
                    models.FloatField(
                        default=0.06,
                        validators=[
                            django.core.validators.MinValueValidator(0.001),
                            django.core.validators.MaxValueValidator(0.5),
                        ],
                        verbose_name="start volatility",
                    ),
                ),
                (
                    "max_volatility",
                    models.FloatField(
                        default=0.1,
                        validators=[
                            django.core.validators.MinValueValidator(0.001),
                            django.core.validators.MaxValueValidator(0.5),
                        ],
                        verbose_name="largest volatility",
                    ),
                ),
                (
                    "tau",
                    models.FloatField(
                        default=0.5,
                        help_text="How fast volatility may change.",
                        validators=[
                            django.core.validators.MinValueValidator(0.05),
                            django.core.validators.MaxValueValidator(2),
                        ],
                        verbose_name="tau",
                    ),
                ),
                (
                    "period_days",
                    models.FloatField(
                        default=7,
                        help_text="The shorter it is, the faster an idle player's deviation grows.",
                        validators=[
                            django.core.validators.MinValueValidator(0.01),
                            django.core.validators.MaxValueValidator(3650),
                        ],
                        verbose_name="idle period (days)",
                    ),
                ),
                (
                    "field_weight",
                    models.FloatField(
                        default=3,
                        help_text="The most duels that one finish among many sides is worth.",
                        validators=[
                            django.core.validators.MinValueValidator(0.5),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="weight of a large field",
                    ),
                ),
                (
                    "damping",
                    models.FloatField(
                        default=0.5,
                        help_text="The share of the way to the target that is moved.",
                        validators=[
                            django.core.validators.MinValueValidator(0.01),
                            django.core.validators.MaxValueValidator(1),
                        ],
                        verbose_name="damping",
                    ),
                ),
                (
                    "anchor",
                    models.FloatField(
                        default=1,
                        help_text="How much a side's old rating counts as evidence.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(50),
                        ],
                        verbose_name="anchor",
                    ),
                ),
            ],
            options={
                "verbose_name": "rating rules",
                "verbose_name_plural": "rating rules",
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("start__range", (100, 5000))),
                        name="rules_start_in_bounds",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("minimum__range", (0, 5000))),
                        name="rules_minimum_in_bounds",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("maximum__range", (100, 10000))),
                        name="rules_maximum_in_bounds",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("provisional_matches__range", (1, 1000))),
                        name="rules_provisional_matches_in_bounds",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("inactive_days__range", (1, 100000))),
                        name="rules_inactive_days_in_bounds",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("silver__range", (-5000, 5000))),
                        name="rules_silver_in_bounds",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("gold__range", (-5000, 5000))),
                        name="rules_gold_in_bounds",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("platinum__range", (-5000, 5000))),
                        name="rules_platinum_in_bounds",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("diamond__range", (-5000, 5000))),
                        name="rules_diamond_in_bounds",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("advantage__range", (-400, 400))),
                        name="rules_advantage_in_bounds",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("margin_weight__range", (0, 2))),
                        name="rules_margin_weight_in_bounds",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("usual_margin__range", (0.001, 1000000000.0))),
                        name="rules_usual_margin_in_bounds",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("k_new__range", (1, 400))), name="rules_k_new_in_bounds"
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("k_new_matches__range", (0, 10000))),
                        name="rules_k_new_matches_in_bounds",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("k_settling__range", (1, 400))),
                        name="rules_k_settling_in_bounds",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("k_settling_matches__range", (0, 10000))),
                        name="rules_k_settling_matches_in_bounds",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("k_settled__range", (1, 400))),
                        name="rules_k_settled_in_bounds",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("deviation__range", (10, 1000))),
                        name="rules_deviation_in_bounds",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("max_deviation__range", (10, 1000))),
                        name="rules_max_deviation_in_bounds",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("volatility__range", (0.001, 0.5))),
                        name="rules_volatility_in_bounds",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("max_volatility__range", (0.001, 0.5))),
                        name="rules_max_volatility_in_bounds",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("tau__range", (0.05, 2))), name="rules_tau_in_bounds"
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("period_days__range", (0.01, 3650))),
                        name="rules_period_days_in_bounds",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("field_weight__range", (0.5, 100))),
                        name="rules_field_weight_in_bounds",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("damping__range", (0.01, 1))),
                        name="rules_damping_in_bounds",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("anchor__range", (0, 50))),
                        name="rules_anchor_in_bounds",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("system__in", ["glicko2", "elo", "expected-rank"])),
                        name="rules_system_known",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("minimum__lte", models.F("start")),
                            models.Q(
                                ("maximum__isnull", True),
                                ("maximum__gte", models.F("start")),
                                _connector="OR",
                            ),
                        ),
                        name="rules_start_within_limits",
                        violation_error_message="The start rating must lie between the minimum and the maximum.",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("gold__lt", models.F("platinum")),
                            ("platinum__lt", models.F("diamond")),
                            ("silver__lt", models.F("gold")),
                        ),
                        name="rules_tiers_rise",
                        violation_error_message="Each tier must begin above the one before it.",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("k_new_matches__lte", models.F("k_settling_matches"))),
                        name="rules_k_stages_rise",
                        violation_error_message="A player cannot be settled before they stop being new.",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("deviation__lte", models.F("max_deviation")),
                            ("volatility__lte", models.F("max_volatility")),
                        ),
                        name="rules_glicko_starts_within_caps",
                        violation_error_message="The start deviation and volatility cannot exceed their largest values.",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Flag",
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
                            ("sandbagging", "Sandbagging"),
                            ("boosting", "Boosting"),
                            ("floor-sitting", "Floor sitting"),
                        ],
                        max_length=20,
                        verbose_name="kind",
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting for review"),
                            ("dismissed", "Dismissed"),
                            ("voided", "Matches voided"),
                            ("barred", "Player barred"),
                        ],
                        default="waiting",
                        max_length=10,
                        verbose_name="status",
                    ),
                ),
                ("since", models.DateTimeField()),
                ("until", models.DateTimeField(verbose_name="window ends")),
                ("match_ids", models.JSONField()),
                ("facts", models.JSONField()),
                ("reviewed_at", models.DateTimeField(null=True)),
                (
                    "category",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="flags",
                        to="contests.category",
                        verbose_name="category",
                    ),
                ),
                (
                    "player",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="contests.player",
                        verbose_name="player",
                    ),
                ),
                (
                    "reviewed_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name": "fair play flag",
                "ordering": ["-until", "id"],
                "default_permissions": ("view", "change", "delete"),
            },
        ),
        migrations.CreateModel(
            name="StaleMark",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.BigIntegerField()),
                ("match_id", models.BigIntegerField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "ledger",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="marks",
                        to="ratings.ledger",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Checkpoint",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("generation", models.IntegerField()),
                ("at", models.BigIntegerField()),
                ("stamp", models.BigIntegerField()),
                ("backlog", models.IntegerField()),
                ("states", models.BinaryField()),
                (
                    "category",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="contests.category",
                    ),
                ),
                (
                    "match",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="contests.match",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "default_permissions": (),
                "indexes": [
                    models.Index(
                        fields=["category", "at", "match", "generation", "backlog", "stamp"],
                        name="checkpoint_in_order",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("generation", models.IntegerField()),
                ("at", models.BigIntegerField()),
                ("side", models.IntegerField()),
                ("rating", models.FloatField()),
                ("deviation", models.FloatField()),
                ("volatility", models.FloatField()),
                ("matches", models.IntegerField()),
                ("peak", models.FloatField()),
                ("floor", models.FloatField()),
                ("rating_before", models.FloatField()),
                ("deviation_before", models.FloatField()),
                ("adjustment", models.FloatField()),
                ("expected", models.FloatField()),
                ("actual", models.FloatField()),
                ("k", models.FloatField()),
                ("side_rating", models.FloatField()),
                ("opponent_rating", models.FloatField()),
                ("advantage", models.FloatField()),
                ("margin", models.FloatField()),
                ("place", models.IntegerField()),
                ("sides", models.IntegerField()),
                ("outcome", models.SmallIntegerField()),
                ("settled", models.SmallIntegerField()),
                (
                    "category",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="contests.category",
                    ),
                ),
                (
                    "match",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="contests.match",
                    ),
                ),
                (
                    "player",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="contests.player",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "default_permissions": (),
                "indexes": [
                    models.Index(fields=["category", "at", "match"], name="entry_in_order"),
                    models.Index(fields=["match", "player"], name="entry_by_match"),
                    models.Index(
                        condition=models.Q(("adjustment__gt", 0), ("rating", models.F("floor"))),
                        fields=["category", "at", "match", "generation", "player", "adjustment"],
                        name="entry_on_floor",
                    ),
                ],
            },
        ),
    ]
