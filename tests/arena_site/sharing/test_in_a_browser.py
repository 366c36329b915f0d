import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from arena_site.sharing.models import AllowedOrigin, ViewLink
from contests.transactions import writing
from tests import league
from tests.arena_site.pages.visiting import bring, crowd
from tests.browser import DESKTOP, scrolls_sideways, serious_axe_findings
from tests.contests.running import hall

pytestmark = pytest.mark.browser
FULL_HD = {"width": 1920, "height": 1080}
CURRENT = ".slide.current"
# Lets a test make the screen's next poll, or its next turn, happen now.
TIMERS = """
  const due = new Map();
  let count = 0;
  window.setTimeout = (act, delay) => (due.set(++count, { act, delay }), count);
  window.clearTimeout = (id) => due.delete(id);
  window.fire = async (delay) => {
    const [id, timer] = [...due].find(([, each]) => each.delay === delay);
    due.delete(id);
    await timer.act();
    return due.size;
  };
"""


def serving(status, markup, port=0):
    """Another site, or a proxy's error page, on loopback."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(status)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(markup.encode())

    class Server(ThreadingHTTPServer):
        def __exit__(self, *error):
            self.shutdown()
            self.server_close()

    server = Server(("127.0.0.1", port), Handler)
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    return server


@pytest.fixture
def page(browser):
    """Unlike `open_page`, it expects failed requests and other origins."""
    with browser.new_context(viewport=FULL_HD) as context:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert errors == []


def poll(page, times=1):
    return [page.evaluate("fire(5000)") for _ in range(times)][-1]


def turn(page):
    page.evaluate("fire(12000)")


def test_the_tv_outlives_a_killed_server_and_a_proxys_error_pages(site, page):
    play = "from tests.league import *; from contests.models import Category; "
    site.python(play + "play(category(), 'Ann', 'Bob')")
    site.serve("--no-worker")
    page.add_init_script(TIMERS)
    page.goto(f"{site.url}/tv/")
    site.close()
    poll(page, 2)
    expect(page.locator("#unreachable")).to_be_visible()
    for status in (502, 403, 200):
        with serving(status, "<h1>Bad Gateway</h1>", site.port):
            poll(page)
        turn(page)
        expect(page.locator(CURRENT)).to_contain_text("Ann")
    site.python(play + "play(Category.objects.get(), 'Cat', 'Ann')")
    site.serve("--no-worker")
    poll(page)
    expect(page.locator("#unreachable")).to_be_hidden()
    expect(page.locator(CURRENT)).to_contain_text("Leaderboard")
    expect(page.locator(CURRENT)).to_contain_text("Cat")


def test_the_tv_keeps_nothing_of_what_it_has_shown(chess, live_server, page):
    page.add_init_script(TIMERS)
    page.goto(f"{live_server.url}/tv/")
    tools = page.context.new_cdp_session(page)

    def after(refreshes):
        for number in range(refreshes):
            league.command("configure", "--name", f"Club {number % 2}")
            timers = poll(page)
            turn(page)
        expect(page.locator("h1")).to_have_text("Club 1")
        page.screenshot()  # a frame is drawn, and lets go of the last one's nodes
        for _ in range(2):
            tools.send("HeapProfiler.collectGarbage")
        return timers, tools.send("Memory.getDOMCounters")

    (timers, first), (later_timers, later) = after(4), after(400 if os.environ.get("CI") else 10)
    assert (timers, first["jsEventListeners"]) == (later_timers, later["jsEventListeners"])
    assert later["nodes"] < 2 * first["nodes"]


def test_revoking_its_link_blanks_a_running_tv(closed, live_server, page):
    secret, requests = ViewLink(name="Wall", opens="tv").issue(), []
    page.add_init_script(TIMERS)
    page.on("request", lambda request: requests.append(request))
    page.goto(f"{live_server.url}/tv/?key={secret}")
    for picture in ("aside img", f"{CURRENT} img.avatar"):
        expect(page.locator(picture)).not_to_have_js_property("naturalWidth", 0)
    ViewLink.objects.update(revoked_at=timezone.now())
    poll(page)
    turn(page)
    expect(page.locator("#arena-screen")).to_have_text(
        "This link does not work. Ask an admin for a new one."
    )
    assert not [each.url for each in requests if secret in each.headers.get("referer", "")]
    assert page.context.cookies() == []


def test_an_upgrade_reloads_the_tv(chess, live_server, page, monkeypatch):
    page.add_init_script(TIMERS)
    page.goto(f"{live_server.url}/tv/")
    monkeypatch.setattr("arena_site.sharing.screens.assets_version", lambda: "new")
    league.command("configure", "--name", "Club")
    with page.expect_request("**/screen.js?v=new"):
        page.evaluate("void fire(5000)")


def test_every_slide_fits_the_screen_in_large_type(chess, open_page):
    names = [f"Wolfeschlegelsteinhausenbergerdorff the Younger {n}" for n in range(16)]
    with writing():
        crowd(chess, range(1500, 1530))
        bring(chess, names[0] * 3, 2000)
        league.play(chess, names[:2], names[2:4], scores=[100, 99])
        hall.started("groups-then-knockout", names)
        hall.started("icpc", [*names, *"ABCDEF"], slug="coding")
    page = open_page(viewport=FULL_HD)
    page.goto("/tv/")
    assert serious_axe_findings(page) == []
    for height in (720, 1080, 2160):
        page.set_viewport_size({"width": height * 16 // 9, "height": height})
        faults = page.evaluate("""() => {
          const box = (each) => each.getBoundingClientRect();
          const right = box(document.querySelector("aside")).left;
          const bottom = box(document.querySelector(".steps")).top;
          const small = (each) => parseFloat(getComputedStyle(each).fontSize) < innerHeight / 28;
          return [...document.querySelectorAll(".slide li, .slide li *")].filter((each) =>
            box(each).right > right || box(each).bottom > bottom
            || each.matches(".name, .figure") && small(each)).map((each) => each.outerHTML);
        }""")
        assert faults == []


def test_a_rounds_name_is_shown_whole_in_every_language(chess, open_page, settings):
    hall.started("double-elimination", ["Ann", "Bob", "Cat", "Dan", "Eve", "Fay", "Gus", "Hal"])
    page = open_page(viewport=FULL_HD)
    cut = "all => all.filter((each) => each.scrollWidth > each.clientWidth).map((e) => e.outerHTML)"
    for language, _name in settings.LANGUAGES:
        for address in ("/tv/", "/embed/contests/open/"):
            page.goto(f"{address}?lang={language}")
            assert page.locator(".label span").evaluate_all(cut) == []


def test_another_site_frames_embeds_alone_and_reads_the_api_if_listed(chess, live_server, page):
    def copied(address):
        page.goto(live_server.url + address)
        page.get_by_role("link", name="Share").click()
        return page.get_by_label("HTML").input_value()

    pasted = copied("/categories/chess/") + copied("/players/ann/")
    others = ["/", "/tv/", "/categories/chess/", "/admin/login/", "/players/ann/badge.svg"]
    pasted += "".join(f'<iframe src="{live_server.url}{each}"></iframe>' for each in others)
    read = """([url, method]) => fetch(url, {method}).then((r) => r.status, () => "refused")"""
    matches = f"{live_server.url}/api/v1/matches"
    with serving(200, pasted) as club:
        page.goto(origin := f"http://127.0.0.1:{club.server_port}")
        embed, *refused = page.main_frame.child_frames
        expect(embed.locator(".name")).to_have_text(["Ann", "Bob"])
        assert [frame.url for frame in refused] == ["chrome-error://chromewebdata/"] * len(others)
        expect(page.locator("img")).to_have_js_property("naturalWidth", 360)
        assert page.evaluate(read, [matches, "GET"]) == "refused"
        AllowedOrigin.objects.create(origin=origin)
        assert page.evaluate(read, [matches, "GET"]) == 200
        assert page.evaluate(read, [matches, "POST"]) == "refused"


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_sharing_works_on_a_phone(chess, open_page, scheme):
    hall.started("knockout", ["Ann", "Bob"])
    page = open_page(color_scheme=scheme)
    page.goto("/embed/contests/open/")
    assert len({name.bounding_box()["y"] for name in page.locator(".name").all()}) == 1
    expect(page.get_by_text("Ann")).to_be_visible()
    for address in ("/embed/categories/chess/", "/share/badge/ann/", "/share/board/chess/"):
        page.goto(address)
        assert not scrolls_sideways(page)
        assert serious_axe_findings(page) == []
    page.get_by_role("button", name="Copy").first.click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()


def test_without_scripts_the_tv_lists_every_slide(chess, open_page):
    page = open_page(viewport=DESKTOP, java_script_enabled=False)
    page.goto("/tv/")
    expect(page.locator(".slide:visible")).to_have_count(2)
