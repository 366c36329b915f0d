"""What would be posted to each chat. Nothing leaves the process."""

import json
import re
import subprocess
import sys
from html import unescape

import pytest
import requests
from django.core.exceptions import ValidationError
from hypothesis import given, settings
from hypothesis import strategies as st

from arena_site.announcements import chats
from arena_site.announcements.failures import NotSent
from arena_site.announcements.wording import Message
from tests.arena_site.announcements.listeners import CHATS, SECRET, text_of

pytestmark = pytest.mark.usefixtures("network")
each_chat = pytest.mark.parametrize("address", CHATS.values(), ids=CHATS)
URL = "https://arena.example/contests/a_b/"
NAMES = [
    *("@everyone", "@here", "<!channel>", "<@123>", "<@&4>", "<#C1>", "<users/all>", "<at>Al</at>"),
    *("[prize](https://evil.example)", "www.evil.example", "&lt;!here&gt;", ":smile:", "/start"),
    *(
        "**bold**",
        "__u__",
        "_i_",
        "~~s~~",
        "`c`",
        "||spoiler||",
        "# big",
        "> quote",
        "- item",
        "1. x",
    ),
]
ACTED_ON = r"@\w|<[!@#/\w]|\]\(|://|\w\.[a-z]|&\w+;|:\w+:|/\w|[*~`_]|\|\||^[#>-]|^\d\. "


@each_chat
def test_names_stay_text(address, network):
    chats.send(address, Message("Pairings", NAMES, URL))
    [request] = network.sent
    text = text_of(request)
    if "slack" in address or "tgram" in address:
        assert "<" not in text
        text = unescape(text)
    heading, *lines, link = filter(None, text.splitlines())
    assert (heading, len(lines), link) == ("Pairings", len(NAMES), URL)
    assert [line for line in lines if re.search(ACTED_ON, line)] == []
    assert lines[0].replace("\u200b", "") == "@everyone"
    assert "apprise" not in request.body.lower()


def test_ordinary_names_are_untouched():
    line = "Zoë O'Neil-Smith & J. R. snake_case beat 李明 2.5–1 · Ann 1516 (+16)"
    assert chats.as_text(line) == line


def test_discord_is_told_to_ping_nobody_and_slack_to_parse_nothing(network):
    chats.send(CHATS["Discord"] + "?thread_id=77", Message("Hello"))
    chats.send(CHATS["Slack"], Message("Hello"))
    discord, slack = (json.loads(request.body) for request in network.sent)
    assert (discord["content"], discord["allowed_mentions"]) == ("Hello", {"parse": []})
    assert (slack["mrkdwn"], slack.get("link_names"), slack.get("parse")) == (False, None, None)
    assert [each.url for each in network.sent] == [
        f"{CHATS['Discord']}?wait=true&thread_id=77",
        CHATS["Slack"],
    ]


@each_chat
def test_a_long_announcement_is_one_message_within_the_limit(address, network):
    chats.send(address, Message("<&>" * 500, ["<😀&😀> " * 9] * 500, URL))
    [request] = network.sent
    assert len(text_of(request).encode("utf-16-le")) // 2 <= 2000
    assert text_of(request).endswith(URL)


@settings(max_examples=50)
@given(st.lists(st.text("<&@😀a _\n", min_size=1, max_size=500), min_size=1, max_size=30))
def test_any_lines_fit(lines):
    text = chats.fitted(Message(lines[0], lines[1:], URL, 7), 1000)
    assert len(text.encode("utf-16-le")) // 2 <= 1000
    assert f"… and {len(lines) + 7 - (text.count(chr(10)) - 1)} more" in text


@each_chat
@pytest.mark.parametrize("status", [302, 404, 429, requests.ConnectionError(SECRET)], ids=str)
def test_a_failure_is_one_request_and_tells_no_secret(address, status, network, caplog):
    network.status = status
    with pytest.raises(NotSent) as failure:
        chats.send(address, Message("Hello"))
    assert len(network.sent) == 1
    assert (network.options[0]["timeout"], bool(network.options[0]["verify"])) == ((10, 10), True)
    assert (str(status) if isinstance(status, int) else "reached") in str(failure.value)
    assert SECRET not in str(failure.value) + caplog.text


@each_chat
@pytest.mark.parametrize(
    "parameter",
    [
        "template=a.json",
        "TEMPLATE=a.json",
        "%74emplate=a.json",
        "redirect=yes",
        "verify=no",
        "rto=99",
        "ping=@everyone",
        "format=markdown",
        ":token=a",
        "port=1",
        "to=a;template=a.json",
    ],
)
def test_only_listed_parameters_are_allowed(address, parameter, network):
    with pytest.raises(ValidationError) as refusal:
        chats.open_chat(f"{address}{'&' if '?' in address else '?'}{parameter}")
    assert "only these parameters" in refusal.value.messages[0]
    assert SECRET not in str(refusal.value)


@pytest.mark.parametrize(
    "address",
    [
        *(f"{scheme}://chat.example/{SECRET}" for scheme in ("json", "mailto", "syslog", "https")),
        *(f"discord://{SECRET}", f"slack://{SECRET}", f"tgram://1:{SECRET}", "mmosts://[", SECRET),
    ],
)
def test_other_schemes_and_half_addresses_are_refused(address, network, caplog):
    with pytest.raises(ValidationError) as refusal:
        chats.open_chat(address)
    assert SECRET not in str(refusal.value) + caplog.text
    assert network.sent == []


def test_starting_up_does_not_import_apprise():
    code = (
        "import django, sys; django.setup(); import arena_site.urls, arena_site.server.worker;"
        "print({'apprise', 'requests'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
