from . import aliases, entrants, events, merges, revisions, tokens, uploads  # noqa: F401  (Django must load every model)
from .categories import Category, StartingRating
from .imports import Import
from .jobs import Job
from .matches import Match, Participant
from .players import Player
from .site import Site
from .users import User

__all__ = [
    "Category",
    "Import",
    "Job",
    "Match",
    "Participant",
    "Player",
    "Site",
    "StartingRating",
    "User",
]
