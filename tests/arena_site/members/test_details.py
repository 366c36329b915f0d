"""Pictures and details, as a player, an admin and a program set them."""

import json
from io import BytesIO

import pytest
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import ExifTags, Image

from contests.models import Picture, Player
from contests.players.pictures import set_picture, square_picture
from tests import league
from tests.arena_site.admin.pages import said, send, values
from tests.arena_site.api.bots import Bot

PAGE = "/me/details/"


def saved(image, kind="PNG", **options):
    image.save(out := BytesIO(), kind, **options)
    return out.getvalue()


def photo():
    """Held sideways: upright, its red half is on top."""
    image = Image.new("RGB", (400, 300), "blue")
    image.paste("red", (0, 0, 200, 300))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = 6, "Secret Owner"
    return saved(image, "JPEG", exif=exif, xmp=b"Secret Place", comment="Secret Note")


def upload(content):
    return SimpleUploadedFile("me.jpg", content, "image/jpeg")


def test_a_photo_is_turned_upright_and_loses_its_metadata():
    assert photo().count(b"Secret") == 3
    content = square_picture(BytesIO(photo()))
    image = Image.open(BytesIO(content))
    assert (image.format, image.size, dict(image.getexif())) == ("WEBP", (256, 256), {})
    assert b"Secret" not in content
    for x in (10, 245):
        assert image.getpixel((x, 10))[0] > 200 > image.getpixel((x, 245))[0]


@pytest.mark.parametrize(
    ("mode", "grey", "kind"),
    [
        ("L", 128, "GIF"),
        ("LA", (128, 255), "PNG"),
        ("I;16", 32768, "PNG"),
        ("CMYK", (0, 0, 0, 127), "JPEG"),
        ("RGB", (128, 128, 128), "WEBP"),
    ],
)
def test_each_kind_of_picture_keeps_its_colour(mode, grey, kind):
    content = square_picture(BytesIO(saved(Image.new(mode, (1, 30), grey), kind)))
    assert Image.open(BytesIO(content)).getpixel((9, 9))[:3] == pytest.approx((128,) * 3, abs=4)


@pytest.mark.parametrize(
    ("make", "problem"),
    [
        (lambda: photo() + bytes(10**7), "over 10 MB"),
        # Cut short, so that decoding it would give another message.
        (lambda: saved(Image.new("1", (5000, 4000)))[:100], "over 16 million pixels"),
        (lambda: saved(Image.new("1", (14000, 14000)))[:100], "million pixels"),
        (lambda: photo()[:1200], "damaged"),
        (lambda: b'<svg xmlns="http://www.w3.org/2000/svg"/>', "not a JPEG"),
        (lambda: saved(Image.new("RGB", (9, 9)), "TIFF"), "not a JPEG"),
    ],
)
def test_what_is_too_large_or_no_picture_is_refused(make, problem):
    with pytest.raises(ValidationError, match=problem):
        square_picture(BytesIO(make()))


def test_a_player_sets_and_removes_their_own(member, client):
    ann = member("Ann")
    more = {"new_picture": upload(photo()), "fide_rating": "2900", "name": "Queen"}
    assert "saved" in said(send(ann, PAGE, "details", country="PE", organisation=" A  B ", **more))
    stored = Player.objects.values_list("name", "country", "organisation", "fide_rating").get()
    assert stored == ("Ann", "PE", "A B", None)
    address = f"/pictures/{Picture.objects.get().key}.webp"
    assert address in client.get("/players/ann/").text
    reply = client.get(address)
    assert (reply["Content-Type"], reply["Cache-Control"][:13]) == ("image/webp", "max-age=86400")
    assert client.get(address, headers={"If-None-Match": reply["ETag"]}).status_code == 304

    send(ann, PAGE, "details", organisation="C")
    assert client.get(address).status_code == 200
    send(ann, PAGE, "details", remove_picture="on")
    assert client.get(address).status_code == 404
    assert 'data-text="A"' in client.get("/players/ann/").text


def test_a_bad_picture_or_a_stale_page_stores_nothing_and_keeps_what_was_typed(member):
    ann = member("Ann")
    reply = send(ann, PAGE, "details", organisation="Rooks", new_picture=upload(b"hello"))
    assert "not a JPEG" in said(reply)
    assert values(reply, "details")["organisation"] == "Rooks"
    form = values(ann.get(PAGE), "details")
    Player.objects.update(country="FR")
    reply = ann.post(PAGE, form | {"organisation": "Rooks"})
    assert "Country is now “France”" in said(reply)
    assert Player.objects.get().organisation == ""
    ann.post(PAGE, values(reply, "details"))
    assert Player.objects.values_list("country", "organisation").get() == ("FR", "Rooks")


def test_a_barred_player_cannot_put_back_what_an_admin_removed(member):
    ann = member("Ann")
    Player.objects.update(barred=True)
    ann.post(PAGE, {"organisation": "Rude", "new_picture": upload(photo())})
    assert (Player.objects.get().organisation, Picture.objects.count()) == ("", 0)


def test_a_picture_is_closed_on_a_members_only_site(member, client):
    ann = member("Ann")
    set_picture(ann.player, square_picture(BytesIO(photo())))
    league.command("configure", "--visibility", "members")
    address = f"/pictures/{Picture.objects.get().key}.webp"
    reply = ann.get(address)
    assert {"private", "no-cache"} <= set(reply["Cache-Control"].split(", "))
    assert client.get(address, headers={"If-None-Match": reply["ETag"]}).status_code == 302


def test_an_admin_edits_every_fact_and_a_scorekeeper_sees_no_private_one(boss, scorekeeper):
    Player.objects.create(name="Bob", fide_id=77)
    page = f"/admin/contests/player/{league.player('Ann').pk}/change/"
    reply = said(send(boss, page, "player_form", fide_id="77", birth_date="31/12", federation="x"))
    assert all(text in reply for text in ("belongs to Bob", "like 1990-11-30", "three letters"))
    typed = {"fide_id": "78", "birth_date": "1987/4/23", "federation": "per", "sex": "w"}
    send(boss, page, "player_form", new_picture=upload(photo()), country="PE", **typed)
    stored = Player.objects.values_list(*typed, "country").get(picture__isnull=False)
    assert stored == (78, "1987-04-23", "PER", "w", "PE")
    seen = said(scorekeeper.get(page))
    assert [text for text in ("PER", "1987", "Female") if text in seen] == ["PER"]
    assert scorekeeper.get("/admin/contests/player/?birth_date__gt=1980").status_code == 400
    send(boss, "/admin/contests/player/add/", "player_form", name="Cy", new_picture=upload(photo()))
    assert Picture.objects.count() == 2


def test_a_program_sets_them_and_never_reads_a_private_one(staff, client):
    Player.objects.create(name="Bob", fide_id=77)
    ann, bot = league.player("Ann"), Bot(staff("change_player").user)

    def call(method, path="", body=b"", by=bot, **headers):
        content = json.dumps(body) if isinstance(body, dict) else body
        headers["Authorization"] = f"Bearer {by.secret}"
        return client.generic(method, f"/api/v1/players/ann{path}", content, headers=headers)

    facts = {"country": "Peru", "fide_rating": 2000, "birth_date": "1987", "sex": "f"}
    assert call("PATCH", body=facts, by=Bot(staff("view_player").user)).status_code == 403
    reply = call("PATCH", body=facts).json()
    assert (reply["country"], reply["fide_rating"]) == ("PE", 2000)
    assert not {"birth_date", "sex"} & reply.keys()
    for bad in ({"country": "Atlantis"}, {"fide_id": 77}, {"name": "X"}, {"fide_id": 10**30}):
        assert call("PATCH", body={"organisation": "Rooks"} | bad).status_code == 422
    call("PATCH", body={"fide_rating": None})
    ann.refresh_from_db()
    assert (ann.country, ann.organisation, ann.fide_rating, ann.sex) == ("PE", "", None, "w")

    address = call("PUT", "/picture", photo()).json()["picture"]
    assert call("PUT", "/picture", photo()).json()["picture"] == address
    assert call("PUT", "/picture", b"hello").status_code == 422
    assert call("PUT", "/picture", photo() + bytes(3 * 10**6)).status_code == 413
    assert client.get("/api/v1/players/ann").json()["picture"] == address
    assert call("DELETE", "/picture").json()["picture"] == ""
    assert client.get(address).status_code == 404
