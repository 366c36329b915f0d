"""Signal handlers. Importing a module connects them."""

from . import aliases, audit, events, imports, scorekeepers, site  # noqa: F401
