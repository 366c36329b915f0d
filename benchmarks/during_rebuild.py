"""An admin logs in and enters results, over and over, while every rating is being rebuilt."""

import re
import secrets
import time
import urllib.request
from urllib.parse import urlencode


def log_in_and_enter(site, password, names):
    """The milliseconds that the login took, and those that saving the result took."""
    browser = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
    )

    def submit(path, fields, proof):
        page = site.request(path, opener=browser)[1]
        hidden = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page))
        began = time.perf_counter()
        status, page = site.request(path, urlencode(hidden | fields).encode(), opener=browser)
        assert (status, proof in page) == (200, True), page
        return 1000 * (time.perf_counter() - began)

    duel = {"side1_player1": names[0], "side2_player1": names[1], "outcome": "first"}
    return (
        submit("/admin/login/?next=/admin/", {"username": "admin", "password": password}, "logout"),
        submit("/admin/contests/match/add/", {"category": names[2], **duel}, names[0]),
    )


def measure(site):
    password = secrets.token_urlsafe(12)
    names = site.python(
        f"import json; User.objects.create_superuser('admin', password={password!r})\n"
        "names = [Player.objects.create(name=name).name for name in ('Visitor A', 'Visitor B')]\n"
        "print(json.dumps([*names, Category.objects.get(slug='main').pk]))"
    )
    server = site.serve()
    quiet = [log_in_and_enter(site, password, names) for _ in range(3)]
    rebuild, busy = site.start("rebuild_ratings"), []
    while rebuild.poll() is None and len(busy) < 500:
        busy.append(log_in_and_enter(site, password, names))
        time.sleep(1)
    assert rebuild.wait() == 0
    site.wait_until_rated()
    server.terminate()
    server.wait()
    rated = site.python(
        "print(Entry.objects.of_player(Player.objects.get(name='Visitor A').pk).count())"
    )
    assert rated == len(quiet) + len(busy)
    site.run("rebuild_ratings", "--check")
    return {
        f"{step}, {when}": max(times[column] for times in rounds)
        for column, step in enumerate(("login", "entry"))
        for when, rounds in (("quiet", quiet), ("rebuilding", busy))
    }
