import pytest
from django.contrib.auth.models import Group, Permission
from django.test import Client

from contests.models import User


@pytest.fixture
def staff(db):
    """A function that makes a staff user with these permissions."""

    def make(*codenames, name="clerk"):
        user = User.objects.create_user(name, is_staff=True)
        user.user_permissions.set(Permission.objects.filter(codename__in=codenames))
        return user

    return make


@pytest.fixture
def scorekeeper(staff):
    user = staff(name="keeper")
    user.groups.add(Group.objects.get(name="Scorekeepers"))
    return user


@pytest.fixture
def boss(db):
    return User.objects.create_superuser("boss")


@pytest.fixture
def log_in(db):
    def client_of(user):
        client = Client()
        client.force_login(user, "django.contrib.auth.backends.ModelBackend")
        return client

    return client_of
