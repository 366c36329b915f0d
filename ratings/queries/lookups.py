"""Finds ledgers, what an address names, and the players that a search means."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import Http404
from django.utils.translation import gettext as _

from contests.models import Match, Player
from contests.names import MAX_NAME_LENGTH
from contests.players.search import name_holds
from ratings.ledger.points import micros
from ratings.models import Ledger as Ledger  # pages name it only as a type
from ratings.models import StaleMark

LONGEST_SEARCH = MAX_NAME_LENGTH


class Named(NamedTuple):
    name: str
    slug: str


def names_of(player_ids: Iterable[int]) -> dict[int, Named]:
    """A ledger that is being updated may still have a player who has been deleted."""
    ids = set(player_ids)
    found = Player.everything.filter(pk__in=ids).values_list("pk", "name", "slug")
    return dict.fromkeys(ids, Named(_("Deleted player"), "-")) | {
        pk: Named(name, slug) for pk, name, slug in found
    }


def read_ledgers(**filters: Any) -> list[Ledger]:
    """Ledgers by category name, each with its category, its rules and whether it is `updating`."""
    stale = Exists(StaleMark.objects.filter(ledger=OuterRef("pk")))
    ledgers = Ledger.objects.filter(**filters).select_related("category__rules")
    return list(ledgers.annotate(updating=stale).order_by("category__name", "pk"))


def is_updating(ledgers: Iterable[Ledger]) -> bool:
    return any(vars(ledger)["updating"] for ledger in ledgers)


def awaits_replay(match: Match) -> bool:
    """Whether its ratings may be out of date. A change to a later match leaves them exact."""
    marks = StaleMark.objects.filter(ledger_id=match.category_id)
    # One that is no longer rated has its mark where it used to stand.
    if match.status == Match.Status.PLAYED:
        at = micros(match.played_at)
        marks = marks.filter(Q(at__lt=at) | Q(at=at, match_id__lte=match.pk))
    return marks.exists()


def ledger_at(slug: str, ledgers: Iterable[Ledger]) -> Ledger:
    for ledger in ledgers:
        if ledger.category.slug == slug:
            return ledger
    raise Http404(_("There is no category “%(slug)s”.") % {"slug": slug})


def find_player(slug: str) -> Player | None:
    """The address of a merged player leads to the one they became."""
    players = Player.objects.all()
    return players.filter(slug=slug).first() or players.filter(merged_players__slug=slug).first()


def player_at(slug: str) -> Player:
    player = find_player(slug)
    if player is None:
        raise Http404(_("There is no player at “%(slug)s”.") % {"slug": slug})
    return player


def match_at(match_id: int) -> Match:
    match = Match.objects.filter(pk=match_id).select_related("category").first()
    if match is None:
        raise Http404(_("There is no match %(id)d. It may have been deleted.") % {"id": match_id})
    return match


def players_matching(search: str) -> QuerySet[Player]:
    """In order of name."""
    return Player.objects.filter(name_holds(search)).order_by("search_key", "pk")
