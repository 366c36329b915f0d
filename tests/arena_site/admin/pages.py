"""Fills in and sends the admin's forms, as a browser without scripts would."""

import re
from html import unescape
from html.parser import HTMLParser

from contests.models import Match
from contests.results import result_of

ADD = "/admin/contests/match/add/"
LIST = "/admin/contests/match/"


class FormValues(HTMLParser):
    def __init__(self, html, form_id):
        super().__init__()
        self.form_id, self.inside, self.select, self.values = form_id, False, None, {}
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        name, kind = attributes.get("name"), attributes.get("type")
        if tag == "form":
            self.inside = attributes.get("id") == self.form_id
        elif not self.inside or kind == "submit":
            return
        elif tag == "select":
            self.select = name
        elif tag == "option" and ("selected" in attributes or self.select not in self.values):
            self.values[self.select] = attributes["value"]
        elif tag == "input" and kind not in {"radio", "checkbox"}:
            self.values[name] = attributes.get("value") or ""
        elif tag == "input" and "checked" in attributes:
            self.values[name] = attributes.get("value", "on")


def values(response, form_id="result"):
    return FormValues(response.text, form_id).values


def send(client, url, form_id="result", **typed):
    return client.post(url, values(client.get(url), form_id) | typed, follow=True)


def duel(client, one="Ann", other="Bob", **typed):
    names = {"layout": "1-1", "side1_player1": one, "side2_player1": other}
    return send(client, ADD, **{**names, "outcome": "first", **typed})


def field(*sides, places=(), scores=()):
    """The boxes for these sides, each a name or a list of names."""
    teams = [[side] if isinstance(side, str) else side for side in sides]
    typed = {"layout": "-".join(str(len(team)) for team in teams)}
    for number, team in enumerate(teams, 1):
        typed |= {f"side{number}_player{n}": name for n, name in enumerate(team, 1)}
    typed |= {f"side{n}_place": place for n, place in enumerate(places, 1)}
    return typed | {f"side{n}_score": score for n, score in enumerate(scores, 1)}


def page_of(match):
    return f"{LIST}{match.pk}/change/"


def act(client, action, matches, url=LIST, **more):
    data = {"action": action, "_selected_action": [match.pk for match in matches], **more}
    return client.post(url, data, follow=True)


def said(response):
    return " ".join(unescape(re.sub("<[^>]*>", " ", response.text)).split())


def stored(match=None):
    """A match's sides as (names, place, score); by default, the only match's."""
    match = Match.objects.get(pk=match.pk) if match else Match.objects.get()
    return [(" ".join(p.name for p in s.players), s.place, s.score) for s in result_of(match).sides]
