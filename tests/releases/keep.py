"""Saves a small site as this release stores it: python -m tests.releases.keep

Run it once for each release. What it saved for an earlier release is never made again.
"""

import gzip
import io
import json
import random
import sys
import tempfile
import tomllib
from dataclasses import replace
from pathlib import Path

from tests.arena_site.server.site import MANAGE, Site

FOLDER = Path(__file__).parent
NAMES = ["Zoë", "Björn", "李雷", "=1+1", 'O\'Neil "Jr"', "Dmitri", "Chloé", "Ann"]
PRESETS = ["glicko2", "elo", "elo-steady", "expected-rank"]
CONTESTS = ["swiss", "knockout", "sprint"]
LATER_CONTESTS = ["double-elimination", "groups-then-knockout"]
# Their rows are made by migrations, and a later release adds to them.
NOT_COUNTED = {"auth", "contenttypes"}
EXPORTS = [
    ["export_ratings", "--all"],
    *(["export_ratings", "--all", "--category", slug] for slug in ["chess", *PRESETS]),
    *(["export_standings", slug] for slug in CONTESTS + LATER_CONTESTS),
    ["export_results", "--category", "ladder"],
    ["export_ratings", "--all", "--category", "ladder", "--season", "2025-01"],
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
    site.is_set_up = True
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
    fill_in_the_rest()


def fill_in_the_rest():
    """A row or two of what the first release could not store."""
    from PIL import Image

    from arena_site.announcements.models import Receiver
    from contests.models import Player
    from contests.players.pictures import set_picture, square_picture
    from ratings.categories import create_category
    from tests import league, reporting
    from tests.contests.running import hall

    ladder = create_category(name="Ladder", slug="ladder", preset="elo", seasons="monthly")
    for number in range(12):
        league.play(ladder, *NAMES[number % 3 :][:2], played=league.day(10 * number + 1))
    league.play(ladder, ["Ann", None], ["Zoë", "Björn"], played=league.day(130))
    reporting.with_logins("Ann", "Zoë")
    reporting.set_policy(ladder, "confirm")
    reporting.report("Ann", ladder, "Ann", "Zoë")
    Player.objects.filter(name="Ann").update(country="NO", fide_id=1234567)
    Image.new("RGB", (64, 64), "teal").save(picture := io.BytesIO(), "PNG")
    set_picture(league.player("Ann"), square_picture(io.BytesIO(picture.getvalue())))
    Receiver.objects.create(name="Chat", paused=True)
    for format_ in LATER_CONTESTS:
        hall.play_round(hall.started(format_, NAMES, slug=format_))


def print_contents(exports, counted):
    """Runs in the site's own shell."""
    from django.apps import apps

    from arena_site.backups.tables import kept_tables
    from tests.league import command

    ours = [m for m in kept_tables(apps).values() if m._meta.app_label not in NOT_COUNTED]
    rows = {model.__name__: model._base_manager.count() for model in ours}
    found = {
        "exports": {export: command(*export.split()).splitlines() for export in exports},
        "rows": {name: rows[name] for name in counted or rows.keys() - {"Job"}},
    }
    print(json.dumps(found))


def contents(site, like=None):
    """`like` is what an earlier release kept, which has fewer tables and exports."""
    exports = list(like["exports"]) if like else [" ".join(export) for export in EXPORTS]
    counted = list(like["rows"]) if like else None
    return site.python(
        f"from tests.releases.keep import print_contents; print_contents({exports}, {counted})"
    )


def keep(kept):
    with tempfile.TemporaryDirectory() as scratch:
        site = Site(scratch)
        site.run("migrate")
        site.python(f"from tests.releases.keep import fill; fill({scratch!r})")
        expected = json.dumps(contents(site), indent=1, ensure_ascii=False, sort_keys=True)
        kept.mkdir()
        (kept / "expected.json").write_text(expected + "\n")
        site.run("backup", kept / "backup.zip")
        site.sql(f"VACUUM INTO '{scratch}/kept'")
        (kept / "arena.sqlite3.gz").write_bytes(gzip.compress(Path(scratch, "kept").read_bytes()))


def main():
    version = tomllib.loads(MANAGE.with_name("pyproject.toml").read_text())["project"]["version"]
    if (FOLDER / version).exists():
        sys.exit(f"Release {version} is kept already. Raise the version in pyproject.toml first.")
    keep(FOLDER / version)


if __name__ == "__main__":
    main()
