import os
import secrets
from argparse import ArgumentTypeError
from contextlib import nullcontext
from ipaddress import ip_address
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser
from django.db import connection
from django.db.models import Q

from arena_site.backups.restore_lock import running
from arena_site.management.base import Access, ArenaCommand
from arena_site.members.joining import link
from arena_site.server import web
from arena_site.server.web import SERVER_PID, supervised_worker
from contests.models import Category, User
from contests.transactions import writing


def host_and_port(bind: str) -> tuple[str, int]:
    host, _, port = bind.rpartition(":")
    if not host or not port.isdecimal() or not 0 < int(port) < 65536:
        raise ArgumentTypeError(f"{bind!r} is not HOST:PORT, such as 127.0.0.1:8000")
    return host, int(port)


class Command(ArenaCommand):
    help = "Migrate the database, then serve the site and run its worker."
    access = Access.STARTS

    def add_arguments(self, parser: CommandParser) -> None:
        # An abbreviated --demo would not have moved the data folder.
        parser.allow_abbrev = False
        parser.add_argument(
            "--bind", type=host_and_port, default="127.0.0.1:8000", metavar="HOST:PORT"
        )
        parser.add_argument(
            "--demo", action="store_true", help="serve a generated league from a folder of its own"
        )
        parser.add_argument(
            "--no-worker", action="store_true", help="leave long work to a separate `worker`"
        )

    @running()
    def run(self, **options: Any) -> None:
        host, port = options["bind"]
        try:
            address = web.free_address(host.strip("[]"), port)
        except OSError as error:
            raise CommandError(
                f"Cannot listen on {host}:{port}: {error.strerror}. Choose another with --bind."
            ) from error
        if options["demo"] and not Category.objects.exists():
            self.note("Generating the demo league…")
            from arena_site.demo import create_demo

            create_demo()
        self.welcome(
            "localhost" if ip_address(address).is_unspecified else host, port, options["demo"]
        )

        os.environ[SERVER_PID] = str(os.getpid())
        if host not in settings.ALLOWED_HOSTS:
            # On a club's network, phones reach the site by whatever name the machine has there.
            os.environ["ARENA_ANY_HOST"] = "true"
        connection.close()
        with nullcontext() if options["no_worker"] else supervised_worker():
            web.serve(address, port)

    def welcome(self, host: str, port: int, demo: bool) -> None:
        url = settings.ARENA_PUBLIC_URL or f"http://{host}:{port}"
        lines = [f"Site:     {url}/", f"Admin:    {url}/admin/", f"Data:     {settings.DATA_DIR}"]
        # Being a write, this also retires the pages that an earlier release cached.
        with writing():
            if not User.objects.filter(Q(is_superuser=True) | Q(username="admin")).exists():
                password = secrets.token_urlsafe(12)
                User.objects.create_superuser("admin", password=password)
                lines += [
                    "Username: admin",
                    f"Password: {password}",
                    "This password is shown only once. `changepassword admin` sets another.",
                ]
        if demo:
            from arena_site.demo.logins import invite_first_member

            if invited := invite_first_member():
                player, secret = invited
                lines.append(f"Player:   {link(url, secret)} logs in as {player}, once.")
        self.stdout.write("\n".join(lines))
        self.stdout.flush()
