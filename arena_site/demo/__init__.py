"""A generated league, the same every time apart from its dates, which end now."""

from random import Random

from django.utils import timezone

from arena_site.demo.games import GAMES
from arena_site.demo.history import create_history
from arena_site.demo.members import create_members
from contests.models import Site
from contests.transactions import writing
from ratings.ledger.catching_up import catch_up_fully

SEED = 2024


def create_demo() -> None:
    random = Random(SEED)
    now = timezone.now().replace(second=0, microsecond=0)
    with writing():
        Site.objects.update(name="Riverside Games Club")
        members = create_members(random)
        for game in GAMES:
            create_history(game, members, now, random)
    catch_up_fully()
