"""The demo's pages in a pseudo-language: German, with every translation in brackets."""

import re
from functools import cache
from html import unescape
from html.parser import HTMLParser
from urllib.parse import parse_qsl, urlsplit

import pytest
from django.apps import apps
from django.urls import resolve
from django.utils.translation.trans_real import DjangoTranslation
from django_countries import countries

from arena_site import demo
from arena_site.pages import formatting
from contests.models import Category, Player
from tests.logins import logged_in

FOR_PEOPLE = {"title", "alt", "aria-label", "placeholder", "label", "data-copy", "data-unit"}
# Mixed, or different on each request.
NOT_COMPARED = {"lang", "content", "aria-current"}
BRACKETED = re.compile("⟦[^⟦⟧]*⟧")
WORD = re.compile(r"[^\W\d_]{2,}")
IN_ANY_LANGUAGE = {"English", "Deutsch", "Español", "http", "testserver", "report", "Kosovo"}


def bracketing(translate):
    def bracketed(self, message, *more):
        text = translate(self, message, *more)
        is_known = self._catalog.get(message) or self._catalog.get((message, 0))
        return f"⟦{text}⟧" if is_known and self.language() == "de" else text

    return bracketed


@pytest.fixture
def pseudo_language(monkeypatch):
    for name in ("gettext", "ngettext"):
        monkeypatch.setattr(DjangoTranslation, name, bracketing(getattr(DjangoTranslation, name)))
    # Translations that a process keeps must neither come from other tests nor reach them.
    monkeypatch.setattr(formatting, "_day_text", cache(formatting._day_text.__wrapped__))
    monkeypatch.setattr(countries, "_iter_cache", {}, raising=False)


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.text, self.for_machines = "", []
        self.feed(
            re.sub(
                r"<textarea readonly.*?</textarea>|<input[^>]*name=\"(?:csrf|_seen)[^>]*>",
                "",
                markup,
            )
        )

    def handle_starttag(self, tag, attributes):
        for name, value in attributes:
            if name in FOR_PEOPLE:
                self.text += f" {value} "
            elif name not in NOT_COMPARED:
                self.for_machines.append((tag, name, value))

    def handle_data(self, data):
        self.text += f" {data} "

    def untranslated_words(self):
        text, count = self.text, 1
        while count:
            text, count = BRACKETED.subn(" ", text)
        return set(WORD.findall(text))


def users_words():
    """Whatever the demo's people wrote, and the initials on their avatars."""
    fields = "name title description team organisation note username time_zone problem federation"
    texts = [
        text
        for model in apps.get_app_config("contests").get_models()
        for field in model._meta.concrete_fields
        if field.name in fields.split()
        for text in model._base_manager.values_list(field.name, flat=True).distinct()
    ]
    return set(WORD.findall(" ".join(map(str, texts))))


def one_of_each_kind(client, waiting):
    """Each route with each set of parameters, for every category and contest."""
    seen = set()
    while waiting:
        address = waiting.pop(0)
        parts = urlsplit(address)
        route = resolve(parts.path)
        query = frozenset(x if x[0] == "view" else x[0] for x in parse_qsl(parts.query))
        is_each = route.url_name in ("category", "contest", "how-ratings-work", "my-entry")
        kind = route.view_name, query, route.kwargs.get("slug") if is_each else None
        if kind not in seen or parts.fragment == "always":
            seen.add(kind)
            page = client.get(address, follow=True)
            assert page.status_code in (200, 403), address
            if not page["Content-Type"].startswith("image/webp"):
                yield address, page
                links = re.findall(r'(?:href|src|hx-get)="([/?][^"#]*)', page.text)
                links = [parts.path + x if x[0] == "?" else x for x in map(unescape, links)]
                waiting += [x for x in links if not re.match("/(admin|api|static|changes)/", x)]


@pytest.mark.django_db
@pytest.mark.usefixtures("pseudo_language")
def test_people_read_only_translations_and_machines_the_same_as_in_english():
    demo.create_demo()
    client = logged_in(Player.objects.filter(user__isnull=False).earliest("pk").user)
    allowed = users_words() | IN_ANY_LANGUAGE
    slugs = list(Player.objects.filter(user__isnull=False).values_list("slug", flat=True))
    starts = ["/", "/login/", "/logout/", "/password/", "/me/marks/"]
    for category in Category.objects.all():
        starts.append(f"{category.matches.latest('played_at').get_absolute_url()}#always")
        sides = "&".join(f"side={slug}" for slug in slugs[:2])
        starts.append(f"/report/?category={category.slug}&{sides}#always")
    unmarked, routes = {}, set()
    for address, english in one_of_each_kind(client, starts):
        german = client.get(address, headers={"Accept-Language": "de"}, follow=True)
        routes.add(german.resolver_match.url_name)
        if english["Content-Type"].startswith(("text/html", "image/svg")):
            page = Page(german.text)
            assert sorted(page.for_machines, key=str) == sorted(
                Page(english.text).for_machines, key=str
            ), address
            words = {word for word in page.untranslated_words() - allowed if not word[:2].isupper()}
            unmarked |= dict.fromkeys(words, address)
        else:
            assert german.content == english.content, address
    assert unmarked == {}
    assert routes >= {"tv", "contest", "contest-csv", "season", "player", "compare", "me", "match"}
