"""Clients that post and correct results through the API, and remember what was acknowledged."""

import json
import os
import random
from datetime import UTC, datetime, timedelta

FULL_SIZE = bool(os.environ.get("CI"))
CATEGORIES = ["chess", "go"]
NAMES = [f"Player {number}" for number in range(40)]
PAGES = ["/", "/categories/chess/", "/categories/go/?q=1", "/players/player-1/", "/healthz"]


def prepare(site):
    """Set up the categories and a first result, and return a token that may do anything."""
    site.env["ARENA_API_WRITES_PER_MINUTE"] = "100000"
    return site.python(
        "import json; from tests import league\n"
        f"for slug in {CATEGORIES}: league.category(slug, 'glicko2')\n"
        f"for name in {NAMES}: league.player(name)\n"
        "user = User.objects.create_superuser('admin')\n"
        "print(json.dumps(Token(user=user, name='bot').issue()))"
    )


class Bot:
    def __init__(self, site, token, number):
        self.site, self.token, self.number = site, token, number
        self.draw, self.sent = random.Random(number), 0
        # For each acknowledged match: its title, which is unique, and its winner.
        self.acknowledged = {}
        self.unanswered = None

    def act(self):
        """Post or correct one match, or retry the last if it had no answer. True if answered."""
        method, path, body, key = self.unanswered = self.unanswered or self._next_request()
        headers = {"Authorization": f"Bearer {self.token}", "Idempotency-Key": key}
        status, text = self.site.request(path, body, method, headers)
        if status == 0:
            return False
        assert status in {200, 201}, (status, text)
        self.acknowledged[json.loads(text)["id"]] = body["title"], body["sides"][0]["players"][0]
        self.unanswered = None
        return True

    def _next_request(self):
        draw, self.sent = self.draw, self.sent + 1
        key, pair = f"{self.number}-{self.sent}", draw.sample(NAMES, 2)
        body = {
            "title": key,
            "category": draw.choice(CATEGORIES),
            "sides": [{"players": [name], "place": place} for place, name in enumerate(pair, 1)],
        }
        if draw.random() < 0.2:
            body["played"] = (datetime.now(UTC) - timedelta(days=draw.uniform(0, 90))).isoformat()
        if self.acknowledged and draw.random() < 0.2:
            return "PATCH", f"/api/v1/matches/{draw.choice(list(self.acknowledged))}", body, key
        return "POST", "/api/v1/matches", body, key


def assert_stored_once_and_rated(site, bots):
    site.wait_until_rated()
    stored = site.sql(
        "SELECT m.id, m.title, player.name FROM contests_match m"
        " LEFT JOIN contests_participant p ON p.match_id = m.id AND p.place = 1"
        " LEFT JOIN contests_player player ON player.id = p.player_id WHERE m.title != ''"
        " AND m.category_id IN (SELECT id FROM contests_category WHERE slug IN ('chess', 'go'))"
    )
    told = [(pk, *facts) for bot in bots for pk, facts in bot.acknowledged.items()]
    assert sorted(stored) == sorted(told)
    site.run("rebuild_ratings", "--check")
