"""Test clients that are logged in. Each has its `user`."""

import pytest
from django.contrib.auth.models import Group, Permission
from django.test import Client

from contests.models import Player


def logged_in(user):
    client = Client()
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    client.user = user
    return client


@pytest.fixture
def boss(django_user_model):
    return logged_in(django_user_model.objects.create_superuser("boss"))


@pytest.fixture
def staff(django_user_model):
    """A function that logs in a member of staff who has only these permissions."""

    def with_permissions(*codenames, name=None):
        users = django_user_model.objects
        user = users.create_user(name or f"staff{users.count()}", is_staff=True)
        user.user_permissions.set(Permission.objects.filter(codename__in=codenames))
        return logged_in(user)

    return with_permissions


@pytest.fixture
def scorekeeper(staff):
    client = staff(name="keeper")
    client.user.groups.add(Group.objects.get(name="Scorekeepers"))
    return client


@pytest.fixture
def member(django_user_model):
    """A function that logs in a player, or the player of that name. The client has `player` too."""

    def as_player(player):
        if isinstance(player, str):
            player = Player.objects.get_or_create(name=player)[0]
        users = django_user_model.objects
        user = users.filter(player=player).first() or users.create_user(player.slug, player=player)
        client = logged_in(user)
        client.player = player
        return client

    return as_player
