"""Measures a site of a million matches against one of a tenth that size, and prints the ratios."""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager

from benchmarks import during_rebuild, late_results
from tests import postgres
from tests.arena_site.server.site import Site

# The small site has a tenth of them, and one is corrected 1,000 back.
FEWEST_MATCHES = 15_000


@contextmanager
def empty_site(use_postgres):
    with ExitStack() as stack:
        database_url = ""
        if use_postgres:
            cluster = stack.enter_context(postgres.cluster(settings=""))
            database_url = stack.enter_context(postgres.new_database(cluster.url))
        site = Site(stack.enter_context(tempfile.TemporaryDirectory()), database_url)
        stack.callback(site.close)
        yield site


def step(site, module, *arguments, given=None):
    """Each in a process of its own, so that its peak memory is its own."""
    command = [sys.executable, "-m", f"benchmarks.{module}", *arguments]
    done = subprocess.run(
        command, input=json.dumps(given).encode(), env=site.env, check=True, stdout=subprocess.PIPE
    )
    return json.loads(done.stdout or "{}")


def settle(site):
    """Do now what PostgreSQL would do by itself within minutes, in the middle of a measurement."""
    if site.env["DATABASE_URL"]:
        site.sql("VACUUM ANALYZE")
        site.sql("CHECKPOINT")


def requests_per_second(site, settings, path):
    usual, site.env = site.env, site.env | {"DJANGO_SETTINGS_MODULE": settings}
    server, site.env = site.serve("--no-worker"), usual
    for seconds in (2, 8):  # the first warms every process
        command = ["wrk", "-t1", "-c16", f"-d{seconds}s", site.url + path]
        report = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    server.terminate()
    server.wait()
    assert "Non-2xx" not in report, report
    return float(re.search(r"Requests/sec:\s+(\S+)", report)[1])


def cached_board(site):
    if not shutil.which("wrk"):
        print("wrk is not installed, so the cached board is not measured.", file=sys.stderr)
        return {}
    return {
        "cached": requests_per_second(site, "arena_site.settings", "/categories/main/"),
        "empty": requests_per_second(site, "benchmarks.empty_site", "/healthz"),
    }


def with_late_results(site, matches_late):
    figures = step(site, "late_results", given=late_results.send(site, matches_late))
    site.run("rebuild_ratings", "--check")
    return figures


def late_results_alone(matches, matches_late, use_postgres):
    with empty_site(use_postgres) as site:
        step(site, "large_site", "--matches", str(matches))
        settle(site)
        return with_late_results(site, matches_late)


def measure(matches, use_postgres, *, large):
    """Only what a row compares is measured at both sizes."""
    with empty_site(use_postgres) as site:
        print(f"Generating {matches:,} matches…", file=sys.stderr)
        step(site, "large_site", "--matches", str(matches))
        settle(site)
        figures = step(site, "replay", *["--orm-loop"] * large)
        settle(site)
        figures |= step(site, "pages")
        if large:
            figures |= during_rebuild.measure(site)
            settle(site)
            figures |= cached_board(site)
        else:
            figures |= with_late_results(site, matches // 10)
    # A later step may fail, minutes from now.
    print(json.dumps(figures), file=sys.stderr)
    return figures


def home_page(categories, use_postgres):
    with empty_site(use_postgres) as site:
        return step(site, "categories", str(categories))


def comparisons(small, large, use_postgres):
    """Each is a name, a figure, its yardstick, their unit, and the target for their ratio."""
    rate = 1000 * large["matches"] / large["full replay"]
    goal = "≥ 25" if use_postgres else "≥ 30"
    yield "full replay / ORM loop", rate, large["ORM loop"], "matches/s", goal
    yield (
        "the same, the loop saving no standings",
        rate,
        large["ORM loop, ledger only"],
        "matches/s",
        "",
    )
    yield "full replay, peak memory / 1 GB", large["peak MB"], 1000, "MB", "< 1"
    for name, limit in [("full replay", 12), ("record", 2), ("correct", 2), ("first page", 2)]:
        yield f"{name}, large / small", large[name], small[name], "ms", f"≤ {limit}"
    pages = dict.fromkeys(["middle page", "overall board", "search", "one-letter search"], "≤ 5")
    pages |= {"busiest profile": "≤ 3", "busiest profile, first view": "", "past date": "≤ 25"}
    for name, goal in pages.items():
        yield f"{name} / first page", large[name], large["first page"], "ms", goal
    for step_name in ("login", "entry"):
        slowest, usual = large[f"{step_name}, rebuilding"], large[f"{step_name}, quiet"]
        yield f"slowest admin {step_name} during a rebuild / without", slowest, usual, "ms", ""
    if "cached" in large:
        goal = "≥ 0.33" if use_postgres else "≥ 0.45"
        yield "cached board / empty view", large["cached"], large["empty"], "requests/s", goal
    exact, replies = small["exact replies"], small["replies"]
    yield "API writes with late results, exact rating / all", exact, replies, "replies", "≥ 0.9"
    yield (
        "the same, slowest reply / median",
        small["slowest reply"],
        small["median reply"],
        "ms",
        "",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=1_000_000)
    parser.add_argument("--postgres", action="store_true", help="on a throwaway cluster")
    parser.add_argument(
        "--late", type=int, metavar="N", help="only the small site's late results, N matches back"
    )
    options = parser.parse_args()
    if options.matches < FEWEST_MATCHES:
        parser.error(f"--matches must be at least {FEWEST_MATCHES}")
    if options.late is not None:
        if not 0 <= options.late <= options.matches // 20:
            parser.error(f"--late must be from 0 to {options.matches // 20}, half the small site")
        print(json.dumps(late_results_alone(options.matches // 10, options.late, options.postgres)))
        return
    small = measure(options.matches // 10, options.postgres, large=False)
    large = measure(options.matches, options.postgres, large=True)
    many, few = (home_page(count, options.postgres) for count in (200, 5))
    home = "home page, 200 categories / 5", many, few, "ms", "≤ 5"
    print("| work | figures | ratio | target |\n| --- | --- | --- | --- |")
    for name, figure, yardstick, unit, target in (
        *comparisons(small, large, options.postgres),
        home,
    ):
        both = " / ".join(f"{value:,.{int(value < 100)}f}" for value in (figure, yardstick))
        print(f"| {name} | {both} {unit} | {figure / yardstick:.2f} | {target} |")


if __name__ == "__main__":
    main()
