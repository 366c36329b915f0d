"""Saves a small site as this release stores it: python -m tests.releases.keep

Run it once for each release. What it saved for an earlier release is never made again.
"""

import gzip
import json
import random
import tempfile
import tomllib
from dataclasses import replace
from pathlib import Path

from tests.arena_site.server.site import MANAGE, Site

FOLDER = Path(__file__).parent
NAMES = ["Zoë", "Björn", "李雷", "=1+1", 'O\'Neil "Jr"', "Dmitri", "Chloé", "Ann"]
PRESETS = ["glicko2", "elo", "elo-steady", "expected-rank"]
CONTESTS = ["swiss", "knockout", "sprint"]
EXPORTS = [
    ["export_ratings", "--all"],
    *(["export_ratings", "--all", "--category", slug] for slug in ["chess", *PRESETS]),
    *(["export_standings", slug] for slug in CONTESTS),
]
COUNTED = [
    "Player",
    "Alias",
    "Match",
    "Participant",
    "StartingRating",
    "Import",
    "Revision",
    "Merge",
    "Token",
    "User",
    "Submission",
]


def fill(scratch):
    """Runs in the site's own shell."""
    from contests.models import Match, Site, StartingRating, Token, User
    from contests.players.anonymising import anonymise
    from contests.players.merging import merge_players
    from contests.results import correct_match, result_of
    from tests import league
    from tests.contests.running import hall

    site, draw = Site.load(), random.Random(1)
    site.name, site.time_zone = "Kept Club", "Europe/Oslo"
    site.save()
    Token(user=User.objects.create_superuser("admin"), name="bot").issue()
    for preset in PRESETS:
        category = league.category(preset, preset, provisional=10)
        StartingRating.objects.create(
            category=category, player=league.player("Ann"), rating=1750, matches=40
        )
        # Enough under Glicko-2 for a checkpoint in the middle of the history.
        for number in range(200 if preset == "glicko2" else 30):
            a, b, c, d = draw.sample(NAMES, 4)
            sides, moment = draw.choice([(a, b), ([a, b], [c, d]), (a, b, c)]), league.day(number)
            league.play(
                category,
                *sides,
                places=[draw.randint(1, 3) for _ in sides],
                played=draw.choice([moment, moment.date()]),
                status=draw.choice(["played"] * 20 + Match.Status.values),
                first_side=draw.choice([None, 1]),
            )
    first, second = Match.objects.order_by("pk")[:2]
    correct_match(first, replace(result_of(first), played=league.day(150)))
    second.delete()

    for format_ in CONTESTS[:2]:
        contest = hall.started(format_, NAMES[:5], slug=format_)
        hall.play_round(contest)
    file = Path(scratch, "file.csv")
    file.write_text("date,white,black,result\n2025-03-01,Jon,Ann,1-0\n2025-03-02,John,Kim,0-1\n")
    league.command("import_results", file, "--category", "chess")
    merge_players(duplicate=league.player("Jon"), survivor=league.player("John"))
    anonymise(league.player("Kim"))
    file.write_text("player,problem,minute,verdict\nAnn,A,9,WA\nAnn,A,12,AC\nDmitri,A,20,AC\n")
    league.command(
        "import_contest", file, "--category=expected-rank", "--slug=sprint", "--date=2025-04-01"
    )


def print_contents():
    """Runs in the site's own shell."""
    from django.apps import apps

    from tests.league import command

    exports = {" ".join(export): command(*export).splitlines() for export in EXPORTS}
    rows = {name: apps.get_model("contests", name)._base_manager.count() for name in COUNTED}
    print(json.dumps({"exports": exports, "rows": rows}))


def contents(site):
    return site.python("from tests.releases.keep import print_contents; print_contents()")


def main():
    project = tomllib.loads(MANAGE.with_name("pyproject.toml").read_text())["project"]
    kept = FOLDER / project["version"]
    kept.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        site = Site(scratch)
        site.run("export_ratings")
        site.python(f"from tests.releases.keep import fill; fill({scratch!r})")
        (kept / "expected.json").write_text(
            json.dumps(contents(site), indent=1, ensure_ascii=False) + "\n"
        )
        site.run("backup", kept / "backup.zip")
        site.sql(f"VACUUM INTO '{scratch}/kept'")
        (kept / "arena.sqlite3.gz").write_bytes(gzip.compress(Path(scratch, "kept").read_bytes()))


if __name__ == "__main__":
    main()
