from importlib import import_module
from pkgutil import iter_modules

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

for module in iter_modules(__path__):
    import_module(f"{__name__}.{module.name}")
