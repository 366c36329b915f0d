from typing import Any

from django.core.management import CommandError, CommandParser

from arena_site.management.base import ArenaCommand
from contests.models import Token, User
from contests.names import clean_name


class Command(ArenaCommand):
    help = "Print a new API token. It cannot be shown again."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--user", required=True, help="the login whose rights it has")
        parser.add_argument(
            "--name", type=clean_name, default="Command line", help="what will use it"
        )

    def run(self, **options: Any) -> None:
        user = User.objects.filter(username=options["user"], is_active=True).first()
        if user is None:
            raise CommandError(
                f"There is no active user {options['user']!r}. `createsuperuser` makes one."
            )
        if not 0 < len(options["name"]) <= 100:
            raise CommandError("The name needs 1 to 100 characters.")
        self.stdout.write(Token(user=user, name=options["name"]).issue())
        if not user.has_perm("contests.add_match"):
            self.note(f"{user} may not add matches, so this token cannot either.")
