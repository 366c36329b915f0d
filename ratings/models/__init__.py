from .backtests import Adoption, Backtest, HistoryVersion
from .flags import Flag, Scan
from .ledger import Checkpoint, Entry, Ledger, StaleMark
from .rules import CategoryRules
from .seasons import ContestTrophy, Season, SeasonTrophy

__all__ = [
    "Adoption",
    "Backtest",
    "CategoryRules",
    "Checkpoint",
    "ContestTrophy",
    "Entry",
    "Flag",
    "HistoryVersion",
    "Ledger",
    "Scan",
    "Season",
    "SeasonTrophy",
    "StaleMark",
]
