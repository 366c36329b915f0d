"""The ready-made group that may enter and correct results, and nothing else."""

from typing import Any

from django.apps import AppConfig
from django.contrib.auth.management import create_permissions
from django.contrib.auth.models import Group, Permission
from django.db.migrations import Migration
from django.db.models.signals import post_migrate
from django.dispatch import receiver

SCOREKEEPERS = "Scorekeepers"
# Choosing a player or a category on a form takes the permission to view it.
PERMISSIONS = ["add_match", "change_match", "view_match", "view_player", "view_category"]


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
