"""A real server and a real Chromium. Every test fails on an outside request, a script error or a traceback."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import urlopen

import pytest
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parents[2]
expect.set_options(timeout=90_000)  # the first page compiles the learner


@contextmanager
def serve(home, **env):
    """``streamlit run app.py`` with no flag but the port, so that the shipped defaults are what is tested."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [
        sys.executable,
        "-m",
        "streamlit",
        "run",
        "app.py",
        f"--server.port={port}",
        "--server.headless=true",
    ]
    process = subprocess.Popen(command, cwd=ROOT, env=os.environ | {"QCOGNI_HOME": str(home)} | env)
    url = f"http://127.0.0.1:{port}"
    try:
        for _ in range(600):
            try:
                urlopen(f"{url}/_stcore/health", timeout=5).close()
                break
            except OSError:
                time.sleep(0.1)
        yield url
    finally:
        process.kill()
        process.wait()


class Tab:
    """A browser tab. ``page`` is Playwright's."""

    def __init__(self, context, url):
        self.url, self.problems = url, []
        self.page = context.new_page()
        self.page.set_default_timeout(90_000)
        self.page.on("pageerror", lambda error: self.problems.append(f"script error: {error}"))
        self.page.route(lambda address: urlsplit(address).hostname not in ("127.0.0.1", None), self._refuse)

    def _refuse(self, route):
        self.problems.append(f"outside request: {route.request.url}")
        route.abort()

    def open(self, path=""):
        self.page.goto(f"{self.url}/{path}")
        expect(self.page.get_by_test_id("stMain").locator("h1")).to_be_visible()
        return self.settle()

    def go(self, name):
        """Click a page in the sidebar."""
        self.page.get_by_test_id("stSidebar").get_by_role("link", name=name).click()
        expect(self.page).to_have_title(f"{name} · Q-Cogni")
        return self.settle()

    def click_deck(self, x, y):
        """Click on a map with the clock stopped, or slow software drawing would make it a long press."""
        self.page.evaluate("() => { window.clock = Date.now; const now = Date.now(); Date.now = () => now }")
        self.page.mouse.click(x, y)
        self.page.evaluate("() => { Date.now = window.clock }")
        return self.settle()

    def settle(self):
        """Wait until the script has finished."""
        self.page.wait_for_timeout(300)
        expect(self.page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
        assert self.page.get_by_test_id("stException").count() == 0
        return self.page


@contextmanager
def chromium():
    path = os.environ.get("QCOGNI_CHROMIUM") or next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium on PATH, or QCOGNI_CHROMIUM")
    with sync_playwright() as playwright:
        flags = ["--enable-unsafe-swiftshader", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        yield playwright.chromium.launch(executable_path=path, args=flags)


@pytest.fixture(scope="session")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def server_env():
    """Override this to give the server more environment variables."""
    return {}


@pytest.fixture
def tab(browser, qcogni_home, server_env):
    """A tab on a server of its own, so that each test's first page is opened on a fresh server."""
    with (
        serve(qcogni_home, **server_env) as url,
        browser.new_context(viewport={"width": 1440, "height": 1000}) as context,
    ):
        opened = Tab(context, url)
        yield opened
        assert opened.problems == []
