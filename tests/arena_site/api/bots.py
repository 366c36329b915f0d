import json

from django.test import Client

from contests.models import Token


class Bot:
    """A program with a token of its own."""

    def __init__(self, user):
        self.token = Token(user=user, name="Game server")
        self.secret = self.token.issue()
        self.client = Client()

    def send(self, method, path, body="", key=None):
        return self.request(method, f"matches{path}", body, key)

    def request(self, method, path, body="", key=None):
        headers = {"Authorization": f"Bearer {self.secret}"}
        if key:
            headers["Idempotency-Key"] = key
        text = body if isinstance(body, str) else json.dumps(body)
        url = f"/api/v1/{path}"
        return self.client.generic(method, url, text, "application/json", headers=headers)

    def record(self, body, key=None):
        return self.send("POST", "", body, key)


def duel(winner="Ann", loser="Bob", **details):
    sides = [{"players": [winner], "place": 1}, {"players": [loser], "place": 2}]
    return {"category": "chess", "sides": sides, **details}
