"""The dashboard on a local server, in a Chromium that reaches nothing else: for tests, benchmarks and screenshots."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import urlopen

import numpy as np
import pydeck as pdk
from playwright.sync_api import Browser, BrowserContext, Page, Route, expect, sync_playwright

ROOT = Path(__file__).parents[1]
PATIENCE_MS = 120_000  # the first page compiles the learner
expect.set_options(timeout=PATIENCE_MS)


class Server(NamedTuple):
    url: str
    pid: int


@contextmanager
def serve(
    home: str | Path,
    command: Sequence[str] = (sys.executable, "-m", "streamlit", "run", "app.py"),
    folder: Path = ROOT,
    **env: str,
) -> Iterator[Server]:
    """Passes no address, so that the shipped defaults are what is tested."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    process = subprocess.Popen(
        [*command, f"--server.port={port}", "--server.headless=true"],
        cwd=folder,
        env=os.environ | {"QCOGNI_HOME": str(home)} | env,
        stdout=subprocess.DEVNULL,
    )
    url = f"http://127.0.0.1:{port}"
    try:
        while not _answers(url):
            if process.poll() is not None:
                raise RuntimeError(f"{' '.join(command)} ended with status {process.returncode}.")
            time.sleep(0.02)
        yield Server(url, process.pid)
    finally:
        process.kill()
        process.wait()


def find_chromium() -> str | None:
    names = ("chromium", "chromium-browser", "google-chrome")
    return os.environ.get("QCOGNI_CHROMIUM") or next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    if not (path := find_chromium()):
        raise SystemExit("This needs Chromium on PATH, or its path in QCOGNI_CHROMIUM.")
    with sync_playwright() as playwright:
        flags = ["--enable-unsafe-swiftshader", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        yield playwright.chromium.launch(executable_path=path, args=flags)


class Tab:
    """A browser tab. ``page`` is Playwright's, and ``problems`` lists script errors and outside requests."""

    def __init__(self, context: BrowserContext, url: str) -> None:
        self.url, self.page = url, context.new_page()
        self.problems: list[str] = []
        self.page.set_default_timeout(PATIENCE_MS)
        self.page.on("pageerror", lambda error: self.problems.append(f"script error: {error}"))
        self.page.route(lambda address: urlsplit(address).hostname not in ("127.0.0.1", None), self._refuse)

    def open(self, path: str = "") -> Page:
        self.page.goto(f"{self.url}/{path}")
        expect(self.page.get_by_test_id("stMain").locator("h1")).to_be_visible()
        return self.settle()

    def go(self, name: str) -> Page:
        """Click a page in the sidebar."""
        self.page.get_by_test_id("stSidebar").get_by_role("link", name=name).click()
        expect(self.page).to_have_title(f"{name} · Q-Cogni")
        return self.settle()

    def settle(self) -> Page:
        """Wait until the script has finished."""
        self.page.wait_for_timeout(300)
        expect(self.page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
        assert self.page.get_by_test_id("stException").count() == 0
        return self.page

    def point_at(
        self, camera: pdk.ViewState, lon_lat: Sequence[float], tip: str, offset: Sequence[float] = (0, 0)
    ) -> tuple[float, float]:
        """Move the mouse to a place on the page's map, and wait until the map answers with the tooltip ``tip``."""
        chart = self.page.get_by_test_id("stDeckGlJsonChart")
        box = chart.bounding_box()
        assert box
        lon, lat = np.radians([lon_lat, (camera.longitude, camera.latitude)]).T
        mercator = np.array([lon, -np.arcsinh(np.tan(lat))]) * 256 / np.pi * 2**camera.zoom
        centre = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        x, y = (mercator[:, 0] - mercator[:, 1] + offset + centre).tolist()
        for nudge in range(PATIENCE_MS // 250):
            self.page.mouse.move(x + nudge % 2, y)
            self.page.wait_for_timeout(250)
            if nudge > 1 and chart.locator(".deck-tooltip").filter(has_text=tip).is_visible():
                return x, y
        raise TimeoutError(f"The map shows no {tip!r} there.")

    def click_map(self, x: float, y: float) -> None:
        """Click with the clock stopped, or slow software drawing would make it a long press."""
        self.page.evaluate("() => { window.clock = Date.now; const now = Date.now(); Date.now = () => now }")
        self.page.mouse.click(x, y)
        self.page.evaluate("() => { Date.now = window.clock }")

    def _refuse(self, route: Route) -> None:
        self.problems.append(f"outside request: {route.request.url}")
        route.abort()


def _answers(url: str) -> bool:
    try:
        urlopen(f"{url}/_stcore/health", timeout=5).close()
    except OSError:
        return False
    return True
