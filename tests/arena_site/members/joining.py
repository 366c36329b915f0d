"""Shorthand for inviting and joining."""

import re

from django.contrib.auth import get_user
from django.test import Client

from tests import league

INVITE = "/admin/contests/invitation/add/"


def links_in(text):
    return re.findall(r"/join/\?code=\w+", text)


def invitation(name):
    league.player(name)
    (link,) = links_in(league.command("invite", name))
    return link


def phone_that_used(link):
    phone = Client()
    phone.get(link)
    phone.post(link)
    return phone


def joined(name):
    return phone_that_used(invitation(name))


def who(client):
    """The username that this client is logged in under, or an empty string."""
    return get_user(client).get_username()
