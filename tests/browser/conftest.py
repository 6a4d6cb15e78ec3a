"""Chromium, driving the pages of a real server process."""

import os
import shutil
from dataclasses import dataclass

import httpx
import pytest

from tests.commands import ServerProcess, missing

PATIENCE_MS = 30_000
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
_FEATURES_OFF = [
    # Every window would load these parts of the address bar, which cost as much as a test's page.
    "WebUIOmniboxPopup",
    "WebUIOmniboxAimPopup",
    "SpareRendererForSitePerProcess",
    # Chromium reads only the last such list, so this one repeats Playwright's.
    "AimEnabled",
    "AvoidCorsURLLoaderRestartOnRedirect",
    "AvoidUnnecessaryBeforeUnloadCheckSync",
    "DestroyProfileOnBrowserClose",
    "HttpsFirstBalancedModeAutoEnable",
    "HttpsUpgrades",
    "LensOverlay",
    "MediaRouter",
    "NetworkTimeServiceQuerying",
    "OptimizationHints",
    "PaintHolding",
    "PreconnectToSearch",
    "SuppressFullscreenFromUnfocusedView",
    "ThirdPartyStoragePartitioning",
]


@pytest.fixture(scope="package")
def browser():
    """Not for the session: while Playwright's event loop runs, no async test can."""
    names = os.environ.get("CHROMIUM"), "chromium", "chromium-browser", "google-chrome"
    path = next(filter(None, (shutil.which(name) for name in names if name)), None)
    if path is None:
        missing("no Chromium: apt install chromium, or name it in CHROMIUM")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        flags = [*_QUIET, f"--disable-features={','.join(_FEATURES_OFF)}"]
        yield playwright.chromium.launch(executable_path=path, args=flags)


@dataclass
class Site:
    server: ServerProcess
    admin: httpx.Client

    def post(self, path, **body):
        return self.admin.post(path, json=body).raise_for_status().json()

    def match(self, *bots, **settings):
        """Create a match and seat built-in bots. Returns its summary."""
        match = self.post("/api/matches", **{"seed": "7", "min_players": len(bots) or 1} | settings)
        for bot in bots:
            self.post(f"/api/matches/{match['id']}/bots", bot=bot)
        return match


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    with ServerProcess(tmp_path_factory.mktemp("site")) as server:
        headers = {"Authorization": f"Bearer {server.admin_token}"}
        with httpx.Client(
            base_url=server.url, headers=headers, trust_env=False, timeout=60
        ) as admin:
            yield Site(server, admin)


@pytest.fixture
def allowed_errors():
    """Words of the console errors that a test provokes. Chromium logs each failed request."""
    return []


@pytest.fixture
def new_page(browser, site, allowed_errors):
    """Any other error fails the test. They are judged last, as they come until the pages close."""
    errors = []
    context = browser.new_context(base_url=site.server.url, viewport={"width": 1280, "height": 800})
    context.set_default_timeout(PATIENCE_MS)
    context.on("console", lambda line: line.type == "error" and errors.append(line.text))
    context.on("weberror", lambda error: errors.append(str(error.error)))
    yield context.new_page
    context.close()
    assert [error for error in errors if not any(words in error for words in allowed_errors)] == []


@pytest.fixture
def page(new_page):
    return new_page()
