"""Signal handlers that keep aliases, the audit trail, contests and the site's row in step."""

from datetime import datetime
from functools import cache
from typing import Any

from django.apps import AppConfig
from django.contrib.admin.models import LogEntry
from django.contrib.auth.management import create_permissions
from django.contrib.auth.models import Group, Permission
from django.core.exceptions import ValidationError
from django.db import connection
from django.db.migrations import Migration
from django.db.models import Q
from django.db.models.signals import m2m_changed, post_migrate, post_save, pre_delete, pre_save
from django.dispatch import receiver
from django.utils.translation import gettext as _

from contests.audit.recording import note_changes, read_versions, remember_versions
from contests.audit.wording import deleted_login
from contests.models import (
    Alias,
    Contest,
    DeletedPlayer,
    Match,
    Merge,
    Pairing,
    Player,
    Report,
    Site,
    StartingRating,
    User,
)
from contests.models.contests import State
from contests.models.imports import hidden_imports
from contests.players.facts import forget_facts
from contests.players.logins import end_logins, shut_promoted_logins
from contests.reports.settling import close_reports_against_oneself, close_reports_of_lost_tables
from contests.results import Result, midnight
from contests.running.lifecycle import refresh
from contests.running.recording import admit_correction
from contests.running.scoreboards import Placings, match_lines, scoreboard_lines
from contests.signals import (
    bars_changing,
    contest_changed,
    correction_proposed,
    history_changed,
    matches_changed,
    matches_changing,
)
from contests.transactions import Write, new_token

SCOREKEEPERS = "Scorekeepers"
# Choosing a player or a category on a form takes the permission to view it.
PERMISSIONS = ["add_match", "change_match", "view_match", "view_player", "view_category"]


@receiver(pre_save, sender=Player)
def keep_old_name(
    instance: Player, raw: bool, update_fields: frozenset[str] | None, **kwargs: Any
) -> None:
    """Or the next import of the same file would create the player again."""
    if raw or instance.pk is None or "name" not in (update_fields or ["name"]):
        return
    old = Player.everything.filter(pk=instance.pk).exclude(name_key=instance.name_key).first()
    if old:
        aliases = Alias.objects.filter(player=instance, kind=Alias.Kind.NAME)
        aliases.filter(key__in=[old.name_key, instance.name_key]).delete()
        Alias.objects.create(player=instance, name=old.name)


@receiver(pre_save, sender=Player)
def announce_bar(instance: Player, raw: bool, **kwargs: Any) -> None:
    stored = Player.everything.filter(pk=instance.pk)
    if not raw and instance.pk and stored.exclude(barred=instance.barred).exists():
        bars_changing.send(Player, player_ids=[instance.pk])


def release_rating_changes(match_ids: list[int], write: Write, **kwargs: Any) -> None:
    """A finished tournament takes its rating changes again when one of its own results changes."""
    fixed = Pairing.objects.filter(match__in=match_ids, contest__final_rating_changes__isnull=False)
    owners = dict(fixed.values_list("match_id", "contest_id"))
    changed = {
        owners[pk]
        for pk, new in read_versions(owners).items()
        if (old := write.versions.get(pk))
        and (old["status"], old["sides"]) != (new["status"], new["sides"])
    }
    if changed:
        Contest.objects.filter(pk__in=changed).update(final_rating_changes=None)


matches_changing.connect(remember_versions)
matches_changed.connect(release_rating_changes)  # first, since the next replaces the old versions
matches_changed.connect(note_changes)


@receiver(pre_delete, sender=Player)
def remember_player(instance: Player, **kwargs: Any) -> None:
    # An import that is undone takes its players with it for good.
    if instance.source_id is None or not hidden_imports().filter(pk=instance.source_id).exists():
        DeletedPlayer(instance.pk, instance.name, instance.external_id or "").save()
        forget_facts([instance.pk])


@receiver(pre_delete, sender=Player)
def end_deleted_players_login(instance: Player, **kwargs: Any) -> None:
    # Undoing an import deletes thousands, but spares any who has a login or an invitation.
    if instance.source_id is None or not hidden_imports().filter(pk=instance.source_id).exists():
        end_logins([instance])
        instance.invitations.all().delete()


@receiver(post_save, sender=User)
@receiver(m2m_changed, sender=User.groups.through)
@receiver(m2m_changed, sender=User.user_permissions.through)
def follow_rights(**kwargs: Any) -> None:
    shut_promoted_logins()


@receiver(pre_delete, sender=User)
def forget_login(instance: User, **kwargs: Any) -> None:
    """Afterwards nothing would say whose name the admin's log had copied."""
    lines = LogEntry.objects.filter(content_type__model="user", object_id=str(instance.pk))
    lines.update(object_repr=deleted_login(instance.pk))


@receiver(contest_changed)
def refresh_contest(contest_id: int, **kwargs: Any) -> None:
    refresh(contest_id)
    close_reports_of_lost_tables(contest_id)


@receiver(post_save, sender=Merge)
def follow_merge(instance: Merge, created: bool, raw: bool, **kwargs: Any) -> None:
    if created and not raw:
        close_reports_against_oneself(instance.survivor)


@receiver(pre_delete, sender=Player)
def delete_reports(instance: Player, **kwargs: Any) -> None:
    """Or what is left of a team would be reported as having played alone."""
    Report.objects.of(instance).delete()


@receiver(matches_changed)
def follow_matches(match_ids: list[int], write: Write, **kwargs: Any) -> None:
    # A finished tournament may have to reopen, and a series stores its ranks.
    pairings = Pairing.objects.filter(
        Q(contest__state=State.FINISHED) | Q(first=None), match__in=match_ids
    )
    write.contests.update(pairings.values_list("contest_id", flat=True))
    for contest in Contest.objects.filter(match__in=match_ids).select_related("match"):
        match = contest.match
        assert match
        _check_scoreboard(contest, match_lines(match.pk))
        day = match.played_at.astimezone(Site.load().zone).date()
        began: datetime | None = match.played_at if match.time_known else None
        if (contest.category_id, contest.date, contest.started_at) != (
            match.category_id,
            day,
            began,
        ):
            contest.category_id, contest.date, contest.started_at = match.category_id, day, began
            contest.save()


@receiver(correction_proposed)
def check_correction(match: Match, result: Result, **kwargs: Any) -> None:
    """Refuse, with the reason, a correction that its contest could not take."""
    if contest := Contest.objects.filter(match=match).first():
        # No entrant is a guest, so a side with one matches no line.
        lines = {
            (frozenset(pk or 0 for pk in side.member_ids), side.place) for side in result.sides
        }
        _check_scoreboard(contest, lines)
    admit_correction(match, result)


def _check_scoreboard(contest: Contest, lines: Placings) -> None:
    if lines != scoreboard_lines(contest):
        message = _(
            "The players and places in this match come from the standings of %s. "
            "Correct them on its organiser's screen."
        )
        raise ValidationError(message % contest)


@receiver(post_migrate)
def create_scorekeepers(
    app_config: AppConfig, plan: list[tuple[Migration, bool]] | None = None, **kwargs: Any
) -> None:
    """Only for a new site, so that the group stays as an admin leaves it: edited, or deleted."""
    began = any(
        (step.app_label, step.name, backwards) == ("contests", "0001_initial", False)
        for step, backwards in plan or ()
    )
    if app_config.name != "contests" or not began:
        return
    # Django's own receiver may not have run yet.
    create_permissions(app_config, verbosity=0)
    group, created = Group.objects.get_or_create(name=SCOREKEEPERS)
    if created:
        ours = Permission.objects.filter(content_type__app_label="contests")
        group.permissions.set(ours.filter(codename__in=PERMISSIONS))


@receiver(post_migrate)
def create_site(app_config: AppConfig, **kwargs: Any) -> None:
    if (
        app_config.name != "contests"
        or "contests_site" not in connection.introspection.table_names()
    ):
        return
    # An upgrade may draw pages differently, so it retires the cached ones.
    if not Site.objects.update(version=new_token()):
        Site.objects.create()


@receiver(pre_save, sender=Site)
def keep_dates_in_new_zone(instance: Site, raw: bool, **kwargs: Any) -> None:
    stored = None if raw else Site.objects.only("time_zone").first()
    if stored is None or stored.time_zone == instance.time_zone:
        return

    @cache
    def moved(played_at: datetime) -> Any:
        day = played_at.astimezone(stored.zone).date()
        return connection.ops.adapt_datetimefield_value(midnight(day, instance.zone))

    dated = Match.everything.filter(time_known=False)
    rows = [(moved(played_at), pk) for played_at, pk in dated.values_list("played_at", "pk")]
    with connection.cursor() as cursor:
        cursor.executemany("UPDATE contests_match SET played_at = %s WHERE id = %s", rows)
    for category_id in dated.values_list("category_id", flat=True).distinct():
        history_changed.send(Site, category_id=category_id, since=None)


@receiver(pre_delete, sender=Player)
def announce_lost_starting_ratings(instance: Player, **kwargs: Any) -> None:
    # A cascade goes round the queryset that would have announced them.
    StartingRating.announce(instance.starting_ratings.all(), before=True)
