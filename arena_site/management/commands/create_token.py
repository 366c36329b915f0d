from typing import Any

from django.core.management import CommandError, CommandParser

from arena_site.management.base import ArenaCommand
from contests.models import Token, User


class Command(ArenaCommand):
    help = "Print a new API token. It cannot be shown again."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--user", required=True, help="the login whose rights it has")
        parser.add_argument("--name", default="Command line", help="what will use it")

    def run(self, **options: Any) -> None:
        user = User.objects.filter(username=options["user"], is_active=True).first()
        if user is None:
            raise CommandError(
                f"There is no active user {options['user']!r}. `createsuperuser` makes one."
            )
        token = Token(user=user, name=options["name"])
        token.full_clean(exclude=["secret_hash"])
        self.stdout.write(token.issue())
        if not user.has_perm("contests.add_match"):
            self.note(f"{user} may not add matches, so this token cannot either.")
