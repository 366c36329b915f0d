import pytest
from django.contrib.auth.models import Permission
from django.test import Client

from contests.models import User


@pytest.fixture
def staff(db):
    """A function that logs in a new member of staff with just those permissions."""

    def log_in(*codenames):
        user = User.objects.create_user(f"staff{User.objects.count()}", is_staff=True)
        user.user_permissions.set(Permission.objects.filter(codename__in=codenames))
        client = Client()
        client.force_login(user, "django.contrib.auth.backends.ModelBackend")
        client.user = user
        return client

    return log_in
