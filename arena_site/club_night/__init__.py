"""Club night: pairs or teams round by round, and a tap for each result.

| `sheets.py` | an evening's rounds, which are kept in the page's address |
| `results.py` | which stored result is which game's, and what a tap stores |
| `views.py` | the page, for visitors, for those who enter results, and for staff |
"""
