from typing import Any

from django.core.management import CommandError, CommandParser

from arena_site.management.base import Access, ArenaCommand
from contests.models import Site
from contests.models.site import Visibility, time_zones
from contests.names import clean_name
from contests.transactions import writing

SETTINGS = ("name", "time_zone", "visibility")


class Command(ArenaCommand):
    help = "Set the site's name, its time zone and who may see it, and print them."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--name", type=clean_name)
        parser.add_argument("--time-zone", metavar="ZONE", help="such as Europe/London")
        parser.add_argument("--visibility", choices=Visibility.values)

    def access_for(self, options: dict[str, Any]) -> Access:
        return Access.READS if all(options[name] is None for name in SETTINGS) else Access.STARTS

    def run(self, **options: Any) -> None:
        given = {name: options[name] for name in SETTINGS if options[name] is not None}
        if (zone := given.get("time_zone", "UTC")) not in dict(time_zones()):
            raise CommandError(f"There is no time zone {zone!r}. Give one like Europe/London.")
        if not 0 < len(given.get("name", "Arena")) <= 60:
            raise CommandError("The name needs 1 to 60 characters.")
        if given:
            with writing():
                site = Site.load()
                for name, value in given.items():
                    setattr(site, name, value)
                site.is_set_up = True
                site.save()
        site = Site.load()
        for name in SETTINGS:
            self.stdout.write(f"{name.replace('_', ' ')}: {getattr(site, name)}")
