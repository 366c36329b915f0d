from pathlib import Path

from contests.models import Category
from tests import league

INPUTS = Path(__file__).parent / "inputs"
CLEAN = (INPUTS / "clean.csv").read_text(encoding="utf-8")


def log(header, *rows):
    """A file whose rows all have one date."""
    return f"date,{header}\n" + "".join(f"2025-03-01,{row}\n" for row in rows)


def ratings(slug="club"):
    return league.ratings(Category.objects.get(slug=slug))
