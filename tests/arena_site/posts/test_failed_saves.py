"""A post that meets a full disk, or a database that is locked or lost."""

import errno
import re
import sqlite3
from contextlib import closing, contextmanager
from html import unescape

import psycopg
import pytest
from django.contrib.sessions.models import Session
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError, connection

from contests.models import Match, Player, Report
from tests import league

PAGE = {"Accept": "text/html", "Origin": "http://testserver"}
DUEL = "/report/?category=chess&side=ann&side=bob"
NEW_PLAYER = "/admin/contests/player/add/"


@contextmanager
def full_disk():
    """No new page can be had, and storing a player or a report needs one."""
    tables = "contests_player", "contests_report", "contests_match"
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("CREATE TEMP TABLE ballast (bytes)")
            for table in tables:
                cursor.execute(
                    f"CREATE TEMP TRIGGER full_{table} AFTER INSERT ON {table}"
                    " BEGIN INSERT INTO ballast VALUES (zeroblob(1000000)); END"
                )
            cursor.execute("PRAGMA temp.max_page_count = 1")
        else:
            cursor.execute(
                "CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql"
                " AS 'BEGIN RAISE disk_full; END'"
            )
            for table in tables:
                cursor.execute(
                    f"CREATE TRIGGER no_room AFTER INSERT ON {table} EXECUTE FUNCTION no_room()"
                )
    try:
        yield
    finally:
        if connection.vendor == "postgresql":
            connection.cursor().execute("DROP FUNCTION no_room CASCADE")
        connection.close()


@contextmanager
def locked():
    if connection.vendor == "sqlite":
        other = sqlite3.connect(connection.settings_dict["NAME"])
        impatience, patience = "PRAGMA busy_timeout = 10", "PRAGMA busy_timeout = 60000"
    else:
        info = connection.connection.info
        other = psycopg.connect(info.dsn, password=info.password)
        impatience, patience = "SET lock_timeout = 10", "RESET lock_timeout"
    with closing(other):
        other.execute("UPDATE contests_site SET name = name")
        connection.cursor().execute(impatience)
        yield
    connection.cursor().execute(patience)


def hidden(response):
    found = re.findall(r'type="hidden" name="([\w-]+)" value="([^"]*)"', response.text)
    return {name: unescape(value) for name, value in found}


@pytest.fixture
def ann(member):
    league.category()
    league.player("Bob")
    return member("Ann")


@pytest.mark.parametrize(
    ("outage", "status", "reason"), [(full_disk, 507, "disk is full"), (locked, 503, "busy")]
)
def test_a_report_is_kept_and_counts_once_when_sent_again(ann, outage, status, reason):
    form = hidden(ann.get(DUEL)) | {"score": "11-9 11-7"}
    with outage():
        refusal = ann.post(DUEL, form, headers=PAGE)
    assert (refusal.status_code, Report.objects.count()) == (status, 0)
    assert "Nothing was saved" in refusal.text
    assert reason in refusal.text
    assert hidden(refusal) == form
    assert [ann.post(DUEL, hidden(refusal)).status_code for _ in range(2)] == [302, 302]
    assert Report.objects.get().sets == "11-9 11-7"


def test_an_admin_s_form_is_kept_as_text(boss):
    form = hidden(boss.get(NEW_PLAYER)) | {"name": 'Zoë "<b>"'}
    with full_disk():
        refusal = boss.post(NEW_PLAYER, form, headers=PAGE)
    assert "Nothing was saved" in refusal.text
    assert "<b>" not in refusal.text
    boss.post(NEW_PLAYER, hidden(refusal))
    assert Player.objects.get().name == 'Zoë "<b>"'


def test_a_script_is_told_in_plain_text(ann):
    with full_disk():
        refusal = ann.post(
            DUEL, hidden(ann.get(DUEL)) | {"ending": "won"}, headers={"HX-Request": "1"}
        )
    assert refusal.text.startswith("Nothing was saved. The server's disk is full.")


def test_a_password_is_not_kept(boss):
    address = "/admin/password_change/"
    form = hidden(boss.get(address)) | {"old_password": "hunter2"}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("arena_site.server.middleware.is_shut_out", lose_the_database)
        refusal = boss.post(address, form, headers=PAGE)
    assert (refusal.status_code, list(hidden(refusal))) == (503, ["csrfmiddlewaretoken"])


def lose_the_database(*args, **options):
    raise OperationalError("the connection is lost")


def test_a_forged_post_is_not_offered_for_sending(ann, monkeypatch):
    monkeypatch.setattr("arena_site.server.middleware.site_state", lose_the_database)
    forged = {"csrfmiddlewaretoken": "x", "ending": "won"}
    refusal = ann.post(DUEL, forged, headers=PAGE | {"Origin": "http://elsewhere.example"})
    assert (refusal.status_code, hidden(refusal)) == (503, {})


def test_a_failed_commit_leaves_no_word_of_success(boss, monkeypatch):
    form = hidden(boss.get(NEW_PLAYER)) | {"name": "Zoe"}
    with monkeypatch.context() as patch:
        patch.setattr(connection, "commit", lose_the_database)
        assert boss.post(NEW_PLAYER, form, headers=PAGE).status_code == 503
    assert not Player.objects.exists()
    assert "Zoe" not in boss.get(NEW_PLAYER).text


def test_a_second_click_whose_first_got_through_stays_in_doubt_and_counts_once(ann, monkeypatch):
    form = hidden(ann.get(DUEL)) | {"ending": "won"}
    ann.post(DUEL, form)
    with locked():
        first = ann.post(DUEL, form, headers=PAGE)
    with monkeypatch.context() as patch:
        patch.setattr("arena_site.server.middleware.site_state", lose_the_database)
        connection.close()
        second = ann.post(DUEL, hidden(first), headers=PAGE)
    assert all("may have been saved" in reply.text for reply in (first, second))
    assert "It counts once" in ann.post(DUEL, hidden(second), follow=True).text
    assert Report.objects.count() == 1


def test_a_session_that_cannot_be_saved_is_no_bad_request(ann, monkeypatch):
    session = ann.session
    session["renewed"] = "2020-01-01"
    session.save()
    monkeypatch.setattr(Session, "save", lose_the_database)
    assert ann.get("/me/").status_code == 503


@pytest.mark.parametrize(
    "error",
    [
        OSError(errno.ENOSPC, "No space left on device"),
        FileNotFoundError(errno.ENOENT, "No usable temporary directory found in ['/tmp']"),
    ],
)
def test_an_upload_may_fill_the_temporary_folder(boss, monkeypatch, settings, error):
    def no_room(*args):
        raise error

    settings.FILE_UPLOAD_MAX_MEMORY_SIZE = 0
    monkeypatch.setattr("django.core.files.uploadhandler.TemporaryUploadedFile", no_room)
    form = hidden(boss.get(NEW_PLAYER)) | {"new_picture": SimpleUploadedFile("a.png", b"picture")}
    boss.handler.enforce_csrf_checks, boss.raise_request_exception = True, False
    refusal = boss.post(NEW_PLAYER, form, headers=PAGE)
    assert refusal.status_code == 507
    assert "Nothing was saved" in refusal.text


def test_a_failure_after_the_commit_does_not_say_that_nothing_was_saved(boss, monkeypatch):
    match = league.play(league.category(), "Ann", "Bob")
    address = f"/admin/contests/match/{match.pk}/delete/"
    form = hidden(boss.get(address))
    monkeypatch.setattr("arena_site.admin.replay_reports._report", lose_the_database)
    reply = boss.post(address, form, headers=PAGE)
    assert (reply.status_code, Match.objects.count()) == (503, 0)
    assert "may have been saved" in reply.text


def test_a_member_can_still_read_on_the_day_s_first_visit(ann):
    session = ann.session
    session["renewed"] = "2020-01-01"
    session.save()
    with locked():
        assert ann.get("/me/").status_code == 200
