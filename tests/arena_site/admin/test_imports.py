import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import Permission
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from arena_site.imports import results
from arena_site.server import worker
from contests.models import Category, Import, Job, Match, StartingRating, Upload, UploadChunk, User
from tests.browser import scrolls_sideways, serious_axe_findings
from tests.contests.importing.logs import CLEAN, INPUTS, ratings

BACKEND = "django.contrib.auth.backends.ModelBackend"


def url(name, *args):
    return reverse(f"admin:contests_import_{name}", args=args)


@pytest.fixture
def log_in(client, db):
    def log_in(*permissions):
        user = User.objects.create(username=f"staff-{User.objects.count()}", is_staff=True)
        user.user_permissions.set(Permission.objects.filter(codename__in=permissions))
        client.force_login(user, BACKEND)

    return log_in


@pytest.fixture
def admin(client, db):
    user = User.objects.create_superuser("boss")
    client.force_login(user, BACKEND)
    return user


def upload(client, content, page="add"):
    file = SimpleUploadedFile("ladder.csv", content.encode())
    return client.post(url(page), {"file": file, "category": "Club"}, follow=True)


def answer(client, **choices):
    data = {"category": "Club", "system": "glicko2", "provisional": 30, **choices}
    return client.post(Upload.objects.get().get_absolute_url(), data, follow=True)


def test_nothing_is_stored_until_confirmed_and_then_the_file_is_deleted(client, admin):
    assert "Matches added: 6" in upload(client, CLEAN).text
    assert not Match.everything.exists()
    assert "4 of 4" in answer(client, confirm="1", provisional=5).text
    assert (len(ratings()), Import.objects.get().user) == (4, admin)
    assert Category.objects.get().rules.provisional_matches == 5
    assert not UploadChunk.objects.exists()


def test_errors_are_listed_by_line_as_text_and_can_be_skipped(client, admin):
    page = upload(client, CLEAN + "2025-04-06,Eve,Zoë,<b>,0\n").text
    assert "Line 8, column &quot;score1&quot;, value &quot;&lt;b&gt;&quot;" in page
    assert 'name="confirm"' not in page
    assert "Nothing was imported" in answer(client, confirm="1").text
    assert "Rows skipped: 1" in answer(client, skip_invalid="on").text
    answer(client, skip_invalid="on", confirm="1")
    assert Match.objects.count() == 6


def test_each_question_is_followed_by_the_field_that_answers_it(client, admin):
    def asked(page):
        return [field.name for field in page.context["form"].asked()]

    upload(client, CLEAN)
    page = answer(client, category="")
    assert asked(page) == ["category"]
    assert page.text.count('name="category"') == 1
    Upload.objects.all().delete()
    assert asked(upload(client, "date,winner,loser\n3/4/2025,Ann,Bob\n")) == []
    assert "4 March 2025" in answer(client, question_0="date-order=mdy").text
    Upload.objects.all().delete()
    page = upload(client, "date,winner,loser\n2025-03-04,Ann,Bob\n,Ann,Bob\n")
    assert asked(page) == ["date", "skip_invalid"]


def test_a_sites_only_category_is_offered(client, admin, load):
    load(CLEAN)
    assert client.get(url("add")).context["form"]["category"].value() == "Club"


def test_a_choice_changed_since_the_preview_is_previewed_first(client, admin):
    upload(client, CLEAN)
    assert "You changed a choice" in answer(client, confirm="1", lower_score_wins="on").text
    assert not Match.everything.exists()


def as_shown(page, **changes):
    """What a browser would send back."""
    values = {field.name: field.value() for field in page.context["form"]}
    return {name: value for name, value in values.items() if value} | changes


def test_answers_are_controls_and_serve_next_months_file(client, admin):
    content = "date,p1,p2,score1,score2\n3/4/2025,Ann,Bob,-1,0\n"
    page = upload(client, content)
    for said in ("date-order=dmy", "means=score:-1=forfeit"):
        assert f'value="{said}"' in page.text
        page = answer(client, **as_shown(page, question_0=said))
    assert "Bob beat Ann, 3 April 2025 (forfeit)" in page.text
    answer(client, **as_shown(page, confirm="1"))
    page = upload(client, content + "5/6/2025,Ann,Cy,2,-1\n")
    assert "Ann beat Cy, 5 June 2025 (forfeit)" in page.text
    assert 'name="question_0"' in answer(client, **as_shown(page, withdrawn="score:-1")).text


def test_a_changed_row_shows_both_versions_and_replacing_needs_permission(client, load, log_in):
    load(CLEAN)
    log_in("add_import")
    page = upload(client, CLEAN.replace("Björn,11,7", "Björn,7,11")).text
    assert "<dd>Björn beat Zoë 11–7" in page
    assert "<dd>Zoë beat Björn 11–7" in page
    assert answer(client, question_0="changed=2=replace").status_code == 403


def test_nothing_is_stored_that_the_preview_did_not_show(client, admin, load):
    load(CLEAN)
    upload(client, CLEAN + "2025-04-06,Eve,Zoë,1,0\n")
    results.undo_import(lambda *_: None, Import.objects.get().pk)
    assert "changed since the preview" in answer(client, confirm="1").text
    assert not Match.everything.exists()


def test_a_roster(client, admin):
    upload(client, "Member,Level\nAnn,1700\n", page="roster")
    assert "<td>Ann</td><td>1700</td>" in answer(client, column_1="rating").text
    answer(client, column_1="rating", confirm="1")
    assert StartingRating.objects.get().rating == 1700


def test_long_work_goes_to_the_worker(client, admin, run_jobs, monkeypatch):
    monkeypatch.setattr(results, "QUICK_BYTES", -1)
    assert "Waiting" in upload(client, CLEAN).text
    run_jobs()
    answer(client, confirm="1")
    answer(client, confirm="1")
    assert (Match.everything.count(), Job.objects.filter(state="waiting").count()) == (0, 1)
    run_jobs()
    assert "Matches added: 6" in client.get(Job.objects.first().get_absolute_url()).text
    client.post(url("undo", Import.objects.get().pk))
    run_jobs()
    assert not Match.everything.exists()


def test_export(client, admin, load):
    load(CLEAN)
    download = url("download", Category.objects.get().pk)
    assert download in client.get(url("export")).text
    load(b"".join(client.get(download).streaming_content), category="copy")
    assert ratings("copy") == ratings()


def test_an_unconfirmed_file_is_forgotten(client, admin):
    upload(client, CLEAN)
    Upload.objects.update(created_at=timezone.now() - timedelta(days=2))
    worker.sweep()
    assert not UploadChunk.objects.exists()


def test_a_file_is_kept_while_its_job_waits(client, admin, run_jobs, monkeypatch):
    monkeypatch.setattr(results, "QUICK_BYTES", -1)
    upload(client, CLEAN)
    Upload.objects.update(created_at=timezone.now() - timedelta(days=2))
    worker.sweep()
    run_jobs()
    assert "Matches added: 6" in Upload.objects.get().preview["counts"]


@pytest.mark.parametrize(
    ("name", "controls"),
    [
        ("continuation-row", ["split"]),
        ("form-with-zone", ["zone", "skip_invalid"]),
        ("underscore-time", ["date_format", "skip_invalid"]),
        ("own-log", ["player"]),
        ("three-way-tie", ["date"]),
    ],
)
def test_the_page_has_controls_in_place_of_options(client, admin, name, controls):
    page = upload(client, (INPUTS / "pitfalls" / f"{name}.csv").read_text())
    assert [field.name for field in page.context["form"].asked()] == controls
    assert not re.search("--[a-z]", page.text)


def test_every_page_needs_its_permission(client, admin, load, log_in):
    load(CLEAN)
    upload(client, CLEAN)
    source, waiting = Import.objects.get().pk, Upload.objects.get().pk
    log_in("add_match", "change_match", "view_match")
    for address in (
        *map(url, ["changelist", "add", "roster", "export"]),
        *(url("review", waiting), url("change", source), url("undo", source)),
        url("download", Category.objects.get().pk),
    ):
        assert client.post(address).status_code == 403, address
    log_in("add_import")
    assert client.get(url("review", waiting)).url == url("add")


def test_importing_gives_no_other_powers(client, log_in):
    log_in("add_import")
    upload(client, CLEAN)
    assert answer(client, confirm="1").status_code == 403
    assert answer(client, changed="replace").status_code == 403
    assert not Category.objects.exists()


@pytest.mark.browser
def test_upload_map_import_and_undo_on_a_phone(open_page, admin):
    page = open_page(admin)
    page.goto(url("add"))
    page.get_by_label("File").set_input_files(INPUTS / "refuse-unknown-columns.csv")
    page.get_by_label("Category").fill("Club")
    page.get_by_role("button", name="Read the file").click()
    choices = {"Rot": "side1", "Gelb": "side2", "Tore Rot": "score1", "Tore Gelb": "score2"}
    for column, field in choices.items():
        page.get_by_label(column, exact=True).select_option(field)
    page.get_by_role("button", name="Read it again").click()
    page.get_by_text("Zoë beat Björn 11–7, 1 March 2025").wait_for()
    assert (page.problems, scrolls_sideways(page)) == ([], False)
    assert serious_axe_findings(page) == []
    page.problems.clear()  # axe styles elements to measure them, which the policy reports
    page.get_by_role("button", name="Import", exact=True).click()
    page.get_by_text("Undo this import").click()
    assert Match.objects.count() == 6
    page.get_by_role("button", name="Yes, undo it").click()
    page.get_by_text("The import has been undone.").wait_for()
    assert not Match.everything.exists()
