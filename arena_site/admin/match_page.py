"""The page on which a result is entered, corrected or looked at."""

from dataclasses import replace
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from arena_site.admin.fields import PlayerBox
from arena_site.admin.links import match_links
from arena_site.admin.match_actions import checking_later_results
from arena_site.admin.match_form import (
    DUEL,
    DUEL_PLACES,
    MOST_BOXES,
    SIDES_PER_PAGE,
    DetailsForm,
    ResultForm,
    as_text,
    extensions,
    fits,
    holding_entries,
    read_layout,
    shapes,
)
from arena_site.admin.match_summaries import one_line_summaries
from arena_site.admin.replay_reports import note_edited, rating_changes, reporting_replays
from arena_site.posts.versions import Shown, check_seen, shown_in
from contests.models import Category, Match, Pairing, Player
from contests.names import name_key, search_key
from contests.results import Result, correct_match, record_match, result_of
from contests.running.recording import seated_match
from contests.transactions import reading, writing
from ratings.ledger.catching_up import is_stale

REMEMBERED = "arena.last_entry"


class MatchPage:
    def __init__(
        self, model_admin: admin.ModelAdmin[Match], request: HttpRequest, match: Match | None
    ) -> None:
        self.admin, self.request, self.match = model_admin, request, match
        self.stored = result_of(match) if match else None
        self.is_series_game = bool(match and Pairing.objects.filter(match=match, first=None))
        self.seated: Match | None = None  # a contest's match that the new result may repeat
        sides = self.stored.sides if self.stored else []
        number = self._page_with(request.GET.get("find", "")) or request.GET.get("page")
        self.page = Paginator(sides, SIDES_PER_PAGE).get_page(number)

    def _page_with(self, name: str) -> int | None:
        if not (self.stored and (key := search_key(name))):
            return None
        for index, side in enumerate(self.stored.sides):
            if any(key in player.search_key for player in side.players):
                return index // SIDES_PER_PAGE + 1
        messages.warning(self.request, _("Nobody in this match is called “%s”.") % name[:200])
        return None

    def shown(self) -> dict[str, Shown]:
        assert self.match
        assert self.stored
        form = self._form(None, None)
        sides = [(side.member_ids, side.place, side.score) for side in self.stored.sides]
        summary = one_line_summaries([self.match])[self.match.pk]
        return {
            "sides": Shown(_("The result"), summary, state=(sides, self.stored.sets)),
            "layout": Shown("", "", inputs={"layout": [as_text(form.layout)]}),
            # The summary speaks for the sides' boxes.
            **{name: shown._replace(label="") for name, shown in shown_in(form).items()},
            **shown_in(DetailsForm(None, self.stored)),
        }

    def respond(self) -> HttpResponse:
        stale = check_seen(self.request, self.shown()) if self.match else None
        posted = self.request.POST
        if self.request.method != "POST":
            remembered = {} if self.match else self._remembered()
            layout = read_layout(remembered.pop("layout", ""))
            return self._show(self._form(None, layout, remembered))
        form = self._form(posted, read_layout(posted.get("layout", "")))
        if stale and not (form.is_valid() and form.result == self.stored):
            form.add_error(None, stale)
            return self._show(form)
        if wanted := read_layout(posted.get("reshape", "")):
            return self._show(self._reshaped(form, wanted))
        if form.is_valid():
            try:
                return self._correct(self.match, form) if self.match else self._record(form)
            except ValidationError as refusal:
                form.add_error(None, refusal.messages)
        return self._show(form)

    def _remembered(self) -> dict[str, Any]:
        latest = Match.objects.order_by("-pk").values_list("category_id", flat=True).first()
        remembered = {"category": latest, **self.request.session.get(REMEMBERED, {})}
        if asked := self.request.GET.get("category"):
            return remembered if asked == str(remembered["category"]) else {"category": asked}
        return remembered

    def _form(self, data: Any, layout: list[int] | None, initial: Any = None) -> ResultForm:
        stored = [side.size for side in self.page]
        return ResultForm(
            data,
            layout=(layout or stored or DUEL) if fits(stored) else [],
            may_add_players=self.request.user.has_perm("contests.add_player"),
            stored=self.stored,
            offset=(self.page.number - 1) * SIDES_PER_PAGE,
            initial=initial,
            scores_are_kills=self.is_series_game,
        )

    def _reshaped(self, form: ResultForm, wanted: list[int]) -> ResultForm:
        """The same entries in another layout. Nothing is checked or stored."""
        entered = {field.name: field.data for field in form}
        if places := DUEL_PLACES.get(entered.get("outcome") or ""):
            entered["side1_place"], entered["side2_place"] = places
        layout = holding_entries(wanted, form.layout, self.request.POST)
        reshaped = self._form(None, layout, entered)
        reshaped.shows_details = form.shows_details
        return reshaped

    def _ask_if_seated(self, result: Result) -> None:
        seated = seated_match(result)
        if seated and self.request.POST.get("besides") != str(seated.pk):
            self.seated = seated
            message = _("A contest already has a match between them: %(result)s (%(contest)s).")
            summary = one_line_summaries([seated])[seated.pk]
            raise ValidationError(message % {"result": summary, "contest": seated.pairing.contest})

    def _record(self, form: ResultForm) -> HttpResponse:
        self._ask_if_seated(form.result)
        with reporting_replays(self.request, if_later_moved=True), writing():
            match = record_match(with_players_saved(form.result))
            note_edited(self.request, [match.pk])
        used = [side.size for side in form.result.sides]
        layout = as_text([max(used)] * len(used))
        remembered = {"category": match.category_id, "layout": layout}
        if self.request.session.get(REMEMBERED) != remembered:
            self.request.session[REMEMBERED] = remembered
        return redirect(f"{reverse('admin:contests_match_add')}?saved={match.pk}")

    def _correct(self, match: Match, form: ResultForm) -> HttpResponse:
        note_edited(self.request, [match.pk])
        with (
            reporting_replays(self.request),
            checking_later_results(self.request, [match.pk]),
        ):
            changed = form.result != self.stored
            if changed:
                correct_match(match, with_players_saved(form.result))
        done = _("The correction is saved.") if changed else _("The match already says this.")
        messages.success(self.request, done)
        page = f"?page={self.page.number}" if self.page.has_other_pages() else ""
        return redirect(self.request.path + page)

    def _show(self, form: ResultForm) -> HttpResponse:
        request, match = self.request, self.match
        with reading():
            context = {
                **self.admin.admin_site.each_context(request),
                "title": str(match) if match else _("Enter a result"),
                "opts": self.admin.opts,
                "match": match,
                "form": form,
                "seated": self.seated,
                "media": PlayerBox().media,
                "layout": as_text(form.layout),
                "shapes": shapes(form.layout) if form.layout else [],
                "extensions": extensions(form.layout) if form.layout else [],
                "page": self.page,
                "has_categories": Category.objects.exists(),
                "may_edit": not match or self.admin.has_change_permission(request, match),
                "links": list(match_links(request, match)) if match else [],
                "report": self._report(),
            }
            return render(request, "admin/contests/match/entry.html", context)

    def _report(self) -> dict[str, Any] | None:
        """The ratings of this match, or of the one that has just been entered."""
        match, sides = self.match, self.page.object_list
        if match is None:
            saved = self.request.GET.get("saved", "")
            match = self.admin.get_object(self.request, saved) if saved else None
            if match is None:
                return None
            sides = result_of(match).sides[:SIDES_PER_PAGE]
        players = [p for side in sorted(sides, key=lambda side: side.place) for p in side.players]
        return {
            "match": match,
            "summary": one_line_summaries([match])[match.pk],
            "changes": rating_changes(match, players[:MOST_BOXES]),
            "updating": is_stale(match.category_id),
        }


def with_players_saved(result: Result) -> Result:
    """Call it inside the write that stores the result."""
    sides = [replace(side, players=list(map(_saved, side.players))) for side in result.sides]
    return replace(result, sides=sides)


def _saved(player: Player) -> Player:
    if player.pk:
        return player
    # Another box may have added them since the form was checked.
    added = Player.objects.filter(name_key=name_key(player.name)).first()
    return added or Player.objects.create(name=player.name)
