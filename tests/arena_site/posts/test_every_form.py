"""Finds every admin form, button and action by following links, so that none can be forgotten."""

import re
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field, replace
from html.parser import HTMLParser
from urllib.parse import urljoin, urlsplit

from django.contrib import messages
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction

from contests.core.progress import no_progress
from contests.models import StartingRating, Submission, Token, User
from contests.players.merging import merge_players
from contests.results import correct_match, result_of
from ratings import backtests, fair_play
from tests import league
from tests.contests.running import hall
from tests.ratings.clubs import club_with_home_advantage, settled_club, throw

BOOKKEEPING = {"django_session", "django_admin_log", "contests_answeredpost"}
IMPORTS = "/admin/contests/import/"
ADDING = ("/add/", "/password/", "/flag/check/")
# What a person would type where a form opens empty. Any other text box gets a word.
TYPED = {
    "side1_player1": "Ann",
    "side2_player1": "Bob",
    "player": "Cat",
    "names": "Eve",
    "rating": "1600",
    "minute": "20",
    "best_of": "5",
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
            self.box, self.is_first_option = name, "multiple" not in given
            form.values[name] = [""]
            if tag == "textarea" and name in TYPED:
                form.blanks[name] = TYPED[name]
        elif tag == "option" and self.box == "action":
            form.buttons += [{"action": value, "index": "0"}] if value else []
        elif tag == "option" and self.box:
            if "selected" in given or self.is_first_option:
                form.values[self.box] = [value]
            self.is_first_option = False
            if value and self.box in {"category", "user", "destination", "format", "entrant"}:
                form.blanks[self.box] = value
        elif kind in {"radio", "checkbox"} and name:
            if "checked" in given:
                form.values.setdefault(name, []).append(value or "on")
            elif kind == "radio" or name in {"_selected_action", "out"}:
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


def admin_pages(client, starts, contests=(), within="/admin/"):
    """One page of each kind, and every page of each contest, since those differ by format."""
    queue, met = list(starts), set()
    for url in queue:
        path = urlsplit(url).path
        kind = path if path.startswith(contests) else re.sub(r"\d+", "N", path)
        if url.startswith(within) and kind not in met:
            met.add(kind)
            response = client.get(url)
            page = Page(url, response)
            queue += [urljoin(url, response.url)] if response.status_code == 302 else page.links
            if page.forms:
                yield page


def filled_in(client, form, button):
    """The form, filled in, and taken past any question up to the post that acts."""
    if "/import/review/" in form.action:
        return form.action, form.values | button, []  # any other choice only reads the file again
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
    return [merge, "/admin/"], addresses(contests)


def addresses(contests):
    return tuple(f"/admin/contests/contest/{contest.pk}/" for contest in contests)


def test_no_form_acts_twice_or_undoes_a_change_that_its_page_never_showed(boss):
    assert len(walk(boss, admin_pages(boss, *small_site()))) >= 45


def test_nor_does_one_of_a_battle_royale_or_a_judged_contest(boss):
    names = ["Ann", "Bob", "Cat", "Dan"]
    royale, icpc = (hall.started(each, names, slug=each) for each in ("royale", "icpc"))
    royale.entrants.filter(pk=hall.entrant(royale, "Dan").pk).update(out_in=1)
    for name in names[:2]:
        Submission.objects.create(
            entrant=hall.entrant(icpc, name), problem="A", minute=5, verdict="AC"
        )
    own = addresses([royale, icpc])
    pages = admin_pages(boss, [f"{address}entrants/" for address in own], own, own)
    assert {"out", "correct", "add", "rejudge", "delete", "finish"} <= pressed(walk(boss, pages))


def test_nor_does_one_for_check_in_or_substitutes(boss):
    contest = hall.teams("knockout")
    own = addresses([contest, hall.draft(["Ann", "Bob"], slug="draft")])
    team = f"{own[0]}team/?entrant={hall.entrant(contest, 'A1').pk}&round=1"
    league.player("Eve")
    pages = [Page(url, boss.get(url)) for url in (team, f"{own[1]}check_in/")]
    assert {"add", "remove", "present"} <= pressed(walk(boss, pages))


def test_nor_does_one_of_a_series(boss):
    series = hall.started("series", "ABC", games=1)
    hall.game(series, "ABC")
    own = addresses([series])
    pages = admin_pages(boss, [f"{own[0]}games/"], own, own)
    assert {"save", "delete", "preset", "finish"} <= pressed(walk(boss, pages))


def test_nor_does_a_flags_decision(boss):
    club = settled_club()
    throw(club)
    [flag] = fair_play.scan(club)
    url = flag.get_absolute_url()
    acted = walk(boss, admin_pages(boss, [url], within=url))
    boss.post(url, {"decision": "bar"})
    acted |= walk(boss, admin_pages(boss, [url], within=url))
    assert pressed(acted) >= {"dismiss", "void", "bar", "lift"}


def test_nor_does_adopting_tuned_rules_or_going_back(boss):
    club = club_with_home_advantage(150)
    backtest = backtests.run_backtest(club, no_progress)
    url = backtest.get_absolute_url()
    acted = walk(boss, admin_pages(boss, [url], within=url))
    backtests.adopt(club, backtest.stamp)
    acted |= walk(boss, admin_pages(boss, [url], within=url))
    assert pressed(acted) >= {"adopt", "restore"}


def test_nor_does_an_imports_review_or_its_undoing(boss):
    def review(row):
        file = SimpleUploadedFile("a.csv", b"date,winner,loser\n2025-04-01," + row)
        return boss.post(f"{IMPORTS}add/", {"file": file, "category": "Chess"}).url

    url = review(b"Ann,Bob")
    boss.post(url, Page(url, boss.get(url)).forms[0].values | {"confirm": "1"})
    pages = admin_pages(boss, [review(b"Cat,Dan"), IMPORTS], within=IMPORTS)
    acted = walk(boss, pages)
    assert pressed(acted) >= {"confirm", "discard"}
    assert any(url.endswith("/change/") for url, _button in acted)


def pressed(acted):
    return {word for _url, button in acted for word in button}


def walk(client, pages):
    """Asserts that no form is at fault, and returns the buttons that changed something."""
    pages = list(pages)
    faults, acted, before = [], set(), stored()
    for page in pages:
        tried = set()
        for form in page.forms:
            for button in form.buttons:
                deed = button.get("action") or button.get("decision")
                if (kind := (form.action, *form.values, *button, deed)) in tried:
                    continue
                tried.add(kind)
                with undone(client):
                    found = list(try_twice_and_stale(client, page.url, form, button, before, acted))
                faults += [(page.url, button, fault) for fault in found]
    assert faults == []
    return acted


def try_twice_and_stale(client, url, form, button, before, acted):
    address, data, words = filled_in(client, form, button)
    # The same page opened in another tab differs only in how its token is masked.
    stale = data | {"csrfmiddlewaretoken": ["another rendering"]}
    edit = {words[0]: "7"} if words else {}
    client.cookies.pop("messages", None)
    first = client.post(address, data | edit)
    if not changes(before):
        return
    acted.add((url, (*button, *button.values())))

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
