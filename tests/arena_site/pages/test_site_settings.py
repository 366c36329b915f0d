from base64 import b64decode

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from contests.models import Site, User
from tests.arena_site.pages.visiting import read, source
from tests.league import category, day, play

SETTINGS = "/admin/contests/site/1/change/"
GIF = b64decode("R0lGODlhAQABAAAAACwAAAAAAQABAAACAkQBADs=")


def save(client, **fields):
    return client.post(SETTINGS, {"name": "Arena", "time_zone": "UTC", **fields})


def test_the_name_and_time_zone_reach_the_pages(admin_client):
    match = play(category(), "Ann", "Bob", played=day(1))
    assert admin_client.get("/admin/contests/site/")["Location"] == SETTINGS
    save(admin_client, name="Harbour Club", time_zone="Asia/Tokyo")
    assert "<title>Overall · Harbour Club</title>" in source(admin_client, "/")
    assert "1 Jan 2025, 21:00" in read(admin_client, match.get_absolute_url())


def test_a_logo_is_served_as_the_picture_it_is_until_it_is_removed(admin_client):
    save(admin_client, new_logo=SimpleUploadedFile("logo.html", GIF, "text/html"))
    save(admin_client, name="Renamed")
    logo = admin_client.get("/logo")
    assert (logo.content, logo["Content-Type"]) == (GIF, "image/gif")
    assert logo["X-Content-Type-Options"] == "nosniff"
    assert 'og:image" content="http://testserver/logo"' in source(admin_client, "/")
    save(admin_client, remove_logo="on")
    assert admin_client.get("/logo").status_code == 404


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"<svg xmlns='http://www.w3.org/2000/svg'><script>alert(1)</script></svg>", "as a PNG"),
        (GIF + bytes(1_000_000), "over 1 MB"),
    ],
    ids=["svg", "large"],
)
def test_anything_else_is_refused(admin_client, content, message):
    response = save(admin_client, new_logo=SimpleUploadedFile("logo.png", content, "image/png"))
    assert message in response.content.decode()
    assert Site.load().logo_type == ""


def test_it_takes_the_permission(client, db):
    client.force_login(User.objects.create_user("keeper", is_staff=True))
    assert "lacks the permission" in read(client, "/admin/contests/site/", status=403)
    assert save(client, name="Mine").status_code == 403
    assert Site.load().name == "Arena"
