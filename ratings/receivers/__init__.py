"""Signal handlers. Importing a module connects them."""

from . import replay  # noqa: F401
