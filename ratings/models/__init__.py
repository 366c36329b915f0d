from . import backtests, flags  # noqa: F401  (Django must load every model)
from .ledger import Checkpoint, Entry, Ledger, StaleMark
from .rules import CategoryRules

__all__ = ["CategoryRules", "Checkpoint", "Entry", "Ledger", "StaleMark"]
