"""A generated league, the same every time apart from its dates, which end now."""

from random import Random

from django.utils import timezone

from arena_site.demo.contests import create_events
from arena_site.demo.history import GAMES, GameHistory, create_members, store
from arena_site.demo.logins import create_logins
from arena_site.demo.reports import create_reports
from contests.models import Site
from contests.transactions import writing
from ratings.fair_play import scan
from ratings.ledger.catching_up import catch_up_fully, mark_stale

SEED = 2024


def create_demo() -> None:
    random = Random(SEED)
    now = timezone.now().replace(second=0, microsecond=0)
    with writing() as write:
        write.audited = False
        Site.objects.update(name="Riverside Club", is_set_up=True)
        members = create_members(random)
        create_logins()
        histories = [GameHistory(game, members, now, random) for game in GAMES]
        store([played for history in histories for played in history])
        # Contests are seeded by rating, so the history is rated before it is committed.
        for history in histories:
            mark_stale(history.category.pk)
        catch_up_fully()
        create_events(now, random)
        create_reports(*(member.player for member in members[:3]), now=now)
        for history in histories:
            scan(history.category)
    catch_up_fully()
