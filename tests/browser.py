"""Headless Chromium against the live site. Pages are watched for errors and outside requests."""

import os
import shutil

import pytest
from django.db import connections
from playwright.sync_api import sync_playwright

PHONE = {"width": 360, "height": 740}
DESKTOP = {"width": 1280, "height": 800}
QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]
UNUSED_FEATURES = [
    # Each of these starts a process or a frame for every window or page.
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "SpareRendererForSitePerProcess"),
    "RenderDocument",
    # This list replaces Playwright's, so it repeats those that go online or upset automation.
    *("AimEnabled", "AvoidUnnecessaryBeforeUnloadCheckSync", "DestroyProfileOnBrowserClose"),
    *("HttpsFirstBalancedModeAutoEnable", "HttpsUpgrades", "LensOverlay", "MediaRouter"),
    *("NetworkTimeServiceQuerying", "OptimizationHints", "PaintHolding", "PreconnectToSearch"),
]
LEAN = [
    "--disable-gpu",
    "--disable-software-rasterizer",
    f"--disable-features={','.join(UNUSED_FEATURES)}",
]


@pytest.fixture(scope="session")
def browser():
    names = (os.environ.get("ARENA_CHROMIUM"), "chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, (shutil.which(name) for name in names if name)), None)
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "no Chromium on PATH or in ARENA_CHROMIUM"
        )
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET + LEAN)
        # Django keeps another connection for Playwright's event loop, out of reach once that ends.
        connections.close_all()


@pytest.fixture
def open_page(browser, live_server, db):
    """A function that opens a page in a fresh profile, logged in if given a user."""
    from django.test import Client

    contexts, problems = [], []

    def open_one(user=None, **options):
        context = browser.new_context(**{"base_url": live_server.url, "viewport": PHONE, **options})
        contexts.append(context)
        if user:
            client = Client()
            client.force_login(user, "django.contrib.auth.backends.ModelBackend")
            session = client.cookies["sessionid"].value
            context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
        page = context.new_page()
        page.problems = problems
        page.on("console", lambda m: m.type == "error" and problems.append(f"{page.url}: {m.text}"))
        page.on("pageerror", lambda error: problems.append(f"{page.url}: {error}"))
        local = (live_server.url, "data:", "blob:")
        page.on(
            "request", lambda r: r.url.startswith(local) or problems.append(f"left for {r.url}")
        )
        return page

    yield open_one
    for context in contexts:
        context.close()
    assert problems == []


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > window.innerWidth")


def serious_axe_findings(page):
    from axe_playwright_python.sync_playwright import Axe

    # Its preloading of stylesheets would itself break the content security policy.
    violations = (
        Axe()
        .run(page, options={"preload": False, "resultTypes": ["violations"]})
        .response["violations"]
    )
    return [
        (violation["id"], [node["target"] for node in violation["nodes"][:5]])
        for violation in violations
        if violation["impact"] in {"serious", "critical"}
    ]
