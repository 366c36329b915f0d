import io
import json
from datetime import timedelta
from types import SimpleNamespace

import pytest
import requests

from arena_site.announcements import sending
from tests.arena_site.announcements.listeners import CHATS, Hook, add_receiver, announce, text_of


@pytest.fixture
def new_hook(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    hooks = []
    yield lambda: hooks.append(Hook()) or hooks[-1]
    for hook in hooks:
        hook.stop()


@pytest.fixture
def network(monkeypatch):
    """Takes the place of the transport, so that nothing leaves the process."""
    network = SimpleNamespace(sent=[], options=[], status=200)

    def send(adapter, request, **options):
        network.sent.append(request)
        network.options.append(options)
        if isinstance(network.status, Exception):
            raise network.status
        answer = requests.Response()
        answer.status_code, answer.raw = network.status, io.BytesIO(b"ok")
        answer.request, answer.url = request, request.url
        answer.headers["Location"] = "https://elsewhere.example/"
        return answer

    monkeypatch.setattr(requests.adapters.HTTPAdapter, "send", send)
    monkeypatch.setattr(sending, "CHAT_PACE", timedelta())
    return network


@pytest.fixture
def listen(db, network):
    """A function that adds a chat and a program, and gives a function that tells what is new."""

    def start(**fields):
        add_receiver(CHATS["Discord"], "chat", **fields)
        add_receiver("https://program.example/", **fields)
        return news

    def news():
        announce()
        sent, network.sent[:] = network.sent[:], []
        events = [json.loads(each.body) for each in sent if "program" in each.url]
        return SimpleNamespace(
            chat=[text_of(each).replace("\u200b", "") for each in sent if "discord" in each.url],
            events=events,
            types=[event["type"] for event in events],
        )

    return start
