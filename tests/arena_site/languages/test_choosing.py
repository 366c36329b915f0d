from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone, translation

from contests.models import Match, Report, Site
from tests import league
from tests.arena_site.members.test_reporting import DUEL, send, sides
from tests.contests.running import hall

pytestmark = pytest.mark.django_db
BOARDS = {"en-gb": ">Boards<", "de": ">Ranglisten<", "es": ">Rankings<"}


def browser(languages, **options):
    return Client(headers={"Accept-Language": languages}, **options)


def language_of(response):
    (found,) = [code for code, word in BOARDS.items() if word in response.text]
    assert f'<html lang="{found}"' in response.text
    return found


@pytest.mark.parametrize(
    ("asked", "given"),
    [
        ("de-AT,de;q=0.9,en;q=0.8", "de"),
        ("fr,es-419;q=0.8,en;q=0.5", "es"),
        ("en-US,en;q=0.9,de;q=0.8", "en-gb"),
        ("ja", "en-gb"),
        (";;q=,", "en-gb"),
    ],
)
def test_the_browser_chooses(asked, given):
    assert language_of(browser(asked).get("/")) == given
    assert translation.get_language() == "en-gb"


def test_a_page_cached_in_one_language_is_never_served_in_another(django_assert_num_queries):
    tags = {code: browser(code).get("/")["ETag"] for code in BOARDS}
    for code in BOARDS:
        others = ", ".join(tag for other, tag in tags.items() if other != code)
        by_cookie = browser("de")
        by_cookie.cookies["arena_language"] = code
        for visitor in (browser(code), by_cookie):
            page = visitor.get("/", headers={"If-None-Match": others})
            with django_assert_num_queries(1):
                unchanged = visitor.get("/", headers={"If-None-Match": tags[code]})
            assert (language_of(page), unchanged.status_code) == (code, 304)
            for reply in (page, unchanged):
                assert {"Accept-Language", "Cookie"} <= set(reply["Vary"].split(", "))


@pytest.mark.parametrize("visibility", ["public", "members"])
def test_the_visitor_chooses_with_no_token_or_login(visibility):
    Site.objects.update(visibility=visibility)
    visitor = browser("es", enforce_csrf_checks=True)
    for code in BOARDS:
        form = "application/x-www-form-urlencoded"
        page = visitor.post("/login/?next=%2Fme%2F&lang=es", f"lang={code}", form, follow=True)
        assert page.redirect_chain == [("/login/?next=%2Fme%2F", 303)]
        assert language_of(page) == language_of(visitor.get("/", follow=True)) == code


def test_an_address_names_its_language_and_changes_no_choice():
    visitor = browser("es")
    assert "Scannen und" in visitor.get("/tv/?lang=de").text
    assert "Scan to" in visitor.get("/tv/?lang=en").text
    assert "Escanea" in visitor.get("/tv/?lang=klingon").text
    assert not visitor.cookies


def test_the_admin_and_the_api_stay_english(boss):
    german = {"Accept-Language": "de"}
    assert 'lang="en-gb"' in boss.get("/admin/contests/match/", headers=german).text
    assert "There is no player" in boss.get("/api/v1/players/nobody", headers=german).text


def test_a_title_is_stored_in_english_whoever_confirms_the_result(member):
    league.category()
    ann, bob = member("Ann"), member("Bob")
    contest = hall.started("knockout", ["Ann", "Bob"], players_report=True)
    ann.cookies["arena_language"], bob.cookies["arena_language"] = "es", "de"
    assert "Guardado" in send(ann, f"/report/{contest.slug}/1/1/", ending="won").text
    confirm = f"/reports/{Report.objects.get().pk}/confirm/"
    assert "Bestätigt" in bob.post(confirm, follow=True).text
    assert Match.objects.get().title == f"{contest.name}: Final"


@pytest.mark.parametrize("language", ["de", "es"])
@pytest.mark.parametrize(
    ("typed", "scores"),
    [("2,5:1,5", (2.5, 1.5)), ("2.5-1.5", (2.5, 1.5)), ("11-9,7-11,11-5", (2, 1))],
)
def test_a_score_and_a_date_are_stored_as_they_were_meant(member, language, typed, scores):
    league.category()
    ann, bob = member("Ann"), member("Bob")
    ann.cookies["arena_language"] = bob.cookies["arena_language"] = language
    played = timezone.now().replace(second=0, microsecond=0) - timedelta(days=1)
    shown = send(ann, DUEL, score=typed, played=f"{played:%Y-%m-%dT%H:%M}").text
    assert ("2,5–1,5" in shown) == (scores[0] == 2.5)
    bob.post(f"/reports/{Report.objects.get().pk}/confirm/")
    match = Match.objects.get()
    assert sides(match) == [("Ann", 1, scores[0]), ("Bob", 2, scores[1])]
    assert match.played_at == played


def test_a_point_that_may_group_thousands_is_refused(member):
    league.category()
    ann, _bob = member("Ann"), member("Bob")
    assert "Tausender" in send(ann, f"{DUEL}&lang=de", score="1.200:1.100").text
    assert not Report.objects.exists()


def test_the_share_page_puts_the_chosen_language_in_the_address(client):
    league.category()
    assert (
        "/embed/categories/chess/?lang=es</textarea>"
        in client.get("/share/board/chess/?lang=es").text
    )
    assert "?lang=" not in browser("de").get("/share/board/chess/?lang=").text
