import json
from typing import Any

from django.core.management import CommandError, CommandParser
from django.utils.timezone import localdate

from arena_site.admin.fair_play import WindowForm
from arena_site.management.base import ArenaCommand
from contests.core.progress import progress_bar
from ratings.fair_play import evidence, scan
from ratings.models import Flag, Scan


class Command(ArenaCommand):
    help = "Check for sandbagging, boosting and floor sitting, and queue what is found for review."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--category", metavar="SLUG", help="default: every category")
        parser.add_argument("--since", metavar="YYYY-MM-DD", help="default: 30 days before the end")
        parser.add_argument("--until", metavar="YYYY-MM-DD", help="default: the latest match")
        parser.add_argument("--json", action="store_true", help="print the flags as JSON")

    def run(self, **options: Any) -> None:
        slug = options["category"]
        form = WindowForm({**options, "category": slug and self.category(slug).pk})
        if not form.is_valid():
            name, problems = next(iter(form.errors.items()))
            raise CommandError(f"--{name}: {problems[0]}" if name in options else problems[0])
        days = form.cleaned_data["since"], form.cleaned_data["until"]
        flags: list[Flag] = []
        categories = form.categories()
        if not categories:
            self.note("There are no categories to check yet.")
        for category in categories:
            with progress_bar() as progress:
                found = scan(category, *days, progress=progress)
            flags += found
            if done := Scan.objects.filter(category=category).first():
                self.note(
                    f"{category}, {localdate(done.since)} to {localdate(done.until)}: "
                    f"players {done.players:,}, flags {len(found):,}, "
                    f"unflagged with long runs both ways {done.streaky:,}."
                )
            else:
                self.note(f"{category} has no rated matches to check.")
        rows = [
            {
                "player": flag.player.name,
                "category": flag.category.slug,
                "kind": flag.kind,
                "evidence": evidence(flag),
            }
            for flag in flags
        ]
        if options["json"]:
            self.stdout.write(json.dumps(rows, indent=2, ensure_ascii=False))
        else:
            for row in rows:
                self.stdout.write("{player} ({category}), {kind}: {evidence}".format(**row))
