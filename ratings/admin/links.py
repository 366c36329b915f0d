"""Where the admin's main pages lead. Each link is shown only to those who may follow it."""

from typing import Any, NamedTuple

from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _

from contests.models import Category, Match
from ratings.models.flags import Flag


class Link(NamedTuple):
    label: str
    url: str
    # Any one of them will do. None is needed if there are none.
    permissions: tuple[str, ...]


def _link(label: str, name: str, *args: Any, needs: str = "", query: Any = None) -> Link:
    return Link(label, reverse(name, args=args, query=query), tuple(needs.split()))


def _allowed(request: HttpRequest, *links: Link) -> list[Link]:
    return [
        link
        for link in links
        if not link.permissions or any(map(request.user.has_perm, link.permissions))
    ]


SEES_MATCHES = "contests.view_match contests.change_match"
SEES_CATEGORIES = "contests.view_category contests.change_category"
SEES_STARTING_RATINGS = "contests.view_startingrating contests.change_startingrating"


def home_links(request: HttpRequest) -> list[Link]:
    waiting = Flag.objects.waiting().count()
    review = _("Fair play: %d to review") % waiting
    return _allowed(
        request,
        _link(_("Correct a result"), "admin:contests_match_changelist", needs=SEES_MATCHES),
        _link(_("All ratings"), "admin:contests_category_overall", needs=SEES_CATEGORIES),
        *(
            [_link(review, "admin:ratings_flag_changelist", needs="ratings.view_flag")]
            if waiting
            else []
        ),
    )


def first_steps(request: HttpRequest) -> list[Link]:
    return _allowed(
        request,
        _link(_("Create a category"), "admin:contests_category_add", needs="contests.add_category"),
    )


def match_list_links(request: HttpRequest) -> list[Link]:
    return _allowed(
        request,
        _link(_("Enter a result"), "admin:contests_match_add", needs="contests.add_match"),
    )


def match_links(request: HttpRequest, match: Match) -> list[Link]:
    return _allowed(
        request,
        _link(_("Public page"), "match", match.pk),
    )


def category_links(request: HttpRequest, category: Category) -> list[Link]:
    pk = category.pk
    within = {"category": pk}
    return _allowed(
        request,
        _link(
            _("Enter a result"),
            "admin:contests_match_add",
            needs="contests.add_match",
            query=within,
        ),
        _link(_("Matches"), "admin:contests_match_changelist", needs=SEES_MATCHES, query=within),
        _link(_("All ratings"), "admin:contests_category_ratings", pk),
        _link(
            _("Starting ratings"),
            "admin:contests_startingrating_changelist",
            needs=SEES_STARTING_RATINGS,
            query={"category__id__exact": pk},
        ),
        _link(
            _("Backtest and tune"),
            "admin:ratings_backtest_change",
            pk,
            needs="ratings.view_backtest",
        ),
        _link(_("Club night"), "staff-club-night", category.slug),
        _link(_("Public board"), "category", category.slug),
    )
