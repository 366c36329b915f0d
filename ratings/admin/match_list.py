"""The match list, which never counts or reads more of a long history than it shows."""

from datetime import date
from functools import cached_property
from typing import Any

from django import forms
from django.contrib.admin.views.main import ChangeList
from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from contests.entry.suggestions import players_containing
from contests.entry.summaries import summaries
from contests.models import Category, Match, Participant
from contests.names import MAX_NAME_LENGTH
from ratings.ledger.points import end_of, moment

# Counting stops this far past the page in view.
MOST_COUNTED = 10_000
# Up to this many players, their matches are looked up. More play so many that a scan is quicker.
FEW_PLAYERS = 500
MOST_NAMES = 4


class MatchFilters(forms.Form):
    category = forms.ModelChoiceField(
        Category.objects.all(), label=_("Category"), required=False, empty_label=_("All")
    )
    status = forms.ChoiceField(
        label=_("Status"), required=False, choices=[("", _("All")), *Match.Status.choices]
    )
    since = forms.DateField(
        label=_("From"), required=False, widget=forms.DateInput({"type": "date"})
    )
    until = forms.DateField(label=_("To"), required=False, widget=forms.DateInput({"type": "date"}))

    def narrow(self, matches: QuerySet[Match]) -> QuerySet[Match]:
        if not self.is_valid():
            return matches.none()
        data = self.cleaned_data
        matches = matches.filter(**{key: data[key] for key in ("category", "status") if data[key]})
        if data["status"] not in ("", Match.Status.PLAYED):
            # Said again in the words of the small index that holds these few.
            unplayed = Match.everything.exclude(status=Match.Status.PLAYED)
            matches = matches.filter(pk__in=unplayed.values("pk"))
        if data["since"]:
            matches = matches.filter(played_at__gte=moment(end_of(_day_before(data["since"])).at))
        if data["until"]:
            matches = matches.filter(played_at__lt=moment(end_of(data["until"]).at))
        return matches


def _day_before(day: date) -> date:
    return date.fromordinal(max(1, day.toordinal() - 1))


def search_matches(matches: QuerySet[Match], text: str) -> QuerySet[Match]:
    """By title, by number, or by players, whose names are separated by commas."""
    text = text.strip()[: MAX_NAME_LENGTH * MOST_NAMES]
    names = [name for name in text.split(",") if name.strip()][:MOST_NAMES]
    if not names:
        return matches
    titled = Match.everything.exclude(title="").filter(title__icontains=text)
    named = list(titled.values_list("pk", flat=True)[:MOST_COUNTED])
    number = text.removeprefix("#")
    if number.isdecimal() and len(number) < 19:
        named.append(int(number))
    return matches.filter(Q(*map(_played_by, names)) | Q(pk__in=named))


def _played_by(name: str) -> Q:
    players = players_containing(name).values_list("pk", flat=True)
    few = list(players[: FEW_PLAYERS + 1])
    if len(few) <= FEW_PLAYERS:
        return Q(pk__in=Participant.objects.filter(player__in=few).values("match"))
    taking_part = Participant.objects.filter(match=OuterRef("pk"))
    return Q(Exists(taking_part.filter(Exists(players.filter(pk=OuterRef("player"))))))


class CappedPaginator(Paginator[Match]):
    def __init__(self, matches: QuerySet[Match], per_page: int, page: str) -> None:
        super().__init__(matches, per_page)
        passed = int(page) - 1 if page.isdecimal() and len(page) < 10 else 0
        self.cap = max(0, passed) * per_page + MOST_COUNTED
        self._matches = matches

    @cached_property
    def count(self) -> int:
        return self._matches.order_by().values("pk")[: self.cap + 1].count()

    @property
    def is_capped(self) -> bool:
        return self.count > self.cap


class MatchList(ChangeList):
    def get_filters_params(self, params: Any = None) -> Any:
        lookups = super().get_filters_params(params)
        return {key: value for key, value in lookups.items() if key not in MatchFilters.base_fields}

    def get_queryset(self, request: HttpRequest, *args: Any, **kwargs: Any) -> QuerySet[Match]:
        self.filters = MatchFilters(request.GET, label_suffix="")
        return self.filters.narrow(super().get_queryset(request, *args, **kwargs))

    def get_results(self, request: HttpRequest) -> None:
        super().get_results(request)
        self.result_list = list(self.result_list.prefetch_related("category"))
        lines = summaries(self.result_list)
        for match in self.result_list:
            match.summary = lines[match.pk]

    def nearby_pages(self) -> list[int | str]:
        """Without the last few, since counting has not reached them."""
        pages: list[Any] = list(self.paginator.get_elided_page_range(self.page_num, on_ends=1))
        return pages[:-1]
