"""Finds every admin form, button and action by following links, so that none can be forgotten."""

import re
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field, replace
from html.parser import HTMLParser
from urllib.parse import urljoin, urlsplit

from django.contrib import messages
from django.db import connection, transaction

from contests.models import StartingRating, Token, User
from contests.players.merging import merge_players
from contests.results import correct_match, result_of
from tests import league
from tests.contests.running import hall

BOOKKEEPING = {"django_session", "django_admin_log", "contests_answeredpost"}
ADDING = ("/add/", "/password/", "/flag/check/")
# What a person would type where a form opens empty. Any other text box gets a word.
TYPED = {
    "side1_player1": "Ann",
    "side2_player1": "Bob",
    "player": "Cat",
    "names": "Eve",
    "rating": "1600",
    "password1": "horse-battery-9",
    "password2": "horse-battery-9",
}


@dataclass
class Form:
    action: str
    values: dict = field(default_factory=dict)
    # What could go in each box that opens empty.
    blanks: dict = field(default_factory=dict)
    # The boxes in which to make an edit.
    words: list = field(default_factory=list)
    buttons: list = field(default_factory=list)


class Page(HTMLParser):
    def __init__(self, url, response):
        super().__init__()
        self.url, self.links, self.forms, self.form, self.box = url, [], [], None, None
        if "html" in response.get("Content-Type", "") and not response.streaming:
            self.feed(response.text)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "a" and given.get("href"):
            self.links.append(urljoin(self.url, given["href"]).partition("#")[0])
        elif tag == "form" and given.get("method") == "post":
            self.form = Form(urljoin(self.url, given.get("action") or "").partition("#")[0])
            if "logout" not in self.form.action:
                self.forms.append(self.form)
        elif self.form and "disabled" not in given and "__prefix__" not in given.get("name", ""):
            self.read_control(self.form, tag, given)

    def read_control(self, form, tag, given):
        name, kind, value = given.get("name"), given.get("type"), given.get("value") or ""
        if kind == "submit" or (tag == "button" and not kind):
            if name not in {"_continue", "_addanother", "index", "reshape"}:
                form.buttons.append({name: value} if name else {})
        elif tag in {"select", "textarea"}:
            self.box = name
            form.values[name] = [""]
            if tag == "textarea" and name in TYPED:
                form.blanks[name] = TYPED[name]
        elif tag == "option" and self.box == "action":
            form.buttons += [{"action": value, "index": "0"}] if value else []
        elif tag == "option" and self.box:
            if "selected" in given:
                form.values[self.box] = [value]
            if value and self.box in {"category", "user", "destination", "format"}:
                form.blanks[self.box] = value
        elif kind in {"radio", "checkbox"} and name:
            if "checked" in given:
                form.values.setdefault(name, []).append(value or "on")
            elif kind == "radio" or name == "_selected_action":
                form.blanks.setdefault(name, value)
        elif tag == "input" and name:
            form.values.setdefault(name, []).append(value)
            if kind in {"text", "number"} and (value or name == "title") and "player" not in name:
                form.words.append(name)
            if name in TYPED or "required" in given:
                form.blanks[name] = TYPED.get(name, "3" if kind == "number" else "Fresh")

    def handle_data(self, text):
        if self.form and self.lasttag == "textarea" and self.box:
            self.form.values[self.box] = [text.strip()]

    def handle_endtag(self, tag):
        self.form = None if tag == "form" else self.form
        self.box = None if tag in {"select", "textarea"} else self.box


def filled(form, button):
    empty = {name: [v] for name, v in form.blanks.items() if not any(form.values.get(name, []))}
    return form.values | empty | button


def stored():
    found = {}
    with connection.cursor() as cursor:
        for table in set(connection.introspection.table_names()) - BOOKKEEPING:
            columns = "name, time_zone" if table == "contests_site" else "*"
            cursor.execute(f'SELECT {columns} FROM "{table}" ORDER BY 1')
            found[table] = cursor.fetchall()
    return found


def changes(before):
    return sorted(table for table, rows in stored().items() if rows != before[table])


@contextmanager
def undone(client):
    cookies = deepcopy(client.cookies)
    with transaction.atomic():
        yield
        transaction.set_rollback(True)
    client.cookies = cookies


def admin_pages(client, contests, merge):
    """One page of each kind, and every page of each contest, since those differ by format."""
    queue, met = [merge, "/admin/"], set()
    for url in queue:
        path = urlsplit(url).path
        kind = path if path.startswith(contests) else re.sub(r"\d+", "N", path)
        if url.startswith("/admin/") and kind not in met:
            met.add(kind)
            response = client.get(url)
            page = Page(url, response)
            queue += [urljoin(url, response.url)] if response.status_code == 302 else page.links
            if page.forms:
                yield page


def filled_in(client, form, button):
    """The form, filled in, and taken past any question up to the post that acts."""
    address, data = form.action, filled(form, button)
    if "index" in button:
        with undone(client):
            asked = Page(address, client.post(address, data)).forms
        if asked:
            return asked[0].action, filled(asked[0], asked[0].buttons[0]), []
    return address, data, form.words


def complaints(response):
    said = messages.get_messages(response.wsgi_request)
    return [str(message) for message in said if message.level >= messages.WARNING]


def small_site():
    chess, _go = league.category("chess"), league.category("go")
    for names in [("Ann", "Bob"), ("Cat", "Dan")]:
        league.play(chess, *names)
    merge_players(duplicate=league.player("Anne"), survivor=league.player("Ann"))
    twins = league.player("Eve").pk, league.player("Aaron").pk
    StartingRating.objects.create(player=league.player("Dan"), category=chess, rating=1400)
    Token(user=User.objects.create_user("aardvark", is_staff=True), name="Bot").issue()
    names = ["Ann", "Bob", "Cat", "Dan"]
    contests = [hall.draft(names, slug="draft"), hall.started("swiss", names, slug="swiss")]
    hall.play_round(contests[1])
    match = league.play(chess, "Ann", "Dan")
    correct_match(match, replace(result_of(match), title="Final"))
    # No link leads to a merge's preview: it is reached by a search.
    merge = "/admin/contests/merge/new/?duplicate={}&survivor={}".format(*twins)
    return tuple(f"/admin/contests/contest/{contest.pk}/" for contest in contests), merge


def test_no_form_acts_twice_or_undoes_a_change_that_its_page_never_showed(boss):
    pages = list(admin_pages(boss, *small_site()))
    faults, acted, before = [], set(), stored()
    for page in pages:
        tried = set()
        for form in page.forms:
            for button in form.buttons:
                if (kind := (form.action, *form.values, *button, button.get("action"))) in tried:
                    continue
                tried.add(kind)
                with undone(boss):
                    found = list(try_twice_and_stale(boss, page.url, form, button, before, acted))
                faults += [(page.url, button, fault) for fault in found]
    assert faults == []
    assert len(acted) >= 45


def try_twice_and_stale(client, url, form, button, before, acted):
    address, data, words = filled_in(client, form, button)
    # The same page opened in another tab differs only in how its token is masked.
    stale = data | {"csrfmiddlewaretoken": ["another rendering"]}
    edit = {words[0]: "7"} if words else {}
    client.cookies.pop("messages", None)
    first = client.post(address, data | edit)
    if not changes(before):
        return
    acted.add((url, str(button)))

    before = stored()
    client.cookies.pop("messages", None)
    again = client.post(address, data | edit)
    if wrote := changes(before):
        yield f"sent twice, it wrote {wrote}"
    if again.status_code != 302 or complaints(again):
        yield f"sent twice, it said {again.status_code} {complaints(again)}"
    elif first.status_code == 302 and urlsplit(again.url).path != urlsplit(first.url).path:
        yield f"sent twice, it led to {again.url}"

    # A second page may add a second thing. It may not do the same deed again, or take an edit back.
    if not url.endswith(ADDING):
        before = stored()
        late = client.post(address, stale)
        if late.status_code >= 400 or (wrote := changes(before)):
            yield f"from a stale page, it said {late.status_code} and wrote {wrote}"
