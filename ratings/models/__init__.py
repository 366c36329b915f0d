from importlib import import_module
from pkgutil import iter_modules

from .ledger import Checkpoint, Entry, Ledger, StaleMark
from .rules import CategoryRules

__all__ = ["CategoryRules", "Checkpoint", "Entry", "Ledger", "StaleMark"]

for module in iter_modules(__path__):
    import_module(f"{__name__}.{module.name}")
