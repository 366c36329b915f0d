"""The results page of a series: one game's places and kills, and how games are scored."""

from dataclasses import replace
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from arena_site.admin.organiser.base import (
    Subject,
    address,
    cleaned,
    first_page,
    number_in,
    organiser_view,
    render_page,
)
from arena_site.admin.organiser.standings import progress
from arena_site.admin.setting_fields import setting_fields, typed_settings
from contests.formats import setting_faults
from contests.formats.series import MOST_ENTRANTS, MOST_KILLS, POINTS_PRESETS, SeriesFormat
from contests.models import Contest, Match
from contests.models.contests import State
from contests.results import Result, SideResult, result_of
from contests.running.dates import day_of, last_played
from contests.running.series import Series, read_series, record_game
from contests.running.tournaments import Lineup


class GameForm(forms.Form):
    """A place for each entrant who can have played, any kills, and who played for a team."""

    def __init__(self, series: Series, number: int, data: QueryDict | None = None) -> None:
        super().__init__(data)
        self.series, self.game = series, series.games.get(number)
        contest, finishes = series.contest, self.game.finishes if self.game else {}
        self.old = (
            result_of(self.game.match) if self.game else Result(category=contest.category, sides=[])
        )
        self.sides = {pk: side for side in self.old.sides for pk in side.member_ids}
        self.lineups = [
            lineup
            for lineup in sorted(series.entrants.values(), key=lambda each: str(each).casefold())
            if lineup.pk in finishes
            or not (lineup.entrant.withdrawn or lineup.entrant.disqualified)
        ]
        for lineup in self.lineups:
            place, kills = finishes.get(lineup.pk, (None, None))
            self._add(f"place-{lineup.pk}", _("Place of %s") % lineup, place, 1, MOST_ENTRANTS)
            if series.rules.kill_points:
                self._add(f"kills-{lineup.pk}", _("Kills of %s") % lineup, kills, 0, MOST_KILLS)
            if lineup.substitutes:
                self.fields[f"players-{lineup.pk}"] = forms.TypedMultipleChoiceField(
                    label=_("Who played for %s") % lineup,
                    required=False,
                    initial=self._side(lineup).member_ids,
                    choices=[(player.pk, player.name) for player in lineup.squad],
                    coerce=int,
                    widget=forms.CheckboxSelectMultiple,
                )
        usual = None if contest.started_at else last_played(contest, number)
        played = self.game.match.played if self.game else usual
        self.fields["day"] = forms.DateField(
            label=_("Played on"),
            required=False,
            initial=played and day_of(played),
            widget=forms.DateInput({"type": "date"}, format="%Y-%m-%d"),
        )

    def _add(self, name: str, label: str, initial: int | None, least: int, most: int) -> None:
        box = forms.NumberInput({"aria-label": label, "inputmode": "numeric"})
        self.fields[name] = forms.IntegerField(
            label=label,
            required=False,
            initial=initial,
            min_value=least,
            max_value=most,
            widget=box,
        )

    def _side(self, lineup: Lineup) -> SideResult:
        stored = (self.sides[each.pk] for each in lineup.squad if each.pk in self.sides)
        return next(stored, SideResult(lineup.players, 0))

    def rows(self) -> list[tuple[Any, ...]]:
        boxes = {box.name: box for box in self}
        kinds = "place", "kills", "players"
        return [(e, *(boxes.get(f"{kind}-{e.pk}") for kind in kinds)) for e in self.lineups]

    def result(self) -> Result:
        """A correction keeps what this page does not show, such as the match's title."""
        data, old, sides = cleaned(self), self.old, []
        for lineup in self.lineups:
            side = self._side(lineup)
            if ticked := data.get(f"players-{lineup.pk}"):
                side = replace(side, players=[each for each in lineup.squad if each.pk in ticked])
            kills = data.get(f"kills-{lineup.pk}", side.score)
            if place := data[f"place-{lineup.pk}"]:
                sides.append(replace(side, place=place, score=kills))
            elif data.get(f"kills-{lineup.pk}"):
                raise ValidationError(_("%s has kills but no place.") % lineup)
        if len(sides) < 2:
            raise ValidationError(_("Give at least two entrants a place."))
        return replace(
            old,
            sides=sorted(sides, key=lambda side: side.place),
            played=data["day"] if data["day"] and "day" in self.changed_data else old.played,
            status=Match.Status.PLAYED if old.status == Match.Status.VOID else old.status,
            first_side=None,
            sets=(),
        )


def _scoring_form(contest: Contest, data: QueryDict | None = None) -> forms.Form:
    form = forms.Form(data, initial=contest.settings)
    form.fields = setting_fields(SeriesFormat)
    return form


def _scoring(contest: Contest) -> Subject:
    return Subject(_("The scoring is now as below."), contest.rules.model_dump(mode="json"))


def _game(series: Series, number: int) -> Subject:
    game = series.games.get(number)
    if game is None:
        return Subject(_("Game %d now has no result.") % number, number)
    places = ", ".join(f"{each.place}. {series.entrants[pk]}" for pk, each in game.finishes.items())
    text = _("Game %(number)d is now: %(places)s.") % {"number": number, "places": places}
    played = sorted(game.match.participants.values_list("player_id", flat=True))
    state = number, game.match.status, game.match.played_at, sorted(game.finishes.items()), played
    return Subject(text, state)


def _is_running(contest: Contest) -> bool:
    return contest.is_series and contest.state != State.DRAFT


def _read(contest: Contest) -> Series:
    if not _is_running(contest):
        raise ValidationError(_("The contest has not started."))
    return read_series(contest)


def show(request: HttpRequest, contest: Contest) -> HttpResponse:
    if not _is_running(contest):
        return redirect(first_page(contest))
    series, action = read_series(contest), request.POST.get("action")
    to_enter = series.next_number if contest.is_live else None
    numbers = range(1, max([to_enter or 1, *series.games]) + 1)
    asked = request.POST.get("game") or request.GET.get("game")
    number = next((n for n in numbers if str(n) == asked), to_enter or numbers[-1])
    context = {
        "series": series,
        "numbers": numbers,
        "number": number,
        "game": series.games.get(number),
        "form": GameForm(series, number, request.POST if action == "save" else None),
        "shown": _game(series, number),
        "complete": contest.is_live and not to_enter,
        "progress": progress(contest),
        "scoring": _scoring(contest),
        "scoring_form": _scoring_form(contest, request.POST if action == "score" else None),
        "presets": [(_(name), " ".join(map(str, each))) for name, each in POINTS_PRESETS.items()],
    }
    return render_page(request, contest, "games", context)


def save(request: HttpRequest, contest: Contest) -> HttpResponse:
    series, number = _read(contest), number_in(request.POST, "game")
    _game(series, number).check(request)
    record_game(contest, GameForm(series, number, request.POST).result(), number)
    messages.success(request, _("Game %d is saved.") % number)
    return redirect(address("games", contest))


def delete(request: HttpRequest, contest: Contest) -> None:
    series, number = _read(contest), number_in(request.POST, "game")
    _game(series, number).check(request)
    if game := series.games.get(number):
        game.match.delete()
        messages.success(request, _("Game %d is cleared.") % number)


def score(request: HttpRequest, contest: Contest) -> None:
    _read(contest)
    _scoring(contest).check(request)
    typed = request.POST.copy()
    typed["place_points"] = typed.get("preset") or typed.get("place_points", "")
    form = _scoring_form(contest, typed)
    contest.settings |= typed_settings(form.fields, cleaned(form))
    if faults := setting_faults(contest.settings):
        raise ValidationError([_(reason) for reason in faults.values()])
    contest.save()


view = organiser_view(show, {"save": save, "delete": delete, "score": score})
