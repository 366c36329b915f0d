"""Shorthand for rating one match."""

from dataclasses import replace

from ratings.engine.rater import Rater
from ratings.engine.rules import PRESETS
from ratings.engine.state import Side

UNLIMITED = {"minimum": -1e9, "maximum": None, "floors": False}


def rater(preset, **changed):
    return Rater(replace(PRESETS[preset], **changed))


def player(rater, rating, deviation=None, matches=0):
    return rater.opening(rating, deviation, matches)


def rate(rater, teams, places=None, at=0):
    """Teams are lists of players; a player is a rating or (rating, deviation, matches)."""
    sides = [
        Side([player(rater, *(p if isinstance(p, tuple) else (p,))) for p in team], place)
        for team, place in zip(teams, places or range(1, len(teams) + 1), strict=True)
    ]
    return rater.rate(sides, at)


def solo(ratings):
    return [[rating] for rating in ratings]


def moves(changes):
    return [change.rating - change.rating_before for change in changes]
