from .backtests import Adoption, Backtest, HistoryVersion
from .flags import Flag, Scan
from .ledger import Checkpoint, Entry, Ledger, StaleMark
from .rules import CategoryRules

__all__ = [
    "Adoption",
    "Backtest",
    "CategoryRules",
    "Checkpoint",
    "Entry",
    "Flag",
    "HistoryVersion",
    "Ledger",
    "Scan",
    "StaleMark",
]
