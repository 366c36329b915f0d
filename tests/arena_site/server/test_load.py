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

pytestmark = pytest.mark.stress


def test_eight_clients_post_and_correct_while_others_read(site):
    token = prepare(site)
    site.env["ARENA_WEB_PROCESSES"] = "2"
    site.serve()
    bots = [Bot(site, token, number) for number in range(8)]

    def write(bot):
        while len(bot.acknowledged) < (250 if FULL_SIZE else 20):
            assert bot.act()

    def read():
        pages = itertools.takewhile(
            lambda _: not all(w.done() for w in writers), itertools.cycle(PAGES)
        )
        return Counter(site.request(page)[0] for page in pages)

    with ThreadPoolExecutor(10) as pool:
        writers = [pool.submit(write, bot) for bot in bots]
        readers = [pool.submit(read) for _ in range(2)]
    assert [writer.result() for writer in writers] == [None] * 8
    assert [set(reader.result()) for reader in readers] == [{200}, {200}]
    assert_stored_once_and_rated(site, bots)
    assert "ERROR" not in site.log.read_text()
    assert "locked" not in site.log.read_text()
