"""SIGKILL at random moments. The seeds fix the delays; the machine decides what they interrupt."""

import json
import os
import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.arena_site.server.bots import (
    FULL_SIZE,
    NAMES,
    Bot,
    assert_stored_once_and_rated,
    prepare,
)
from tests.arena_site.server.club import busy_club
from tests.arena_site.server.site import eventually

pytestmark = pytest.mark.stress
KILLS = 20 if FULL_SIZE else 2
# Even the smaller file is too long for a short replay, and is saved in more than one batch.
ROWS = 30_000 if FULL_SIZE else 16_000


def kill(process):
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def write_history(file, year):
    draw = random.Random(year)
    rows = (
        ",".join([f"{year}-{draw.randint(1, 12):02}-15", *draw.sample(NAMES, 2)])
        for _ in range(ROWS - 1)
    )
    file.write_text("\n".join(["date,winner,loser", f"{year}-01-01,New {year},{NAMES[0]}", *rows]))
    return file


def skip_the_silence(site):
    """Spares the test the 15 seconds after which killed work is taken for dead, and the minute's
    rest of a job that has been killed five times."""
    site.sql(
        "UPDATE contests_job SET seen_at = '2000-01-01 00:00:00', attempts = 1"
        " WHERE state = 'running'"
    )
    for table in ("ratings_ledger", "contests_import", "announcements_receiver"):
        site.sql(f"UPDATE {table} SET seen_at = '2000-01-01 00:00:00' WHERE seen_at IS NOT NULL")


def test_killing_the_server_loses_nothing_acknowledged(site):
    token, draw = prepare(site), random.Random(1)
    bots = [Bot(site, token, number) for number in range(4)]

    def until_unanswered(bot):
        for _ in range(2000):
            if not bot.act():
                return

    with busy_club(site, token) as club:
        clients = bots + club
        for _ in range(KILLS):
            server = site.serve()
            before = [len(client.acknowledged) for client in club]
            with ThreadPoolExecutor(len(clients)) as pool:
                writers = [pool.submit(until_unanswered, client) for client in clients]
                try:
                    for client, games in zip(club, before, strict=True):
                        eventually(lambda c=client, games=games: len(c.acknowledged) > games)
                    time.sleep(draw.uniform(0.3, 1.5))
                finally:
                    kill(server)
            assert [writer.result() for writer in writers] == [None] * len(clients)
            skip_the_silence(site)
        site.serve()
        assert all(bot.act() for bot in bots)
    assert_stored_once_and_rated(site, bots)


def test_killing_the_worker_never_shows_a_half_replayed_board(site):
    token, draw = prepare(site), random.Random(2)
    site.run("import_results", write_history(site.folder / "a.csv", 2020), "--category", "chess")
    site.serve("--no-worker")
    bot = Bot(site, token, 0)
    building = "SELECT 1 FROM ratings_ledger WHERE seen_at > '2001-01-01 00:00:00'"
    replayed = "SELECT count(*) FROM contests_job WHERE queue = 'replay' AND state = 'done'"
    for number in range(KILLS):
        skip_the_silence(site)
        # Rules that change no rating, so that every whole replay gives the same board.
        site.python(
            f"CategoryRules.objects.filter(category__slug='chess')"
            f".update(usual_margin={number + 2})"
        )
        before = site.request("/api/v1/categories/chess/board?date=2021-01-01")
        earlier, worker = site.sql(replayed), site.start("worker")
        # A whole replay may pass between two looks.
        eventually(lambda earlier=earlier: site.sql(building) or site.sql(replayed) != earlier)
        assert bot.act()
        time.sleep(draw.uniform(0, ROWS / 20_000))
        kill(worker)
        after = site.request("/api/v1/categories/chess/board?date=2021-01-01")
        assert (before[0], after[0]) == (200, 200)
        assert json.loads(after[1])["items"] == json.loads(before[1])["items"] != []
    site.start("worker")
    assert_stored_once_and_rated(site, [bot])


def test_killing_an_import_leaves_all_of_it_or_none(site):
    prepare(site)
    draw = random.Random(3)
    began = time.monotonic()
    site.run("import_results", write_history(site.folder / "a.csv", 1999), "--category", "go")
    whole_run = time.monotonic() - began
    for year in range(2000, 2000 + KILLS):
        file = write_history(site.folder / "a.csv", year)
        importing = site.start("import_results", file, "--category", f"c{year}")
        time.sleep(draw.uniform(0.15, 1) * whole_run)
        if importing.poll() is None:
            kill(importing)
        seen = site.python(
            f"print([Match.objects.filter(played_at__year={year}).count(),"
            f" Player.objects.filter(name='New {year}').count()])"
        )
        assert seen in ([0, 0], [ROWS, 1])
        if not FULL_SIZE:
            skip_the_silence(site)
    site.serve()
    site.run("import_results", file, "--category", f"c{year}")
    assert site.python(f"print(Match.objects.filter(played_at__year={year}).count())") == ROWS
    site.wait_until_rated()
    site.run("rebuild_ratings", "--check")
    shown = site.python("print(Match.objects.count())")
    eventually(lambda: site.sql("SELECT count(*) FROM contests_match") == [(shown,)], seconds=600)
