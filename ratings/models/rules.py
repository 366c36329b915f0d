from dataclasses import asdict, fields, replace
from math import ceil
from typing import Any, Self

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import F, Q
from django.dispatch import Signal
from django.utils.functional import Promise
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from contests.models import Category
from contests.models.announced import AnnouncedModel, AnnouncedQuerySet
from contests.models.categories import between
from contests.signals import history_changed
from contests.transactions import current_write
from ratings.engine.rules import SYSTEMS, Rules, load_rules
from ratings.seasons.periods import Length

# The length or the threshold of a category's seasons changed. `category_id`.
seasons_changed = Signal()

DEFAULTS = Rules()
COMMON_RULES = [field.name for field in fields(Rules)]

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

    system = models.CharField(_("system"), max_length=20)
    # {system: {parameter: value}}. Systems that are not in use keep theirs, for a switch back.
    parameters = models.JSONField(default=dict, blank=True)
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

    season_length = models.CharField(
        _("seasons"),
        max_length=10,
        choices=Length,
        blank=True,
        default="",
        db_default="",
        help_text=_(
            "Each season has a board of its own, from a fresh start. They are laid over the whole "
            "history, and the all-time ratings do not change."
        ),
    )
    season_matches = models.IntegerField(
        _("matches to be ranked in a season"),
        null=True,
        blank=True,
        validators=between(*BOUNDS["provisional_matches"]),
        help_text=_(
            "From then on a player's season rating is public. Leave it empty for a third of the "
            "category's matches to be ranked. It is never more than those."
        ),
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
        ]

    def __str__(self) -> str:
        return gettext(SYSTEMS[self.system].label)

    def clean(self) -> None:
        """Check the seasons, the system and the parameters, which no database constraint covers."""
        if self.season_length not in {"", *Length.values}:
            raise ValidationError(_("Seasons are monthly, quarterly or yearly."))
        stored = self.parameters
        if not isinstance(stored, dict) or not all(isinstance(v, dict) for v in stored.values()):
            raise ValidationError(_("Parameters must be grouped by rating system."))
        for name, values in {self.system: {}, **stored}.items():
            if name not in SYSTEMS:
                raise ValidationError(_("There is no rating system “%s”.") % name)
            system, declared = SYSTEMS[name], SYSTEMS[name].parameters()
            for key, value in values.items():
                if key not in declared or not declared[key].allows(value):
                    message = _("%(system)s cannot have %(name)s = %(value)r.")
                    raise ValidationError(message % {"system": name, "name": key, "value": value})
            if conflicts := list(system(system.rules_class(**values)).conflicts()):
                # The form hides the parameters of the systems that are not in use.
                label = gettext(system.label)
                raise ValidationError([f"{label}: {gettext(conflict)}" for conflict in conflicts])

    def parameters_of(self, system: str) -> dict[str, Any]:
        """All of that system's parameters, with the default for any that is not stored."""
        stored = self.parameters.get(system, {})
        declared = SYSTEMS[system].parameters().items()
        return {name: own.kind(stored.get(name, own.default)) for name, own in declared}

    def as_rules(self) -> Rules:
        common = {name: getattr(self, name) for name in COMMON_RULES}
        return load_rules(common | self.parameters_of(self.system))

    @property
    def season_threshold(self) -> int:
        usual = self.provisional_matches
        return min(self.season_matches or ceil(usual / 3), usual)

    def as_season_rules(self) -> Rules:
        return replace(self.as_rules(), provisional_matches=self.season_threshold)

    def set_rules(self, rules: Rules) -> None:
        values = asdict(rules)
        for name in COMMON_RULES:
            setattr(self, name, values.pop(name))
        self.parameters = self.parameters | {rules.system: values}

    def adopt(self, rules: Rules) -> None:
        """Validate and save these rules."""
        self.set_rules(rules)
        self.full_clean()
        self.save()

    @classmethod
    def announce(cls, rows: models.QuerySet[Self], *, before: bool) -> None:
        known = current_write().rules_before
        for row in rows:
            seasons = row.season_length, row.season_matches
            if before:
                known[row.pk] = row.as_rules(), seasons
                continue
            # Raising here rolls back a `save` or an `update` that skipped validation.
            row.clean()
            was: Any = known.pop(row.pk, (None, None))
            if was[0] != row.as_rules():
                history_changed.send(cls, category_id=row.pk, since=None)
            elif was[1] != seasons:
                seasons_changed.send(cls, category_id=row.pk)
