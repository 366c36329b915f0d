"""The players whom a half-typed or mistyped name may mean."""

from collections import Counter
from collections.abc import Sequence

from django.db.models import Q, QuerySet
from rapidfuzz import fuzz, process

from contests.models import Alias, Player
from contests.names import clean_name, name_key, search_key

MOST_SUGGESTED = 6
LEAST_LIKENESS = 72


def name_holds(text: str) -> Q:
    """Players whose name holds every word, whatever its case and accents."""
    return Q(*(Q(search_key__contains=word) for word in search_key(text).split()))


def players_containing(text: str) -> QuerySet[Player]:
    """For staff, who may also give an external id."""
    return Player.objects.filter(name_holds(text) | Q(external_id=clean_name(text)))


def suggest_players(text: str) -> list[Player]:
    """Best first: names that begin so, those with a word that does, the rest, or near misses."""
    key = search_key(text)
    if not key:
        return []
    found: list[Player] = []
    for players in (
        Player.objects.filter(search_key__startswith=key).order_by("search_key", "pk"),
        Player.objects.filter(search_key__contains=f" {key}"),
        players_containing(text),
        Player.objects.filter(pk__in=Alias.objects.filter(key=name_key(text)).values("player")),
    ):
        found += players.exclude(pk__in=[p.pk for p in found])[: MOST_SUGGESTED - len(found)]
    return found or _near_misses(key)


def is_taken(text: str) -> bool:
    """Whether it is, or was, a player's name."""
    key = name_key(text)
    return Player.objects.filter(name_key=key).exists() or Alias.objects.filter(key=key).exists()


def completes(text: str, player: Player) -> bool:
    """Whether the name only adds to the words typed, so that it corrects none of them."""
    return all(f" {word}" in f" {player.search_key}" for word in search_key(text).split())


def _near_misses(key: str) -> list[Player]:
    # One slip leaves the start or the end intact, which spares reading every name.
    intact = Q(search_key__contains=key[:2]) | Q(search_key__contains=key[-2:])
    keys = dict(Player.objects.filter(intact).values_list("pk", "search_key"))
    close = process.extract(
        key, keys, scorer=fuzz.WRatio, limit=MOST_SUGGESTED, score_cutoff=LEAST_LIKENESS
    )
    players = Player.objects.in_bulk([pk for _, _, pk in close])
    return [players[pk] for _, _, pk in close if pk in players]


def labels(players: Sequence[Player]) -> list[str]:
    """Namesakes with no external id are told apart by their profile's address."""
    uses = Counter(str(player).casefold() for player in players)
    return [f"{p} ({p.slug})" if uses[str(p).casefold()] > 1 else str(p) for p in players]
