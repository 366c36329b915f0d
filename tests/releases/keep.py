"""Saves a small site as this release stores it: python -m tests.releases.keep

Run it once for each release. What it saved for an earlier release is never made again.
The site has a row of every table, so that each later migration meets real data.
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
    ["export_standings", "series"],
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

    fill_in_the_admins_work()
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
    fill_in_players_and_contests(file)
    fill_in_what_is_under_way()


def fill_in_players_and_contests(file):
    from PIL import Image

    from contests.models import Bye
    from contests.players.pictures import set_picture, square_picture
    from contests.results import record_match, with_sets
    from contests.set_scores import read_sets
    from ratings.categories import create_category
    from tests import league, reporting
    from tests.contests.running import hall

    ladder = create_category(name="Ladder", slug="ladder", preset="elo", seasons="monthly")
    # Enough in January for a podium.
    for number in [*range(1, 17), 40, 70, 100]:
        league.play(ladder, *NAMES[number % 3 :][:2], played=league.day(number))
    league.play(ladder, ["Ann", None], ["Zoë", "Björn"], played=league.day(130))
    duel = league.result(ladder, "Ann", "Zoë", played=league.day(131))
    record_match(with_sets(duel, read_sets("11-9 7-11 11-5"), winner_given=True))
    reporting.with_logins("Ann", "Zoë")
    reporting.set_policy(ladder, "confirm")
    reporting.report("Ann", ladder, "Ann", "Zoë")
    file.write_text("name,country,fide_id\nAnn,NO,1234567\n")
    league.command("import_players", file, "--category=ladder")
    league.player("Mistake").delete()
    Image.new("RGB", (64, 64), "teal").save(picture := io.BytesIO(), "PNG")
    set_picture(league.player("Ann"), square_picture(io.BytesIO(picture.getvalue())))
    for format_ in LATER_CONTESTS:
        hall.play_round(hall.started(format_, NAMES, slug=format_))
    hall.game(hall.started("series", NAMES[:3], slug="series"), [[name] for name in NAMES[:3]])
    soon = hall.draft(NAMES, slug="soon", sign_up="open")
    Bye.objects.create(entrant=hall.entrant(soon, "Ann"), round=2)


def fill_in_the_admins_work():
    from django.contrib.admin.models import ADDITION, LogEntry
    from django.contrib.auth.models import Group, Permission

    from arena_site.sharing.models import AllowedOrigin, ViewLink
    from contests.core.progress import no_progress
    from contests.models import Category, User
    from ratings.backtests import adopt, run_backtest
    from ratings.fair_play import scan
    from tests.ratings.clubs import settled_club, throw

    keeper = User.objects.create_user("keeper", is_staff=True)
    keeper.groups.add(Group.objects.get(name="Scorekeepers"))
    keeper.user_permissions.add(Permission.objects.get(codename="change_player"))
    LogEntry.objects.log_actions(keeper.pk, Category.objects.filter(slug="elo"), ADDITION)
    ViewLink(name="Clubhouse TV", opens="tv").issue()
    AllowedOrigin.objects.create(origin="https://club.example.org")

    throw(chess := settled_club())
    scan(chess)
    adopt(chess, run_backtest(chess, no_progress).stamp)


def fill_in_what_is_under_way():
    """Mostly what a backup leaves out, but an upgrade must carry."""
    from django.core.files.uploadedfile import SimpleUploadedFile

    from arena_site.announcements import collecting
    from arena_site.announcements.models import Receiver
    from contests.importing.options import Options
    from contests.importing.uploads import store_upload
    from contests.models import AnsweredPost, Category, User
    from contests.players import logins
    from contests.transactions import writing
    from ratings.fair_play import scan_when_due
    from ratings.ledger.catching_up import catch_up_fully
    from tests import league
    from tests.arena_site.api.bots import Bot, duel
    from tests.logins import logged_in

    admin = logged_in(User.objects.get(username="admin")).user
    logins.invite(league.player("Dmitri"))
    logins.new_join_link()
    logins.ask_to_join(name="Newcomer", has_played=False, browser="phone", address_hash="home")
    upload = SimpleUploadedFile("later.csv", b"winner,loser\nAnn,Dmitri\n")
    store_upload(upload, admin, Options(category="chess"), is_roster=False)
    AnsweredPost.objects.create(key="0" * 64, location="/admin/")
    scan_when_due()

    # It has no address, and ends up paused, so that no test of this site sends anything.
    with writing():
        Receiver.objects.create(name="Chat")
        collecting.start_afresh()
    bot = Bot(admin)
    bot.client.defaults["HTTP_HOST"] = "localhost"
    assert bot.record(duel("Ann", "Dmitri"), key="game").status_code == 201
    collecting.collect()
    league.play(Category.objects.get(slug="chess"), "Dmitri", "Ann")
    Receiver.objects.update(paused=True)
    catch_up_fully()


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
