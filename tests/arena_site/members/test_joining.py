import csv
import io
from copy import deepcopy
from datetime import timedelta

import pytest
from django.contrib.auth.models import Group, Permission
from django.core.management import CommandError
from django.db import connection
from django.test import Client
from django.utils import timezone

from arena_site.server.worker import sweep
from contests.models import Invitation, Match, Player, Report, Site, Token, User
from contests.players.anonymising import anonymise
from contests.players.merging import merge_players, undo_merge
from tests import league
from tests.arena_site.admin.pages import act, said, send, values
from tests.arena_site.members.joining import (
    INVITE,
    invitation,
    joined,
    links_in,
    phone_that_used,
    who,
)
from tests.reporting import report

pytestmark = pytest.mark.django_db
PASSWORD = "horse-battery-9"


def choose_password(phone, **more):
    return phone.post("/password/", {"new_password1": PASSWORD, "new_password2": PASSWORD, **more})


def laptop_of(name):
    laptop = Client()
    laptop.post("/login/", {"username": name, "password": PASSWORD})
    return laptop


def everything_stored():
    with connection.cursor() as cursor:
        rows = []
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            rows += cursor.fetchall()
    return str(rows)


def test_an_invitation_survives_previews_and_then_works_once(client):
    link = invitation("Zoë Hart")
    for fetch in (Client().get, Client().head):
        assert fetch(link).status_code == 200
    assert not User.objects.exists()

    assert client.post(link).url == "/me/"
    assert who(client) == "zoë-hart"
    assert client.session.get_expiry_age() == 365 * 24 * 3600
    late = Client()
    assert "has been used" in said(late.post(link))
    assert not who(late)


def test_the_secret_is_not_stored_logged_previewed_or_passed_on(boss, caplog):
    page = send(boss, INVITE, "invite", invite=league.player("Zoë").pk)
    (link,) = links_in(page.text)
    secret = link.partition("=")[2]
    assert "no-store" in page["Cache-Control"]
    assert "<svg" in page.text

    preview = Client().get(link)
    assert secret not in preview.text
    assert "Zoë" not in preview.text.partition("</head>")[0]
    assert preview["Referrer-Policy"] == "strict-origin"
    assert "no-store" in preview["Cache-Control"]
    assert Client(enforce_csrf_checks=True).post(link).status_code == 403
    assert who(phone_that_used(link))
    assert "/join/" in caplog.text
    assert secret not in caplog.text + everything_stored()


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("altered", "not a valid invitation"),
        ("expired", "has expired"),
        ("revoked", "revoked"),
        ("replaced", "replaced by a newer one"),
    ],
)
def test_a_bad_invitation_says_so_and_logs_nobody_in(client, boss, fault, words):
    link = invitation("Ann")
    if fault == "altered":
        link = link[:-1]
    elif fault == "expired":
        Invitation.objects.update(expires_at=timezone.now())
    elif fault == "revoked":
        act(boss, "revoke", Invitation.objects.all(), "/admin/contests/invitation/")
    else:
        invitation("Ann")
    for reply in (client.get(link), client.post(link)):
        assert words in said(reply)
        assert "Ann" not in reply.text
    assert not who(client)


def test_a_double_tap_logs_in_the_browser_that_missed_the_first_answer(client):
    link = invitation("Ann")
    client.get(link)
    before = deepcopy(client.cookies)
    for _tap in range(2):
        client.cookies = deepcopy(before)
        client.post(link)
        assert who(client) == "ann"
    assert not who(phone_that_used(link))

    Invitation.objects.update(used_at=timezone.now() - timedelta(minutes=1))
    client.cookies = before
    assert client.post(link).status_code == 410


def test_a_password_opens_other_devices_until_a_new_invitation_ends_them_all():
    phone = joined("Ann Lee")
    assert choose_password(phone).url == "/me/"
    laptop = laptop_of("ann  LEE")
    assert who(phone) == who(laptop) == "ann-lee"
    assert choose_password(laptop).status_code == 200  # it now takes the old one

    link = invitation("Ann Lee")
    assert not any(map(who, [phone, laptop]))
    assert who(phone_that_used(link)) == "ann-lee"
    assert not who(laptop_of("ann-lee"))


def test_using_the_site_renews_a_long_login_and_shows_that_it_is_not_lost():
    phone = joined("Ann")
    assert "sessionid" not in phone.get("/me/").cookies
    User.objects.update(last_login=timezone.now() - timedelta(days=30))
    assert not User.objects.get().is_reachable
    session = phone.session
    session["renewed"] = "2020-01"
    session.save()
    assert phone.get("/me/").cookies["sessionid"]["max-age"] == 365 * 24 * 3600
    assert User.objects.get().is_reachable


@pytest.mark.parametrize("has_password", [False, True])
@pytest.mark.parametrize(
    "loss", ["/logout/", "/login/", "/admin/login/", "/admin/resume/", "join", "absent", "promoted"]
)
def test_a_login_is_reachable_only_while_somebody_can_get_into_it(loss, has_password):
    User.objects.create_superuser("chief", password=PASSWORD)
    phone, ann = joined("Ann"), User.objects.filter(username="ann")
    if has_password:
        choose_password(phone)
    phone.post("/login/", {"username": "chief", "password": "wrong"})
    assert ann.get().is_reachable
    if loss == "absent":
        ann.update(last_login=timezone.now() - timedelta(days=30))
    elif loss == "promoted":
        RIGHTS["staff"](ann.get())
    else:
        address = invitation("Bob") if loss == "join" else loss
        phone.post(address, {"username": "chief", "password": PASSWORD})
    assert ann.get().is_reachable == (has_password and loss != "promoted")


@pytest.mark.parametrize(("days_away", "matches"), [(29, 1), (30, 0)])
def test_no_report_times_out_against_a_login_that_may_be_lost(days_away, matches):
    joined("Bob")
    report("Ann", league.category(), "Ann", "Bob")
    User.objects.update(last_login=timezone.now() - timedelta(days=days_away))
    Report.objects.update(due_at=timezone.now())
    sweep()
    assert Match.objects.count() == matches


@pytest.mark.parametrize("name", ["Ann Lee", "Somebody Else"])
def test_guesses_under_any_spelling_count_together_whether_or_not_it_is_a_members_name(name):
    choose_password(joined(name))
    spellings = ["ann-lee", "Ann Lee", "ANN-LEE", "ann lee", "ANN LEE"]
    replies = [Client().post("/login/", {"username": s, "password": "x"}) for s in spellings]
    assert [reply.status_code for reply in replies] == [200, 200, 200, 200, 429]
    assert not who(laptop_of("Ann Lee"))


def test_logging_out_without_a_password_warns_and_ends_the_login():
    phone = joined("Ann")
    assert "would need a new invitation" in said(phone.get("/logout/"))
    assert who(phone)
    phone.post("/logout/")
    assert not who(phone)
    assert who(phone_that_used(*links_in(league.command("invite", "--all")))) == "ann"


def test_a_members_post_from_before_they_logged_in_can_be_sent_again():
    phone = Client(enforce_csrf_checks=True)
    phone.cookies = joined("Ann").cookies
    form = {"csrfmiddlewaretoken": "a" * 64}
    page = phone.post("/password/", form, headers={"Origin": "http://testserver"})
    assert "Send it again" in said(page)
    assert "/static/admin/" not in page.text


RIGHTS = {
    "staff": lambda user: setattr(user, "is_staff", True) or user.save(),
    "superuser": lambda user: setattr(user, "is_superuser", True) or user.save(),
    "group": lambda user: Group.objects.create(name="Empty").user_set.add(user),
    "permission": lambda user: user.user_permissions.add(Permission.objects.first()),
}


@pytest.mark.parametrize("grant", RIGHTS.values(), ids=RIGHTS)
def test_no_invitation_opens_a_login_with_rights(staff, grant):
    links = [invitation("Ann"), invitation("Anne")]
    ann = league.player("Ann")
    chief = User.objects.create_user("chief", password=PASSWORD, player=league.player("A. Lee"))
    grant(chief)
    for name in ("A. Lee", "Anne"):
        merge_players(duplicate=league.player(name), survivor=ann)

    assert not any(who(phone_that_used(link)) for link in links)
    assert "staff rights" in said(staff("add_invitation").post(INVITE, {"invite": ann.pk}))
    assert who(laptop_of("chief")) == "chief"


@pytest.mark.parametrize("grant", RIGHTS.values(), ids=RIGHTS)
def test_a_login_that_gains_rights_shuts_out_whoever_used_its_invitation(grant):
    phone = joined("Ann")
    choose_password(phone)
    grant(User.objects.get())
    assert not who(phone)
    assert not who(laptop_of("ann"))


def test_the_admin_is_told_to_set_a_promoted_players_password(boss):
    joined("Ann")
    page = f"/admin/contests/user/{User.objects.get(username='ann').pk}/change/"
    assert "Set a new password" in said(send(boss, page, "user_form", is_staff="on"))


def test_an_invitation_does_not_switch_on_a_login_that_an_admin_switched_off():
    joined("Ann")
    User.objects.update(is_active=False)
    with pytest.raises(CommandError, match="switched off"):
        invitation("Ann")
    assert not links_in(league.command("invite", "--all"))


def test_a_players_name_never_takes_a_username_that_is_spoken_for():
    User.objects.create_user("Kim", is_staff=True)
    assert [who(joined(name)) for name in ("Kim", "Admin")] == ["kim-2", "admin-2"]


@pytest.mark.parametrize("had_one", [False, True])
def test_a_merge_keeps_one_login(had_one):
    if had_one:
        joined("Ann").post("/logout/")
    only, ann = joined("Anne"), league.player("Ann")
    merge_players(duplicate=league.player("Anne"), survivor=ann)
    assert User.objects.get(username=who(only)).player == ann
    second = joined("Annie")
    merge_players(duplicate=league.player("Annie"), survivor=ann)
    assert (who(only), who(second)) == ("anne", "")


@pytest.mark.parametrize("invited_since", [False, True])
def test_undoing_a_merge_never_hands_the_survivor_the_duplicates_login(invited_since):
    phone = joined("Anne")
    merge = merge_players(duplicate=league.player("Anne"), survivor=league.player("Ann"))
    phone = joined("Ann") if invited_since else phone
    undo_merge(merge)
    assert who(phone) == ("" if invited_since else "anne")


@pytest.mark.parametrize("remove", [anonymise, Player.delete])
def test_anonymising_or_deleting_a_player_ends_every_way_in(remove):
    phone, link = joined("Ann"), invitation("Bob")
    choose_password(phone)
    secret = Token(user=User.objects.get(), name="Watch").issue()
    for player in Player.objects.all():
        remove(player)
    assert not any(map(who, [phone, phone_that_used(link), laptop_of(User.objects.get().username)]))
    assert not Token.with_secret(secret)
    assert not links_in(league.command("invite", "--all"))


@pytest.mark.parametrize("remove", [anonymise, Player.delete])
def test_removing_a_player_takes_nothing_from_a_token_on_a_public_site(client, remove):
    chess = league.category("chess")
    users = [User.objects.create_user(name, player=league.player(name)) for name in ("Ann", "Bob")]
    users[0].user_permissions.add(Permission.objects.get(codename="add_match"))
    writer, reader = (Token(user=user, name="Bot").issue() for user in users)
    for user in users:
        remove(user.player)
    assert Token.with_secret(writer).user.has_perm("contests.add_match")
    headers = {"Authorization": f"Bearer {reader}"}
    assert chess.slug in client.get("/api/v1/categories", headers=headers).text


def test_an_invitation_ends_the_tokens_of_a_login_that_a_merge_brought():
    link, _phone = invitation("Ann"), joined("Anne")
    secret = Token(user=User.objects.get(), name="Watch").issue()
    merge_players(duplicate=league.player("Anne"), survivor=league.player("Ann"))
    assert who(phone_that_used(link))
    assert not Token.with_secret(secret)


def test_deleting_an_invited_player_takes_no_further_permission(staff):
    invitation("Ann")
    page = f"/admin/contests/player/{league.player('Ann').pk}/delete/"
    staff("delete_player").post(page, {"post": "yes"})
    assert not Player.objects.exists()


def test_barring_takes_away_a_rank_and_not_a_login():
    phone = joined("Ann")
    Player.objects.update(barred=True)
    assert who(phone) == "ann"


def test_a_restore_reopens_neither_an_invitation_nor_a_closed_site(tmp_path):
    link = invitation("Ann")
    joined("Bob")
    choose_password(joined("Cat"))
    league.command("backup", tmp_path / "site.zip")
    phone_that_used(link)
    league.command("configure", "--visibility", "members")
    league.command("restore", tmp_path / "site.zip", "--overwrite")

    assert not who(phone_that_used(link))
    assert Site.load().visibility == "members"
    assert who(laptop_of("cat"))
    rows = csv.DictReader(io.StringIO(league.command("invite", "--all")))
    assert [row["player"] for row in rows] == ["Ann", "Bob"]


def test_the_command_invites_all_or_nobody_and_keeps_names_as_text(settings):
    settings.ARENA_PUBLIC_URL = "https://ladder.example.org"
    phone = joined("Ann")
    Player.objects.create(name="=Bob", external_id="7")
    with pytest.raises(CommandError, match="no player 'Nobody'"):
        league.command("invite", "Ann", "Nobody")
    for url in ("ladder.example.org", "https://", "https://ladder.example.org/admin/"):
        with pytest.raises(CommandError, match="must look like"):
            league.command("invite", "Ann", "--url", url)
    assert who(phone)
    header, (name, link) = csv.reader(io.StringIO(league.command("invite", "7", "--all")))
    assert (header, name) == (["player", "link"], "'=Bob (7)")
    assert link.startswith("https://ladder.example.org/join/?code=")


def test_a_sheet_for_everyone_spares_logins_and_open_invitations(boss):
    phone, link = joined("Ann"), invitation("Bob")
    assert len(links_in(send(boss, INVITE, "invite", names="Cat\n\nDan\ncat").text)) == 2
    assert "Tick them to replace it" in said(send(boss, INVITE, "invite", names="Eve\nAnn"))
    assert not Player.objects.filter(name="Eve").exists()
    league.player("Fay")
    sheet = boss.post(INVITE, {"everyone": "yes"})
    assert [who(phone_that_used(one)) for one in [link, *links_in(sheet.text)]] == ["bob", "fay"]
    assert who(phone) == "ann"


def test_a_stale_page_does_not_log_out_a_player_who_has_joined_since(boss):
    form = {"invite": league.player("Ann").pk, **values(boss.get(INVITE), "invite")}
    phone = joined("Ann")
    assert "Ann is now “has a login”" in said(boss.post(INVITE, form))
    assert who(phone)


def test_inviting_takes_its_permission_and_adding_players_another(staff, member):
    form = {"invite": league.player("Ann").pk}
    assert staff("change_player").post(INVITE, form).status_code == 403
    assert member("Bob").post(INVITE, form).status_code == 302
    assert staff("add_invitation").post(INVITE, {"names": "Cat"}).status_code == 403
    assert not Invitation.objects.exists()
