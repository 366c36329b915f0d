"""Finds every admin address and action by itself, so that a new one cannot be forgotten."""

import re

import pytest
from django.contrib import admin
from django.contrib.auth.models import Group, Permission
from django.db import connection
from django.test import Client, RequestFactory

from arena_site.demo import create_demo
from contests.models import Site, Token, User
from tests import league

PARAMETER = re.compile(r"<[^>]+>")
UNGUARDED_TABLES = {"django_session", "contests_user"}


def admin_routes():
    """Each model with the routes under it."""
    for model, model_admin in admin.site._registry.items():
        prefix = f"/admin/{model._meta.app_label}/{model._meta.model_name}/"
        routes = [prefix + str(pattern.pattern) for pattern in model_admin.urls]
        # Django's own redirect from /5/ to /5/change/ does nothing else.
        yield model, [route for route in routes if not route.endswith("<path:object_id>/")]


def contents():
    with connection.cursor() as cursor:
        tables = set(connection.introspection.table_names()) - UNGUARDED_TABLES
        found = {}
        for table in tables:
            cursor.execute(f'SELECT * FROM "{table}" ORDER BY 1')
            found[table] = cursor.fetchall()
    # Even a refused post takes the write lock, and so replaces the site's version.
    found["contests_site"] = list(Site.objects.values_list("name", "time_zone", "logo_type"))
    found["users"] = list(
        User.objects.order_by("pk").values("username", "password", "is_superuser")
    )
    return found


def attempts(boss):
    """Every post that an admin could make, with real ids where there are rows."""
    request = RequestFactory().get("/")
    request.user = boss
    for model, routes in admin_routes():
        ids = list(model._default_manager.values_list("pk", flat=True)[:2]) or [1]
        confirmed = {"post": "yes", "confirm": "yes", "_selected_action": ids, "index": 0}
        for route in routes:
            yield PARAMETER.sub(str(ids[0]), route), confirmed
        listing = next(route for route in routes if route.count("/") == 4)
        for action in admin.site._registry[model].get_actions(request):
            yield listing, {**confirmed, "action": action}


def staff(name):
    user = User.objects.create(username=name, is_staff=True)
    client = Client()
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return user, client


def test_every_admin_write_is_refused_without_its_permission(admin_user, client):
    create_demo()
    Token(user=admin_user, name="bot").issue()
    _, nobody = staff("nobody")
    keeper, scorekeeper = staff("keeper")
    keeper.groups.add(Group.objects.get(name="Scorekeepers"))
    reader, viewer = staff("viewer")
    reader.user_permissions.set(Permission.objects.filter(codename__startswith="view_"))
    tried, before = list(attempts(admin_user)), contents()
    assert len(tried) > 80

    for address, form in tried:
        assert client.post(address, form).url.startswith("/admin/login/"), address
        for method in (nobody.post, nobody.get):
            assert method(address, form).status_code in {302, 403, 404, 405}, address
        assert viewer.post(address, form).status_code < 500, address
        if not address.startswith("/admin/contests/match/") or "delete" in f"{address}{form}":
            reply = scorekeeper.post(address, form)
            viewable = re.match(r"/admin/\w+/(player|category|match|backtest)/", address)
            assert reply.status_code in {302, 403, 404} or (
                viewable and reply.status_code == 200
            ), address
    assert contents() == before


@pytest.mark.parametrize("granted", [None, [], ["view_match", "delete_match"]])
def test_every_api_write_is_refused_without_its_permission(client, db, granted):
    match = league.play(league.category(), "A", "B")
    headers = {}
    if granted is not None:
        user, _ = staff("bot")
        user.user_permissions.set(Permission.objects.filter(codename__in=granted))
        headers["Authorization"] = f"Bearer {Token(user=user, name='bot').issue()}"
    paths = client.get("/api/v1/openapi.json").json()["paths"]
    writes = [(method, path) for path in paths for method in paths[path] if method != "get"]
    sides = [{"players": ["B"], "place": 1}, {"players": ["A"], "place": 2}]
    assert len(writes) == 13
    for method, path in writes:
        reply = getattr(client, method)(
            path.format(match_id=match.pk, slug="cup"),
            {"category": "chess", "sides": sides},
            content_type="application/json",
            headers=headers,
        )
        assert reply.status_code == (401 if granted is None else 403)
    assert league.ratings() == {"A": 1520, "B": 1480}
