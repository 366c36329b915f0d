"""Replaces the site with a backup in one transaction: all of it, or nothing."""

from dataclasses import asdict
from pathlib import Path

from django.apps import apps
from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.core.exceptions import ValidationError
from django.core.management.color import no_style
from django.core.management.sql import emit_post_migrate_signal
from django.db import connection

from contests.bulk import refresh_statistics
from contests.models import Category, Job, Player, User
from contests.models.jobs import UNFINISHED
from contests.models.tokens import Token
from contests.progress import Progress
from contests.transactions import writing
from ratings.ledger.points import BEGINNING
from ratings.models import CategoryRules, Ledger, StaleMark

from . import tables
from .archive import Manifest, open_backup
from .loading import continue_ids, load_tables
from .occupancy import check_no_long_work
from .upgrading import up_to_date


def site_is_unused() -> bool:
    """Nobody has put anything in. The admin that the first `serve` makes does not count."""
    made = (User.objects.exclude(username="admin"), Category.objects, Player.everything)
    return not any(rows.exists() for rows in (*made, Token.objects, LogEntry.objects))


def restore_backup(path: Path, progress: Progress, *, overwrite: bool) -> Manifest:
    """Leaves every ledger marked stale, for the caller or the worker to replay."""
    with open_backup(path) as stored, up_to_date(stored, progress) as backup, writing():
        check_no_long_work()
        if not overwrite and not site_is_unused():
            raise ValidationError(
                "There is a site here already, with users, settings, categories or players. "
                "To replace all of it with the backup, add --overwrite."
            )
        everything = list(tables.all_tables(apps))
        connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), everything))
        load_tables(backup, apps, progress)
        continue_ids(backup, apps)
        _open_ledgers()
        # Their uploads and their place in the queue are not in the backup.
        unfinished = Job.objects.filter(state__in=UNFINISHED)
        unfinished.update(state=Job.State.FAILED, error="The site was restored from a backup.")
        ContentType.objects.clear_cache()
        # As after an upgrade: new models get their permissions, and cached pages are retired.
        emit_post_migrate_signal(0, False, connection.alias, plan=[])
    refresh_statistics(*tables.kept_tables(apps).values())
    return backup.manifest


def _open_ledgers() -> None:
    for rules in CategoryRules.objects.all():
        ledger = Ledger.objects.create(category_id=rules.pk, applied_rules=asdict(rules.as_rules()))
        StaleMark.objects.create(ledger=ledger, at=BEGINNING.at, match_id=BEGINNING.match_id)
