"""Results that players report. A report waits in a table of its own until it is accepted.

Any screen files one with `filing.file_report`, which applies the category's policy:

    filed = file_report(player, Result(category=category, sides=sides))
    filed.outcome  # RATED, PENDING, SAME_GAME or DISPUTED

A refusal is a ValidationError; a player who has no say in the matter gets PermissionDenied.

| `accounts.py` | a report as a `Result`, and whether two results tell of one game |
| `filing.py` | reporting, disputing, and asking for a correction |
| `settling.py` | confirming, withdrawing, time-outs and an admin's decisions |
| `recent.py` | a player's last game and recent opponents |
| `tables.py` | a player's tables in contests |
"""
