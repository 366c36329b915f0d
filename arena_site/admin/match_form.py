"""One form for every shape of match: sides of name boxes, each with a place and a score."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from functools import cached_property
from itertools import groupby, zip_longest
from typing import Any, NamedTuple

from django import forms
from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from arena_site.admin.fields import GUEST, MemberField, PlainNumberInput, Typed, plain_number
from contests.models import Category, Match, Player
from contests.models.matches import MAX_SCORE
from contests.results import (
    EARLIEST_YEAR,
    MAX_PLACE,
    Result,
    SideResult,
    places_from_scores,
    sets_decide,
    with_sets,
)
from contests.set_scores import LONGEST_TEXT, Sets, read_sets, write_sets

Layout = list[int]
DUEL = [1, 1]
# A larger match is corrected a page of sides at a time.
SIDES_PER_PAGE = 50
MOST_SIDES = 100
MOST_BOXES = 1000

Played = datetime | date | None
# A time this little ahead is somebody's fast watch, not yesterday.
WATCH_ERROR = timedelta(minutes=15)

DUEL_PLACES = {"first": (1, 2), "draw": (1, 1), "second": (2, 1)}

TUCKED_AWAY = ["date", "time", "status", "first_side", "neutral", "title"]


def box_name(side: int, member: int) -> str:
    return f"side{side}_player{member}"


def read_layout(text: str) -> Layout | None:
    if not re.fullmatch(r"[1-9][0-9]{0,3}(-[1-9][0-9]{0,3})*", text):
        return None
    layout = [int(size) for size in text.split("-")]
    return layout if fits(layout) else None


def as_text(layout: Layout) -> str:
    return "-".join(map(str, layout))


def fits(layout: Layout) -> bool:
    return len(layout) <= MOST_SIDES and sum(layout) <= MOST_BOXES


def holding_entries(wanted: Layout, current: Layout, data: Mapping[str, Any]) -> Layout:
    """The wanted layout, grown wherever it would drop a name that has been typed."""
    filled = [
        max((n for n in range(1, size + 1) if data.get(box_name(side, n))), default=0)
        for side, size in enumerate(current, 1)
    ]
    while filled and not filled[-1]:
        filled.pop()
    grown = [max(*sizes, 1) for sizes in zip_longest(wanted, filled, fillvalue=0)]
    return grown if fits(grown) else current


def shapes(layout: Layout) -> list[tuple[str, str, bool]]:
    """The usual shapes of match: each one's label, its layout, and whether this is one."""
    teams, many = max(layout) > 1, len(layout) > 2
    return [
        (gettext("Duel"), "1-1", not teams and not many),
        (gettext("Teams"), "2-2", teams and not many),
        (gettext("Free-for-all"), "1-1-1-1", many and not teams),
        (gettext("Many teams"), "2-2-2", many and teams),
    ]


def extensions(layout: Layout) -> list[tuple[str, str]]:
    sides = [*layout, layout[-1]] if max(layout) > 1 or len(layout) < 4 else [*layout, 1, 1, 1, 1]
    options = [
        (gettext("More sides"), sides),
        (gettext("Bigger teams"), [size + 1 for size in layout]),
    ]
    return [(label, as_text(larger)) for label, larger in options if fits(larger)]


def boxes_of(played: Played) -> tuple[date | None, time | None]:
    if not isinstance(played, datetime):
        return played, None
    local = timezone.localtime(played)
    return local.date(), local.time().replace(second=0, microsecond=0)


def played_from(day: date | None, clock: time | None, stored: Played) -> Played:
    """None means now. The boxes say less than is stored, so untouched ones keep what is."""
    shown = boxes_of(stored)
    if (day, clock) == shown:
        return stored
    if clock is None:
        return day
    zone = timezone.get_current_timezone()
    if isinstance(stored, datetime):
        was = stored.astimezone(zone).time()
        # A new date keeps the seconds. Where the clocks went back, a new time keeps its pass.
        clock = was if clock == shown[1] else clock.replace(fold=was.fold)
    moment = datetime.combine(day or _last_day_with(clock), clock, zone)
    if not EARLIEST_YEAR <= moment.year < date.max.year:
        return moment.date()  # cannot be converted, and is refused for its year
    if moment.astimezone(UTC).astimezone(zone).time() != clock:
        raise ValidationError(gettext("The clocks went forward that day, and skipped this time."))
    return moment.astimezone(UTC)


def _last_day_with(clock: time) -> date:
    latest = timezone.localtime(timezone.now() + WATCH_ERROR)
    return latest.date() - timedelta(days=1 if clock > latest.time() else 0)


@dataclass(frozen=True)
class EnteredSide:
    players: Sequence[Player]
    place: int | None
    score: float | None
    guests: int

    def at(self, place: int) -> SideResult:
        return SideResult(self.players, place, self.score, self.guests)


def outcome_of(one: int, other: int) -> str:
    return "draw" if one == other else "first" if one < other else "second"


def placed(sides: Sequence[EnteredSide], *, lower_wins: bool) -> list[SideResult]:
    places = [side.place for side in sides if side.place]
    scores = [side.score for side in sides if side.score is not None]
    if not places and len(scores) == len(sides):
        places = places_from_scores(scores, lower_wins=lower_wins)
    if not places and len(sides) == 2:
        raise ValidationError(gettext("Say who won, or give both scores."))
    if len(places) < len(sides):
        unplaced = next(side for side in sides if not side.place)
        message = gettext("%s has no place. Give every side a place, or every side a score.")
        raise ValidationError(message % unplaced.at(0).name)
    return [side.at(place) for side, place in zip(sides, places, strict=True)]


def check_scores(sides: Sequence[SideResult], *, lower_wins: bool) -> None:
    """A better score must have a better place. Equal scores need not tie: there are tie-breaks."""
    scored = [(side.score, side) for side in sides if side.score is not None]
    scored.sort(key=lambda pair: pair[0], reverse=not lower_wins)
    ahead = None
    for _score, group in groupby(scored, lambda pair: pair[0]):
        level = sorted((side for _score, side in group), key=lambda side: side.place)
        if ahead and level[0].place <= ahead.place:
            raise _contradiction(ahead, level[0], lower_wins)
        ahead = level[-1]


def _contradiction(better: SideResult, worse: SideResult, lower_wins: bool) -> ValidationError:
    message = gettext(
        "The scores contradict the result: %(one)s (%(score)s) should finish ahead of"
        " %(other)s (%(other_score)s)."
    ) % {
        "one": better.name,
        "score": plain_number(better.score),
        "other": worse.name,
        "other_score": plain_number(worse.score),
    }
    rule = gettext("In this category the lower score wins.") if lower_wins else ""
    return ValidationError(f"{message} {rule}".strip())


class DetailsForm(forms.Form):
    category = forms.ModelChoiceField(Category.objects.all(), label=_("Category"), empty_label=None)
    date = forms.DateField(
        label=_("Date"), required=False, widget=forms.DateInput({"type": "date"}, "%Y-%m-%d")
    )
    time = forms.TimeField(
        label=_("Time"), required=False, widget=forms.TimeInput({"type": "time"}, "%H:%M")
    )
    status = forms.ChoiceField(label=_("Status"), choices=Match.Status.choices, required=False)
    first_side = forms.IntegerField(label=_("At home or first"), required=False, min_value=1)
    neutral = forms.BooleanField(label=_("Neutral venue"), required=False)
    title = forms.CharField(label=_("Title"), required=False, max_length=200)

    def __init__(self, data: Any, stored: Result | None) -> None:
        initial: dict[str, Any] = {"status": Match.Status.PLAYED}
        if stored:
            initial["date"], initial["time"] = boxes_of(stored.played)
            for name in ("category", "status", "first_side", "neutral", "title"):
                initial[name] = getattr(stored, name)
        super().__init__(data, initial=initial, label_suffix="")
        self.stored = stored

    @cached_property
    def shows_details(self) -> bool:
        """Nothing that the user has set, or that is wrong, stays folded away."""
        return self.is_bound and any(
            name in self.errors or (name in self.changed_data and name in self.data)
            for name in TUCKED_AWAY
        )

    def played(self) -> Played:
        day, clock = self.cleaned_data["date"], self.cleaned_data["time"]
        if self.stored and not day:
            raise ValidationError({"date": _("A stored match needs its date.")})
        try:
            return played_from(day, clock, self.stored.played if self.stored else None)
        except ValidationError as error:
            raise ValidationError({"time": error}) from None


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
        scores_are_kills: bool = False,
    ) -> None:
        super().__init__(data, stored)
        self.scores_are_kills = scores_are_kills
        self.layout, sides = layout, list(stored.sides if stored else [])
        end = offset + SIDES_PER_PAGE if layout else offset
        self.before, self.shown, self.after = sides[:offset], sides[offset:end], sides[end:]
        self.is_whole = not (self.before or self.after)
        self.is_duel = self.is_whole and len(layout) == 2
        for number, size in enumerate(layout, 1):
            self._add_side(number, size, may_add_players)
        if self.is_duel:
            wins = gettext("Side %d won")
            choices = {"first": wins % 1, "draw": gettext("Draw"), "second": wins % 2}
            self.fields["outcome"] = forms.ChoiceField(
                choices=choices, required=False, widget=forms.RadioSelect
            )
        elif self.is_whole:
            label = gettext("They finished in the order listed")
            self.fields["in_order"] = forms.BooleanField(label=label, required=False)
        if self.is_whole:
            self.fields["sets"] = forms.CharField(
                label=gettext("Set scores"),
                required=False,
                max_length=LONGEST_TEXT,
                widget=forms.TextInput(
                    {"placeholder": gettext("Like 11-9 7-11 11-5"), "spellcheck": "false"}
                ),
            )
            named = [(n, gettext("Side %d") % n) for n in range(1, len(layout) + 1)]
            self.fields["first_side"].widget = forms.Select(
                choices=[("", gettext("Nobody")), *named]
            )
        self._show_stored_sides()
        self.initial.update(initial or {})
        self._name_first_side()

    def _name_first_side(self) -> None:
        """In the category's own word. A script follows a change of category."""
        usual = str(self.fields["first_side"].label)
        words = Category.objects.values_list("pk", "first_side_name")
        labels = {str(pk): word or usual for pk, word in words}
        chosen = self["category"].value() or next(iter(labels), "")
        self.fields["first_side"].label = labels.get(str(chosen), usual)
        self.fields["category"].widget.attrs["data-first-sides"] = json.dumps(labels)

    def _add_side(self, number: int, size: int, may_add: bool) -> None:
        where = {"side": len(self.before) + number}
        for member in range(1, size + 1):
            label = gettext("Side %(side)d, player %(member)d") % {**where, "member": member}
            field = MemberField(label=label, required=False, may_add=may_add)
            field.widget.attrs["placeholder"] = (
                gettext("Player") if member == 1 else gettext("Teammate")
            )
            self.fields[box_name(number, member)] = field
        self.fields[f"side{number}_place"] = forms.IntegerField(
            label=gettext("Place of side %(side)d") % where,
            required=False,
            min_value=1,
            max_value=MAX_PLACE,
            widget=forms.NumberInput({"placeholder": gettext("Place"), "inputmode": "numeric"}),
        )
        self.fields[f"side{number}_score"] = forms.FloatField(
            label=gettext("Score of side %(side)d") % where,
            required=False,
            min_value=-MAX_SCORE,
            max_value=MAX_SCORE,
            widget=PlainNumberInput({"placeholder": gettext("Score")}),
        )
        # Browsers count steps from the minimum, and lose the decimals against so large a one.
        self.fields[f"side{number}_score"].widget.attrs.update(min=False, max=False)

    def _show_stored_sides(self) -> None:
        sets = self.stored.sets if self.stored else ()
        for number, side in enumerate(self.shown, 1):
            members = [*map(Typed.of, side.players), *[Typed.guest()] * side.guests]
            for member, typed in enumerate(members, 1):
                self.initial[box_name(number, member)] = typed
            self.initial[f"side{number}_place"] = side.place
            self.initial[f"side{number}_score"] = None if sets else side.score
        self.initial["sets"] = write_sets(sets)
        if len(self.shown) == 2:
            self.initial["outcome"] = outcome_of(*(side.place for side in self.shown))

    def sides(self) -> Iterator[SideFields]:
        for n, size in enumerate(self.layout, 1):
            boxes = [self[box_name(n, member)] for member in range(1, size + 1)]
            place, score = self[f"side{n}_place"], self[f"side{n}_score"]
            yield SideFields(len(self.before) + n, boxes, place, score)

    def clean_sets(self) -> Sets:
        return read_sets(self.cleaned_data["sets"])

    def clean(self) -> None:
        if self.errors:
            return
        data, played, entered = self.cleaned_data, self.played(), self._entered()
        if len(entered) < 2:
            raise ValidationError(gettext("A match needs at least two sides, each with a player."))
        first_side = data["first_side"]
        if first_side and first_side not in entered:
            raise ValidationError({"first_side": gettext("That side has no player.")})
        lower_wins, sides = data["category"].lower_score_wins, list(entered.values())
        self.result = Result(
            category=data["category"],
            sides=[side.at(side.place or 0) for side in sides]
            if data.get("sets")
            else placed(sides, lower_wins=lower_wins),
            played=played,
            status=data["status"] or self.initial["status"],
            first_side=list(entered).index(first_side) + 1 if first_side else None,
            neutral=data["neutral"],
            title=data["title"],
            # Teams too large for the form have no box for their sets either.
            sets=self.stored.sets if self.stored and not self.layout else (),
        )
        if data.get("sets"):
            try:
                self.result = self._with_sets(data["sets"])
            except ValidationError as error:
                raise ValidationError({"sets": error}) from None
        if self.scores_are_kills:
            return  # they say nothing about places
        if self.stored and _finish(self.stored) == _finish(self.result):
            return  # what is already on record must not block another correction
        if self.is_duel and sum(side.score is None for side in self.result.sides) == 1:
            raise ValidationError(gettext("Give both scores, or neither."))
        if self.result.status != Match.Status.FORFEIT:
            check_scores(self.result.sides, lower_wins=lower_wins)

    def _with_sets(self, sets: Sets) -> Result:
        result, stored = self.result, self.stored
        typed = [side.score for side in result.sides]
        winner_given = all(side.place for side in result.sides)
        if stored and [side.place for side in result.sides] == [s.place for s in stored.sides]:
            if sets == stored.sets and typed == [None, None]:
                kept = zip(result.sides, stored.sides, strict=True)
                return replace(
                    result, sides=[replace(s, score=old.score) for s, old in kept], sets=sets
                )
            winner_given = not sets_decide(result, sets, stored)
        result = with_sets(result, sets, winner_given=winner_given)
        if any(score not in (None, s.score) for score, s in zip(typed, result.sides, strict=True)):
            raise ValidationError(gettext("These sets give other scores. Clear the score boxes."))
        return result

    def _entered(self) -> dict[int, EnteredSide]:
        """The sides that have players, by their number on the form."""
        data, entered = self.cleaned_data, dict(enumerate(map(_kept, self.before), 1))
        for side, duel_place in zip(self.sides(), self._duel_places(), strict=True):
            members = [data[box.name] for box in side.players if data[box.name]]
            players = [member for member in members if member != GUEST]
            place, score = data[side.place.name], data[side.score.name]
            if members:
                listed = len(entered) + 1 if data.get("in_order") else None
                entered[side.number] = EnteredSide(
                    players, duel_place or place or listed, score, members.count(GUEST)
                )
            elif score is not None or place:
                hint = gettext("Name a player, or clear this side's place and score.")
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
    return EnteredSide(side.players, side.place, side.score, side.guests)


def _finish(result: Result) -> list[SideResult]:
    return [replace(side, players=[], guests=0) for side in result.sides]
