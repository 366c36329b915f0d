"""Admin pages that need no ratings. Importing a module registers its pages."""

from . import jobs, players, site_settings, tokens, users  # noqa: F401
