"""Reading the public site as a visitor does."""

import re
from dataclasses import replace
from html import unescape
from urllib.parse import unquote, urldefrag

from django.utils.html import strip_tags

from contests.models import Match, Player, StartingRating
from contests.transactions import writing
from ratings.queries.lookups import read_ledgers
from tests.league import player

FRAGMENTS = ("board", "beside", "history", "names-a")


def bring(category, name, rating, matches=100, deviation=None):
    StartingRating.objects.create(
        category=category, player=player(name), rating=rating, matches=matches, deviation=deviation
    )


def crowd(category, ratings):
    """Established players named P000 and up, in one write."""
    with writing():
        for number, rating in enumerate(ratings):
            bring(category, f"P{number:03}", rating)


def change_rules(category, **changes):
    category.rules.adopt(replace(category.rules.as_rules(), **changes))


def source(client, address, target=None, status=200):
    headers = {"HX-Request": "true", "HX-Target": target} if target else {}
    response = client.get(address, headers=headers, follow="make=" in address)
    assert response.status_code == status, address
    return response.content.decode()


def words(markup):
    return " ".join(unescape(strip_tags(markup.replace("<", " <"))).split())


def read(client, address, status=200):
    """The words of a page's main part."""
    return words(source(client, address, status=status).partition("<main")[2].partition(">")[2])


def ranked(client, address):
    """Each row of the board: rank, name, rating."""
    row = r'<td class="rank">(\d+)</td>.*?class="name"[^>]*>(.*?)</a>.*?"rating"><b>(\d+)'
    found = re.findall(row, source(client, address))
    return [(int(rank), unescape(name), int(rating)) for rank, name, rating in found]


def api_addresses(client):
    """Every read operation in the OpenAPI description, for everything that it can name."""
    from contests.models import Contest

    names = {
        "categories": [ledger.category.slug for ledger in read_ledgers()],
        "players": Player.objects.values_list("slug", flat=True),
        "matches": Match.objects.values_list("pk", flat=True),
        "contests": Contest.objects.values_list("slug", flat=True),
    }
    for path, operations in client.get("/api/v1/openapi.json").json()["paths"].items():
        if "{season}" in path:
            for slug in names["categories"]:
                seasons = client.get(f"/api/v1/categories/{slug}/seasons").json()["items"]
                yield from (path.format(slug=slug, season=each["season"]) for each in seasons)
        elif "get" in operations and "{" in path:
            yield from (re.sub(r"\{\w+\}", str(name), path) for name in names[path.split("/")[3]])
        elif "get" in operations:
            yield path


def walk(client, *more, may_be_gone=None):
    """Every public page, fragment, download and API reply that links lead to: {address: text}."""
    found, waiting = {}, ["/", *api_addresses(client), *more]
    while waiting:
        address = unquote(waiting.pop())
        if address in found or re.match(
            "/(admin|static|changes|me|report)/|.*/(club-night/(staff|results)|correct)/", address
        ):
            continue
        if (
            may_be_gone
            and re.search(may_be_gone, address)
            and client.get(address).status_code in (302, 404)
        ):
            continue
        found[address] = source(client, address)
        for target in FRAGMENTS:
            if f'id="{target}"' in found[address]:
                found[f"{address} #{target}"] = source(client, address, target)
        links = re.findall(r'(?:href|hx-get)="(/[^"]*)"', found[address])
        # A range only narrows a chart that is read whole anyway.
        waiting += [urldefrag(unescape(link)).url for link in links if "range=" not in link]
    return found
