"""Stores what a valid form says, new players and all, or nothing."""

import hashlib
from dataclasses import replace

from django.http import QueryDict

from contests.models import Player
from contests.names import name_key
from contests.results import Result


def submission_of(posted: QueryDict) -> str | None:
    """The same for a form sent twice, but not for one that is gone back to and changed."""
    if not posted.get("submission"):
        return None
    fields = sorted(item for item in posted.lists() if item[0] != "csrfmiddlewaretoken")
    return hashlib.sha256(repr(fields).encode()).hexdigest()


def version_of(result: Result) -> str:
    """Changes with the match, so that one correction cannot silently undo another."""
    sides = [([player.pk for player in s.players], s.place, s.score) for s in result.sides]
    details = replace(result, sides=[]), result.category.pk
    return hashlib.sha256(repr((sides, details)).encode()).hexdigest()


def with_players_saved(result: Result) -> Result:
    """Call it inside the write that stores the result."""
    sides = [replace(side, players=list(map(_saved, side.players))) for side in result.sides]
    return replace(result, sides=sides)


def _saved(player: Player) -> Player:
    if player.pk:
        return player
    # Another box, or another scorekeeper, may have added them since the form was checked.
    added = Player.objects.filter(name_key=name_key(player.name)).first()
    return added or Player.objects.create(name=player.name)
