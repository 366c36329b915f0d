import pytest
from django.contrib.sessions.models import Session
from django.test import Client

from contests.models import Match
from tests import league
from tests.arena_site.admin.pages import ADD, field, said, stored, values

BACKEND = "django.contrib.auth.backends.ModelBackend"
LOGIN = {"username": "admin", "password": "password"}


@pytest.fixture
def phone(admin_user):
    """Logged in by the form, with a result typed and not yet sent."""
    league.category(), league.player("Ann"), league.player("Bob")
    client = Client(enforce_csrf_checks=True)
    log_in(client)
    client.typed = values(client.get(ADD)) | field("Ann", "Bob") | {"outcome": "second"}
    Session.objects.all().delete()
    return client


def log_in(client):
    client.post("/admin/login/", values(client.get("/admin/login/"), "login-form") | LOGIN)


def test_what_was_typed_outlasts_an_expired_login_and_a_wrong_password(phone):
    page = phone.post(ADD, phone.typed)
    assert "Your login has expired" in said(page)
    for password in ("wrong", "password"):
        page = phone.post("/admin/resume/", values(page, "resume") | LOGIN | {"password": password})
    assert f'action="{ADD}"' in page.text
    assert not Match.objects.exists()
    phone.post(ADD, values(page, "resume"))
    assert stored() == [("Ann", 2, None), ("Bob", 1, None)]


def test_after_a_login_in_another_tab_only_the_sites_own_page_is_kept(phone):
    log_in(phone)
    for headers in ({}, {"Origin": "http://elsewhere.example"}):
        assert phone.post(ADD, phone.typed, headers=headers).status_code == 403
    page = phone.post(ADD, phone.typed, headers={"Origin": "http://testserver"})
    phone.post(ADD, values(page, "resume"))
    assert Match.objects.count() == 1


def test_a_password_is_not_kept(phone):
    page = phone.post("/admin/contests/user/add/", phone.typed | {"password1": "sesame"})
    assert "Nothing was saved" in said(page)
    assert "sesame" not in page.text


def test_a_form_that_was_stored_before_the_login_went_is_not_stored_again(phone):
    log_in(phone)
    typed = phone.typed | values(phone.get(ADD)) | field("Ann", "Bob") | {"outcome": "second"}
    phone.post(ADD, typed)
    Session.objects.all().delete()
    page = phone.post("/admin/resume/", values(phone.post(ADD, typed), "resume") | LOGIN)
    again = phone.post(ADD, values(page, "resume"), follow=True)
    assert "already been sent" in said(again)
    assert Match.objects.count() == 1


def test_nor_by_the_next_person_to_log_in_on_that_browser(phone, django_user_model):
    log_in(phone)
    typed = phone.typed | {"csrfmiddlewaretoken": values(phone.get(ADD))["csrfmiddlewaretoken"]}
    phone.post(ADD, typed)
    phone.logout()
    phone.force_login(django_user_model.objects.create_superuser("next"), BACKEND)
    page = phone.post(ADD, typed, headers={"Origin": "http://testserver"})
    assert "It counts once" in said(phone.post(ADD, values(page, "resume"), follow=True))
    assert Match.objects.count() == 1


def test_what_was_typed_outlasts_the_cookies(phone):
    phone.cookies.clear()
    page = phone.post(ADD, phone.typed, headers={"Origin": "http://testserver"})
    page = phone.post("/admin/resume/", values(page, "resume") | LOGIN)
    phone.post(ADD, values(page, "resume"))
    assert Match.objects.count() == 1
