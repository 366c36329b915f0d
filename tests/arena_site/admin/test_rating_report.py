import pytest
from django.contrib.auth.models import Permission
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from contests.models import Contest, Match, User
from tests.contests.importing.logs import INPUTS
from tests.contests.running.hall import draft, started
from tests.league import category

pytestmark = pytest.mark.django_db(transaction=True)

REPORT = (INPUTS / "swiss.trf").read_bytes()


def url(contest, page):
    return reverse(f"admin:contests_contest_{page}", args=[contest.pk])


def test_an_upload_is_published_and_only_its_organisers_get_the_birth_dates(admin_client, client):
    form = {"name": "Spring Open", "category": category().pk, "final": "on"}

    def upload(content):
        file = {"file": SimpleUploadedFile("open.txt", content)}
        return admin_client.post(reverse("admin:contests_contest_import"), form | file)

    assert "line 16: Round 1" in upload(REPORT.replace(b"3 w 1", b"3 w 0")).text
    assert upload(REPORT).status_code == 302
    assert "already here as Spring Open" in upload(REPORT + b"\n").text
    contest = Contest.objects.get()
    assert Match.objects.count() == 6

    page = admin_client.get(url(contest, "standings")).text
    assert url(contest, "trf") in page
    assert "Players without a FIDE id: 1." in page
    download = admin_client.get(url(contest, "trf"))
    assert download.content == REPORT.replace(b"\n", b"\r\n")
    assert download["Content-Disposition"] == 'attachment; filename="spring-open.trf"'
    assert "no-store" in download["Cache-Control"]

    for address in (contest.get_absolute_url(), "/api/v1/contests/spring-open"):
        assert "1990" not in client.get(address, follow=True).text
    assert client.get(url(contest, "trf")).url.startswith("/admin/login/")
    helper = User.objects.create(username="helper", is_staff=True)
    client.force_login(helper, "django.contrib.auth.backends.ModelBackend")
    for permission in ("change_contest", "view_player"):
        helper.user_permissions.set(Permission.objects.filter(codename=permission))
        assert client.get(url(contest, "trf")).status_code == 403


def test_a_knockout_has_no_report(admin_client):
    contest = started("knockout", "ABCD")
    assert url(contest, "trf") not in admin_client.get(url(contest, "standings")).text
    assert "Only a Swiss" in admin_client.get(url(contest, "trf"), follow=True).text


@pytest.mark.parametrize("page", ["entrants", "change"])
def test_the_choice_of_dutch_pairing_says_that_arena_is_not_endorsed(admin_client, page):
    assert "not FIDE-endorsed" in admin_client.get(url(draft("ABCD"), page)).text
