import pytest
from django.contrib.auth.models import Permission
from django.db import connection
from django.test import Client

from arena_site.announcements.models import Delivery, Receiver, Topic
from tests.arena_site.admin.pages import act, said, send, values
from tests.arena_site.announcements.listeners import CHATS, SECRET, add_receiver, announce, text_of
from tests.arena_site.posts.test_every_form import admin_pages, pressed, walk
from tests.league import category, command, play

pytestmark = pytest.mark.usefixtures("network")
LIST, FORM = "/admin/announcements/receiver/", "receiver_form"


def add(client, address=CHATS["Slack"], **typed):
    typed |= {"name": "Club", "new_address": address, "topics": Topic.values}
    return send(client, f"{LIST}add/", FORM, **typed)


def page():
    return f"{LIST}{Receiver.objects.get().pk}/change/"


def test_paste_and_test_and_the_address_is_never_seen_again(boss, network, caplog):
    assert boss.get(f"{LIST}add/").text.count(" checked") == len(Topic) + 1
    reply = add(boss, f" {CHATS['Slack']}\n", _test="1")
    assert "the test message was accepted" in said(reply)
    assert [text_of(each) for each in network.sent] == [
        "This is a test from Arena. It works.\nhttp://testserver/"
    ]
    network.status = 404
    failed = send(boss, page(), FORM, _test="1")
    assert "the test failed. It answered with status 404" in said(failed)
    announce()
    assert len(network.sent) == 2

    others = [LIST, "/admin/", *(page().replace("change", each) for each in ("history", "delete"))]
    seen = [reply.text, failed.text, caplog.text, *(boss.get(url).text for url in others)]
    assert SECRET not in str([seen, boss.cookies])
    with connection.cursor() as cursor:
        tables = connection.introspection.table_names()
        holding = [
            t for t in tables if SECRET in str(cursor.execute(f'SELECT * FROM "{t}"').fetchall())
        ]
    assert holding == ["announcements_receiver"]


def test_a_test_is_sent_outside_the_transaction_and_once(boss, network, monkeypatch):
    add(boss)
    locked, form = [], values(boss.get(page()), FORM) | {"_test": "1"}
    monkeypatch.setattr(
        "arena_site.admin.announcements.send_test",
        lambda test: locked.append(connection.in_atomic_block),
    )
    boss.post(page(), form)
    boss.post(page(), form)
    assert locked == [False]


@pytest.mark.parametrize(
    ("kind", "address", "reason"),
    [
        ("chat", "https://program.example/", "not the address of a chat"),
        ("chat", f"{CHATS['Slack']} {CHATS['Discord']}", "Give one address"),
        ("webhook", "file:///a.json", "looks like https"),
        ("webhook", "program.example/hook", "looks like https"),
        ("webhook", "https://program.example:port/", "looks like https"),
    ],
)
def test_a_bad_address_is_refused_with_the_reason(boss, kind, address, reason):
    assert reason in said(add(boss, address, kind=kind))
    assert not Receiver.objects.exists()


def test_only_a_superuser_gets_in(staff, network):
    add_receiver("https://program.example/")
    almost = staff(*Permission.objects.values_list("codename", flat=True))
    for url in (LIST, f"{LIST}add/", page(), page().replace("change", "delete")):
        assert [almost.get(url).status_code, almost.post(url).status_code] == [403, 403]
        assert Client().get(url).status_code == 302
    assert LIST not in almost.get("/admin/").text


def test_the_signing_secret_is_shown_and_can_be_replaced(boss):
    reply = add(boss, "https://program.example/", kind="webhook")
    old = Receiver.objects.get().signing_secret
    assert old in reply.text
    assert old not in send(boss, page(), FORM, replace_secret="on").text
    assert Receiver.objects.get().address == "https://program.example/"


def test_no_form_acts_twice_or_from_a_stale_page(boss):
    receiver = add_receiver("https://program.example/", paused=True)
    receiver.deliveries.create(event="test")
    assert {"_test", "_save", "resume", "discard"} <= pressed(
        walk(boss, admin_pages(boss, [LIST], within=LIST))
    )


def test_a_failing_receiver_shows_on_the_home_page_and_its_backlog_can_be_discarded(boss, network):
    chess, receiver = category(), add_receiver(CHATS["Slack"], "chat")
    play(chess, "Ann", "Bob")
    network.status = 403
    announce()
    assert "Announcements to Club are failing" in said(boss.get("/admin/"))
    assert "2 announcements are waiting" in said(boss.get(LIST))
    act(boss, "discard", [receiver], LIST)
    assert not Delivery.objects.waiting().exists()
    assert "are failing" not in said(boss.get("/admin/"))


def test_after_a_restore_all_is_paused_until_a_superuser_resumes(boss, network, tmp_path):
    chess, receiver = category(), add_receiver(CHATS["Slack"], "chat")
    play(chess, "Ann", "Bob")
    command("backup", tmp_path / "a.zip")
    command("restore", tmp_path / "a.zip", "--overwrite")
    play(chess, "Ann", "Cat")
    announce()
    boss.force_login(boss.user, "django.contrib.auth.backends.ModelBackend")
    assert "Announcements to Club are paused" in said(boss.get("/admin/"))
    act(boss, "resume", [receiver], LIST)
    announce()
    assert network.sent == []
    play(chess, "Ann", "Dan")
    announce()
    assert [text_of(each)[:12] for each in network.sent] == ["Ann beat Dan"]


def test_a_members_only_site_warns_of_who_will_read(boss):
    command("configure", "--visibility", "members")
    assert "without logging in" in said(boss.get(f"{LIST}add/"))
