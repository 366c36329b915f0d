from dataclasses import asdict, fields
from typing import Any, Self

from django.db import models
from django.db.models import F, Q
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from contests.models import Category
from contests.models.announced import AnnouncedModel, AnnouncedQuerySet
from contests.models.categories import between
from contests.signals import history_changed
from contests.transactions import current_write
from ratings.engine.rules import ELO, EXPECTED_RANK, GLICKO2, Rules

DEFAULTS = Rules()
RULE_NAMES = [field.name for field in fields(Rules)]
SYSTEM_NAMES = {GLICKO2: _("Glicko-2"), ELO: _("Elo"), EXPECTED_RANK: _("Expected rank")}

BOUNDS: dict[str, tuple[float, float]] = {
    "start": (100, 5000),
    "minimum": (0, 5000),
    "maximum": (100, 10_000),
    "provisional_matches": (1, 1000),
    "inactive_days": (1, 100_000),
    "silver": (-5000, 5000),
    "gold": (-5000, 5000),
    "platinum": (-5000, 5000),
    "diamond": (-5000, 5000),
    "advantage": (-400, 400),
    "margin_weight": (0, 2),
    "usual_margin": (0.001, 1e9),
    "k_new": (1, 400),
    "k_new_matches": (0, 10_000),
    "k_settling": (1, 400),
    "k_settling_matches": (0, 10_000),
    "k_settled": (1, 400),
    "deviation": (10, 1000),
    "max_deviation": (10, 1000),
    "volatility": (0.001, 0.5),
    "max_volatility": (0.001, 0.5),
    "tau": (0.05, 2),
    "period_days": (0.01, 3650),
    "field_weight": (0.5, 100),
    "damping": (0.01, 1),
    "anchor": (0, 50),
}


def _options(name: str, label: str | Promise, help_text: str | Promise = "") -> dict[str, Any]:
    return {
        "verbose_name": label,
        "help_text": help_text,
        "default": getattr(DEFAULTS, name),
        "validators": between(*BOUNDS[name]),
    }


def _in_order(name: str, condition: Q, message: Any) -> models.CheckConstraint:
    return models.CheckConstraint(
        name=f"rules_{name}", condition=condition, violation_error_message=message
    )


class CategoryRules(AnnouncedModel):
    """A category's stored `Rules`. Changing them replays its whole history."""

    announces = True

    category = models.OneToOneField(
        Category, models.CASCADE, primary_key=True, related_name="rules"
    )
    counts_overall = models.BooleanField(_("counts toward the overall board"), default=True)

    system = models.CharField(_("system"), max_length=20, choices=SYSTEM_NAMES, default=GLICKO2)
    start = models.FloatField(**_options("start", _("start rating")))
    minimum = models.FloatField(**_options("minimum", _("minimum rating")))
    maximum = models.FloatField(null=True, blank=True, **_options("maximum", _("maximum rating")))
    provisional_matches = models.IntegerField(
        **_options(
            "provisional_matches",
            _("matches to be ranked"),
            _("Until then a player is provisional, and their rating is not shown in public."),
        )
    )
    inactive_days = models.IntegerField(
        **_options(
            "inactive_days",
            _("days until inactive"),
            _("Counted back from the category's latest match."),
        )
    )

    silver = models.IntegerField(**_options("silver", _("Silver from start +")))
    gold = models.IntegerField(**_options("gold", _("Gold from start +")))
    platinum = models.IntegerField(**_options("platinum", _("Platinum from start +")))
    diamond = models.IntegerField(**_options("diamond", _("Diamond from start +")))
    floors = models.BooleanField(
        _("tier floors"),
        default=True,
        help_text=_("A player who reaches a tier never falls below the tier under it."),
    )

    advantage = models.FloatField(
        **_options(
            "advantage",
            _("first-side advantage"),
            _("Rating points that playing at home or moving first is worth. 0 is off."),
        )
    )
    margin_weight = models.FloatField(
        **_options(
            "margin_weight",
            _("weight of the margin"),
            _("How much more a wide win counts than a narrow one. 0 is off."),
        )
    )
    usual_margin = models.FloatField(
        **_options("usual_margin", _("usual margin"), _("A win by this much counts as normal."))
    )

    k_new = models.FloatField(**_options("k_new", _("K when new")))
    k_new_matches = models.IntegerField(**_options("k_new_matches", _("new below (matches)")))
    k_settling = models.FloatField(**_options("k_settling", _("K while settling")))
    k_settling_matches = models.IntegerField(
        **_options("k_settling_matches", _("settling below (matches)"))
    )
    k_settled = models.FloatField(**_options("k_settled", _("K once settled")))
    pairwise = models.BooleanField(
        _("judge against each side"),
        default=False,
        help_text=_("With three or more sides: against each in turn, not against their mean."),
    )

    deviation = models.FloatField(**_options("deviation", _("start deviation")))
    max_deviation = models.FloatField(**_options("max_deviation", _("largest deviation")))
    volatility = models.FloatField(**_options("volatility", _("start volatility")))
    max_volatility = models.FloatField(**_options("max_volatility", _("largest volatility")))
    tau = models.FloatField(**_options("tau", _("tau"), _("How fast volatility may change.")))
    period_days = models.FloatField(
        **_options(
            "period_days",
            _("idle period (days)"),
            _("The shorter it is, the faster an idle player's deviation grows."),
        )
    )
    field_weight = models.FloatField(
        **_options(
            "field_weight",
            _("weight of a large field"),
            _("The most duels that one finish among many sides is worth."),
        )
    )

    damping = models.FloatField(
        **_options("damping", _("damping"), _("The share of the way to the target that is moved."))
    )
    anchor = models.FloatField(
        **_options("anchor", _("anchor"), _("How much a side's old rating counts as evidence."))
    )

    objects = AnnouncedQuerySet.as_manager()

    class Meta:
        verbose_name = verbose_name_plural = _("rating rules")
        constraints = [
            *(
                models.CheckConstraint(
                    name=f"rules_{name}_in_bounds", condition=Q(**{f"{name}__range": bounds})
                )
                for name, bounds in BOUNDS.items()
            ),
            models.CheckConstraint(
                name="rules_system_known", condition=Q(system__in=list(SYSTEM_NAMES))
            ),
            _in_order(
                "start_within_limits",
                Q(minimum__lte=F("start")) & (Q(maximum__isnull=True) | Q(maximum__gte=F("start"))),
                _("The start rating must lie between the minimum and the maximum."),
            ),
            _in_order(
                "tiers_rise",
                Q(silver__lt=F("gold"), gold__lt=F("platinum"), platinum__lt=F("diamond")),
                _("Each tier must begin above the one before it."),
            ),
            _in_order(
                "k_stages_rise",
                Q(k_new_matches__lte=F("k_settling_matches")),
                _("A player cannot be settled before they stop being new."),
            ),
            _in_order(
                "glicko_starts_within_caps",
                Q(deviation__lte=F("max_deviation"), volatility__lte=F("max_volatility")),
                _("The start deviation and volatility cannot exceed their largest values."),
            ),
        ]

    def __str__(self) -> str:
        return str(self.get_system_display())

    def as_rules(self) -> Rules:
        return Rules(**{name: getattr(self, name) for name in RULE_NAMES})

    def adopt(self, rules: Rules) -> None:
        """Validate and save these rules."""
        for name, value in asdict(rules).items():
            setattr(self, name, value)
        self.full_clean()
        self.save()

    @classmethod
    def announce(cls, rows: models.QuerySet[Self], *, before: bool) -> None:
        known = current_write().rules_before
        for row in rows:
            if before:
                known[row.pk] = row.as_rules()
            elif known.pop(row.pk, None) != row.as_rules():
                history_changed.send(cls, category_id=row.pk, since=None)
