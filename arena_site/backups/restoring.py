"""Replaces the site with a backup in one transaction: all of it, or nothing."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.core.exceptions import ValidationError
from django.core.management.color import no_style
from django.core.management.sql import emit_post_migrate_signal
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from arena_site.announcements.models import Receiver
from arena_site.backups import tables
from arena_site.backups.archive import LATER_RELEASE, Manifest, Reader, open_backup
from arena_site.backups.daily import BACKUP_JOB
from arena_site.backups.restore_lock import check_no_long_work
from arena_site.backups.saving import write_backup
from arena_site.backups.schema import lock_schema, scratch_database
from arena_site.backups.tables import continue_ids, load_tables
from arena_site.sharing.models import ViewLink
from contests.core.bulk import refresh_statistics
from contests.core.progress import Progress
from contests.models import Category, Job, Player, Site, Token, User
from contests.models.jobs import UNFINISHED
from contests.models.site import Visibility
from contests.players import logins
from contests.transactions import writing
from ratings.ledger.points import BEGINNING
from ratings.models import CategoryRules, Ledger, StaleMark
from ratings.seasons.keeping import retire_seasons_since


def site_is_unused() -> bool:
    """Nobody has put anything in. The admin that the first `serve` makes does not count."""
    made = (User.objects.exclude(username="admin"), Category.objects, Player.everything)
    return not any(rows.exists() for rows in (*made, Token.objects, LogEntry.objects))


def restore_backup(path: Path, progress: Progress, *, overwrite: bool) -> Manifest:
    """Leaves every ledger marked stale, for the caller or the worker to replay."""
    with open_backup(path) as stored, up_to_date(stored, progress) as backup, writing():
        check_no_long_work()
        # A backup that is under way must not find the tables emptied.
        lock_schema(to_change=True)
        if not overwrite and not site_is_unused():
            raise ValidationError(
                "There is a site here already, with users, settings, categories or players. "
                "To replace all of it with the backup, add --overwrite."
            )
        was_closed = Site.objects.filter(visibility=Visibility.MEMBERS).exists()
        revoked = [
            each for model in (Token, ViewLink) for each in model.objects.exclude(revoked_at=None)
        ]
        everything = list(tables.all_tables(apps))
        connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), everything))
        load_tables(backup, apps, progress)
        continue_ids(backup, apps)
        _open_ledgers()
        logins.end(logins.one_device_logins())
        if was_closed:
            Site.objects.update(visibility=Visibility.MEMBERS)
        for each in revoked:
            same = type(each).objects.filter(secret_hash=each.secret_hash)
            same.update(revoked_at=each.revoked_at)
        # A trial copy must not write to the real site's chats.
        Receiver.objects.update(paused=True, failures=0, seen_at=None)
        # This site's folder may hold none of the backups that these jobs made.
        Job.objects.filter(key=BACKUP_JOB).delete()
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
        retire_seasons_since(rules.pk)


@contextmanager
def up_to_date(backup: Reader, progress: Progress) -> Iterator[Reader]:
    """The backup itself or, if it is older, what it becomes in a scratch database."""
    loader = MigrationLoader(None)
    replaced = {key for migration in loader.replacements.values() for key in migration.replaces}
    known = loader.graph.nodes.keys() | replaced
    made_with = {key for key in backup.manifest.migrations if key[0] in loader.migrated_apps}
    if made_with - known:
        raise ValidationError(LATER_RELEASE)
    if made_with >= loader.graph.nodes.keys():
        yield backup
        return
    with tempfile.TemporaryDirectory(dir=settings.DATA_DIR, prefix="restore-") as folder:
        upgraded = Path(folder, "upgraded.zip")
        with scratch_database(Path(folder, "scratch.sqlite3")), upgraded.open("wb") as file:
            _load_and_migrate(backup, progress)
            write_backup(file, progress)
        with open_backup(upgraded) as current:
            current.manifest.made_at = backup.manifest.made_at
            yield current


def _load_and_migrate(backup: Reader, progress: Progress) -> None:
    executor = MigrationExecutor(connection)
    graph, made_with = executor.loader.graph, set(backup.manifest.migrations)
    steps = executor.migration_plan(graph.leaf_nodes())
    plan = [step for step in steps if (step[0].app_label, step[0].name) in made_with]
    then = executor.migrate([], plan=plan)
    with transaction.atomic():
        load_tables(backup, then.apps, progress)
    MigrationExecutor(connection).migrate(graph.leaf_nodes())
    continue_ids(backup, apps)
