import itertools
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.arena_site.server.bots import (
    FULL_SIZE,
    PAGES,
    Bot,
    assert_stored_once_and_rated,
    prepare,
)
from tests.arena_site.server.club import busy_club

pytestmark = pytest.mark.stress


def test_bots_players_and_a_contest_write_while_others_read_and_listen(site):
    token = prepare(site)
    site.env["ARENA_WEB_PROCESSES"] = "2"
    bots = [Bot(site, token, number) for number in range(8)]

    def write(bot, games):
        while len(bot.acknowledged) < games:
            assert bot.act()

    def read():
        pages = itertools.takewhile(
            lambda _: not all(w.done() for w in writers), itertools.cycle(PAGES)
        )
        return Counter(site.request(page)[0] for page in pages)

    with busy_club(site, token) as club, ThreadPoolExecutor(12) as pool:
        site.serve()
        writers = [pool.submit(write, bot, 250 if FULL_SIZE else 20) for bot in bots]
        writers += [pool.submit(write, client, 60 if FULL_SIZE else 6) for client in club]
        readers = [pool.submit(read) for _ in range(2)]
        assert [writer.result() for writer in writers] == [None] * 10
    assert [set(reader.result()) for reader in readers] == [{200}, {200}]
    assert_stored_once_and_rated(site, bots)
    assert "ERROR" not in site.log.read_text()
    assert "locked" not in site.log.read_text()
