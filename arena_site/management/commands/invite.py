import csv
import re
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser

from arena_site.management.base import ArenaCommand
from arena_site.members.joining import link
from contests.core.spreadsheets import as_text_cell
from contests.models import Player
from contests.players.logins import invite, players_without_login
from contests.players.resolver import find_player
from contests.transactions import writing

USUAL_ADDRESS = "http://127.0.0.1:8000"


class Command(ArenaCommand):
    help = "Print invitations as CSV. Each ends its player's login and earlier invitation."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("names", nargs="*", metavar="NAME", help="or an external id")
        parser.add_argument("--all", action="store_true", help="every player who has no login")
        parser.add_argument(
            "--url", default=settings.ARENA_PUBLIC_URL, help="default: ARENA_PUBLIC_URL"
        )

    def run(self, **options: Any) -> None:
        if not options["names"] and not options["all"]:
            raise CommandError("Name the players to invite, or add --all.")
        url = options["url"] or USUAL_ADDRESS
        if not re.fullmatch(r"https?://[^/?#\s]+/?", url):
            raise CommandError("--url must look like http://192.168.1.20:8000.")
        with writing():
            players = [self.player(name) for name in options["names"]]
            players += players_without_login() if options["all"] else []
            links = [(player, link(url, invite(player)[1])) for player in dict.fromkeys(players)]
        writer = csv.writer(self.stdout, lineterminator="\n")
        writer.writerow(["player", "link"])
        writer.writerows((as_text_cell(str(player)), address) for player, address in links)
        if not links:
            self.note("There is no player without a login.")
        elif not options["url"]:
            self.note("These links work on this machine only. Set ARENA_PUBLIC_URL, or add --url.")

    def player(self, name: str) -> Player:
        player = find_player(name, typed=True) or find_player(external_id=name, typed=True)
        if player is None:
            raise CommandError(f"There is no player {name!r}, so nobody was invited.")
        return player
