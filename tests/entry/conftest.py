import pytest
from django.contrib.auth.models import Permission
from django.test import Client

from contests.models import User
from tests import league


def logged_in(user):
    client = Client()
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    client.user = user
    return client


@pytest.fixture
def boss(db):
    return logged_in(User.objects.create_superuser("boss"))


@pytest.fixture
def staff(db):
    """A function that logs in a member of staff who has only these permissions."""

    def with_permissions(*codenames):
        user = User.objects.create_user(f"staff{User.objects.count()}", is_staff=True)
        user.user_permissions.set(Permission.objects.filter(codename__in=codenames))
        return logged_in(user)

    return with_permissions


@pytest.fixture
def scorekeeper(staff):
    return staff("add_match", "change_match", "view_match", "view_player", "view_category")


@pytest.fixture
def chess(db):
    for name in ("Ann", "Bob", "Cat", "Dan"):
        league.player(name)
    return league.category("chess")
