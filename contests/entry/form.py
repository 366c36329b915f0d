"""One form for every shape of match: sides of name boxes, each with a place and a score."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from contests.entry.details import DetailsForm
from contests.entry.layout import SIDES_PER_PAGE, Layout, box_name
from contests.entry.numbers import PlainNumberInput
from contests.entry.places import DUEL_PLACES, EnteredSide, check_scores, outcome_of, placed
from contests.entry.player_box import PlayerField, Typed
from contests.models import Match
from contests.models.matches import MAX_SCORE
from contests.results import MAX_PLACE, Result, SideResult


class SideFields(NamedTuple):
    number: int
    players: list[forms.BoundField]
    place: forms.BoundField
    score: forms.BoundField


class ResultForm(DetailsForm):
    """Once valid, it has a `result`, in which new players are still unsaved.

    Of a stored match it shows the page of sides from `offset` on, and keeps the others as they
    are. With an empty layout, it keeps them all.
    """

    result: Result

    def __init__(
        self,
        data: Any = None,
        *,
        layout: Layout,
        may_add_players: bool,
        stored: Result | None = None,
        offset: int = 0,
        initial: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(data, stored)
        self.layout, sides = layout, list(stored.sides if stored else [])
        end = offset + SIDES_PER_PAGE if layout else offset
        self.before, self.shown, self.after = sides[:offset], sides[offset:end], sides[end:]
        self.is_whole = not (self.before or self.after)
        self.is_duel = self.is_whole and len(layout) == 2
        for number, size in enumerate(layout, 1):
            self._add_side(number, size, may_add_players)
        if self.is_duel:
            wins = _("Side %d won")
            choices = {"first": wins % 1, "draw": _("Draw"), "second": wins % 2}
            self.fields["outcome"] = forms.ChoiceField(
                choices=choices, required=False, widget=forms.RadioSelect
            )
        elif self.is_whole:
            label = _("They finished in the order listed")
            self.fields["in_order"] = forms.BooleanField(label=label, required=False)
        if self.is_whole:
            named = [(n, _("Side %d") % n) for n in range(1, len(layout) + 1)]
            self.fields["first_side"].widget = forms.Select(choices=[("", _("Nobody")), *named])
        self._show_stored_sides()
        self.initial.update(initial or {})

    def _add_side(self, number: int, size: int, may_add: bool) -> None:
        where = {"side": len(self.before) + number}
        for member in range(1, size + 1):
            label = _("Side %(side)d, player %(member)d") % {**where, "member": member}
            field = PlayerField(label=label, required=False, may_add=may_add)
            field.widget.attrs["placeholder"] = _("Player") if member == 1 else _("Teammate")
            self.fields[box_name(number, member)] = field
        self.fields[f"side{number}_place"] = forms.IntegerField(
            label=_("Place of side %(side)d") % where,
            required=False,
            min_value=1,
            max_value=MAX_PLACE,
            widget=forms.NumberInput({"placeholder": _("Place"), "inputmode": "numeric"}),
        )
        self.fields[f"side{number}_score"] = forms.FloatField(
            label=_("Score of side %(side)d") % where,
            required=False,
            min_value=-MAX_SCORE,
            max_value=MAX_SCORE,
            widget=PlainNumberInput({"placeholder": _("Score")}),
        )
        # Browsers count steps from the minimum, and lose the decimals against so large a one.
        self.fields[f"side{number}_score"].widget.attrs.update(min=False, max=False)

    def _show_stored_sides(self) -> None:
        for number, side in enumerate(self.shown, 1):
            for member, player in enumerate(side.players, 1):
                self.initial[box_name(number, member)] = Typed.of(player)
            self.initial[f"side{number}_place"] = side.place
            self.initial[f"side{number}_score"] = side.score
        if len(self.shown) == 2:
            self.initial["outcome"] = outcome_of(*(side.place for side in self.shown))

    def sides(self) -> Iterator[SideFields]:
        for n, size in enumerate(self.layout, 1):
            boxes = [self[box_name(n, member)] for member in range(1, size + 1)]
            place, score = self[f"side{n}_place"], self[f"side{n}_score"]
            yield SideFields(len(self.before) + n, boxes, place, score)

    def clean(self) -> None:
        if self.errors:
            return
        data, played, entered = self.cleaned_data, self.played(), self._entered()
        if len(entered) < 2:
            raise ValidationError(_("A match needs at least two sides, each with a player."))
        first_side = data["first_side"]
        if first_side and first_side not in entered:
            raise ValidationError({"first_side": _("That side has no player.")})
        lower_wins = data["category"].lower_score_wins
        self.result = Result(
            category=data["category"],
            sides=placed(list(entered.values()), lower_wins=lower_wins),
            played=played,
            status=data["status"] or self.initial["status"],
            first_side=list(entered).index(first_side) + 1 if first_side else None,
            neutral=data["neutral"],
            title=data["title"],
        )
        if self.stored and _finish(self.stored) == _finish(self.result):
            return  # what is already on record must not block another correction
        if self.is_duel and sum(side.score is None for side in self.result.sides) == 1:
            raise ValidationError(_("Give both scores, or neither."))
        if self.result.status != Match.Status.FORFEIT:
            check_scores(self.result.sides, lower_wins=lower_wins)

    def _entered(self) -> dict[int, EnteredSide]:
        """The sides that have players, by their number on the form."""
        data, entered = self.cleaned_data, dict(enumerate(map(_kept, self.before), 1))
        for side, duel_place in zip(self.sides(), self._duel_places(), strict=True):
            players = [data[box.name] for box in side.players if data[box.name]]
            place, score = data[side.place.name], data[side.score.name]
            if players:
                listed = len(entered) + 1 if data.get("in_order") else None
                entered[side.number] = EnteredSide(players, duel_place or place or listed, score)
            elif score is not None or place:
                hint = _("Name a player, or clear this side's place and score.")
                raise ValidationError({side.players[0].name: hint})
        following = len(self.before) + max(len(self.layout), len(self.shown)) + 1
        if len(self.layout) > len(self.shown) and self.after:
            self._follow_first_side(len(self.layout) - len(self.shown))
        return entered | dict(enumerate(map(_kept, self.after), following))

    def _follow_first_side(self, added: int) -> None:
        if (self.cleaned_data["first_side"] or 0) > len(self.before) + len(self.shown):
            self.cleaned_data["first_side"] += added

    def _duel_places(self) -> list[int | None]:
        outcome = self.cleaned_data.get("outcome")
        if not outcome:
            return [None] * len(self.layout)
        if outcome == self.initial.get("outcome"):
            return [side.place for side in self.shown]
        return list(DUEL_PLACES[outcome])


def _kept(side: SideResult) -> EnteredSide:
    return EnteredSide(side.players, side.place, side.score)


def _finish(result: Result) -> list[SideResult]:
    return [replace(side, players=[]) for side in result.sides]
