"""Stores what a valid form says, new players and all, or nothing."""

import hashlib
from dataclasses import replace

from django.http import QueryDict

from contests.models import Player
from contests.players.roll import find_or_create_players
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
    names = [player.name for side in result.sides for player in side.players if not player.pk]
    if not names:
        return result
    saved: dict[str, Player] = dict(
        zip(names, find_or_create_players([(name, "") for name in names]), strict=True)
    )
    sides = [
        replace(
            side, players=[player if player.pk else saved[player.name] for player in side.players]
        )
        for side in result.sides
    ]
    return replace(result, sides=sides)
