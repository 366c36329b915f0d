"""The rest of a busy site: players who report, a program that runs contests, and a webhook."""

import json
import random
import re
from collections import defaultdict
from contextlib import contextmanager
from itertools import count
from urllib.parse import urlencode

from django.utils.text import slugify

from tests.arena_site.announcements.listeners import Hook
from tests.arena_site.server.bots import NAMES
from tests.arena_site.server.site import eventually

CSRF_TOKEN = "x" * 32


class Scripted:
    """Follows `script`, which yields each request and is sent the text of its answer."""

    def __init__(self, site):
        self.site, self.steps = site, self.script()
        # The winner and the loser of each game that has been acknowledged.
        self.acknowledged = []
        self.in_a_game = False
        self.request = next(self.steps)

    def act(self):
        """Send the next request, or the last again if it had no answer. True if answered."""
        status, text = self.site.request(*self.request)
        if status:
            assert status in {200, 201}, (status, text)
            self.request = self.steps.send(text)
        return bool(status)

    def assert_stored_once(self):
        while self.in_a_game:
            assert self.act()
        stored = self.site.sql(
            "SELECT player.name FROM contests_match m"
            " JOIN contests_category category ON category.id = m.category_id"
            " JOIN contests_participant p ON p.match_id = m.id"
            " JOIN contests_player player ON player.id = p.player_id"
            f" WHERE category.slug = '{self.category}' ORDER BY m.id, p.place"
        )
        assert stored == [(name,) for game in self.acknowledged for name in game]


class Players(Scripted):
    """Each reports a win on their own page, and the loser confirms it."""

    category = "ladder"

    def __init__(self, site, sessions):
        self.sessions = sessions
        super().__init__(site)

    def script(self):
        # No pair meets twice, and nobody reaches the hour's limit of reports.
        for gap in range(1, len(NAMES) // 2):
            for winner, loser in zip(NAMES, NAMES[gap:] + NAMES[:gap], strict=True):
                self.in_a_game = True
                form = f"/report/?category=ladder&side={slugify(winner)}&side={slugify(loser)}"
                yield self._as(winner, form, {"ending": "won"})
                page = yield self._as(loser, "/me/")
                [confirm] = re.findall(r"/reports/\d+/confirm/", page)
                yield self._as(loser, confirm, {})
                self.acknowledged.append((winner, loser))
                self.in_a_game = False
                yield self._as(winner, "/me/")
        while True:
            yield self._as(NAMES[0], "/me/")

    def _as(self, name, path, form=None):
        cookies = {"Cookie": f"sessionid={self.sessions[name]}; csrftoken={CSRF_TOKEN}"}
        if form is None:
            return path, None, "GET", cookies
        body = urlencode(form | {"csrfmiddlewaretoken": CSRF_TOKEN}).encode()
        return path, body, "POST", cookies

    def assert_stored_once(self):
        super().assert_stored_once()
        states = self.site.sql("SELECT state FROM contests_report")
        assert states == [("accepted",)] * len(self.acknowledged)


class Organiser(Scripted):
    """Runs one knockout after another through the API."""

    category = "cups"

    def __init__(self, site, token):
        self.token, self.keys, self.draw = token, count(), random.Random(1)
        super().__init__(site)

    def script(self):
        for number in count():
            slug = f"cup-{number}"
            entrants = [[name] for name in self.draw.sample(NAMES, 5)]
            draft = {"name": slug, "category": "cups", "format": "knockout", "entrants": entrants}
            yield self._api("PUT", f"contests/{slug}", draft)
            yield self._api("POST", f"contests/{slug}/start")
            while tables := json.loads((yield self._api("GET", f"contests/{slug}/ready")))["items"]:
                order = self.draw.sample(tables[0]["sides"], 2)
                names = [side["players"][0]["name"] for side in order]
                sides = [{"players": [name], "place": n} for n, name in enumerate(names, 1)]
                self.in_a_game = True
                yield self._api("POST", "matches", {"contest": slug, "sides": sides})
                self.acknowledged.append(names)
                self.in_a_game = False
            yield self._api("POST", f"contests/{slug}/finish")
            standings = json.loads((yield self._api("GET", f"contests/{slug}/standings")))
            assert standings["items"][0]["entrant"]["name"] == names[0]
            assert len(self.acknowledged) == 4 * (number + 1)

    def _api(self, method, path, body=None):
        headers = {
            "Authorization": f"Bearer {self.token}",
            "Idempotency-Key": f"c{next(self.keys)}",
        }
        return f"/api/v1/{path}", body, method, headers


@contextmanager
def busy_club(site, token):
    """Gives the clients. At its end, their games are stored once, and every match announced."""
    hook = Hook().start()
    try:
        site.env["no_proxy"] = "127.0.0.1"
        sessions = site.python(
            "import json; from tests import league, logins\n"
            "from tests.arena_site.announcements.listeners import add_receiver\n"
            "league.category('ladder'); league.category('cups')\n"
            f"add_receiver({hook.url!r}, topics=['results'])\n"
            "users = [User.objects.create_user(p.slug, player=p) for p in Player.objects.all()]\n"
            "keys = {u.player.name: logins.logged_in(u).session.session_key for u in users}\n"
            "print(json.dumps(keys))"
        )
        clients = [Players(site, sessions), Organiser(site, token)]
        yield clients
        for client in clients:
            client.assert_stored_once()
        _assert_announced_once(site, hook)
    finally:
        hook.stop()


def _assert_announced_once(site, hook):
    """An event may come again after a kill, but under the same id."""
    stored = {pk for (pk,) in site.sql("SELECT id FROM contests_match")}

    def announced():
        events = defaultdict(set)
        for event in hook.events:
            if event["type"] == "results.recorded":
                for pk in event["data"]["match_ids"]:
                    events[pk].add(event["id"])
        return events

    eventually(lambda: set(announced()) >= stored, seconds=600)
    assert {pk: len(ids) for pk, ids in announced().items()} == dict.fromkeys(stored, 1)
