"""Admin pages that show ratings. Importing a module registers its pages."""

from . import (  # noqa: F401
    backtests,
    categories,
    contests,
    flags,
    imports,
    matches,
    merges,
    revisions,
    site,
    starting_ratings,
)
