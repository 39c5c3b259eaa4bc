"""The pages in Chromium: starting, opening and clicking."""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import numpy as np
import psutil
from playwright.sync_api import Browser, Locator, Page
from playwright.sync_api import TimeoutError as PlaywrightTimeout

from qcogni.storage.autosave import Autosave
from qcogni.study.choices import Choices
from qcogni.study.data import Data
from scripts.bench.timing import duration, report
from scripts.browser import Tab, chromium, serve
from scripts.graph_mouse import GraphMouse

CLICK_S = 0.33  #: "about 300 ms"
_STOPWATCH = """() => {
  window.watch?.disconnect();
  window.took = null;
  let pressed;
  const app = document.querySelector('[data-testid=stApp]');
  for (const kind of ['click', 'keydown']) addEventListener(kind, (e) => (pressed = e.timeStamp), true);
  window.watch = new MutationObserver(() => {
    if (pressed && app.dataset.testScriptState === 'notRunning') window.took ??= performance.now() - pressed;
  });
  window.watch.observe(app, { attributeFilter: ['data-test-script-state'] });
}"""


def click_seconds(tab: Tab, act: Callable[[], object]) -> float:
    """By the browser's clock, from the click or key in ``act`` until the page has taken in the whole answer.

    It is NaN for the odd answer that arrives all at once, so that the page never shows itself as running.
    """
    tab.settle().evaluate(_STOPWATCH)
    act()
    with suppress(PlaywrightTimeout):
        tab.page.wait_for_function("window.took", timeout=4000)
    return float(tab.settle().evaluate("window.took ?? NaN")) / 1000


def run(sizes: Mapping[str, Data], folder: Path) -> None:
    _start(folder)
    for name, data in sizes.items():
        visit(name, data, folder)


def visit(name: str, data: Data, folder: Path) -> None:
    """Open each page in turn on a fresh server, and click on it."""
    print(name)
    home = tempfile.mkdtemp(dir=folder)
    with patch.dict("os.environ", QCOGNI_HOME=home):
        Autosave().save(Choices(data), ())
    with serve(home) as server, chromium() as browser:
        tab = Tab(browser.new_context(viewport={"width": 1440, "height": 1000}), server.url)
        page, started = tab.page, time.perf_counter()
        tab.open()
        report("Home, with its result", duration(time.perf_counter() - started))

        def opened(title: str) -> None:
            # By our clock, because a fragment of the page that is left can stop the browser's.
            started = time.perf_counter()
            tab.go(title)
            report(f"open {title}, the first time, at most", duration(time.perf_counter() - started))

        def timed(what: str, *acts: Callable[[], object]) -> None:
            page.wait_for_timeout(1500)  # for what the page draws after its script has ended
            taken = float(np.nanmedian([click_seconds(tab, act) for _ in range(3) for act in acts]))
            report(f"  {what}", duration(taken), taken <= CLICK_S, "about 300 ms")

        def button(label: str) -> Locator:
            return page.get_by_role("button", name=label).first

        def radio(label: str) -> Locator:
            return page.get_by_role("radio", name=label).first

        opened("Trips")
        hour = page.get_by_role("slider", name="hour").first
        timed("filter by hour", lambda: hour.press("ArrowRight"), lambda: hour.press("ArrowLeft"))
        opened("Routes")
        timed("next step", button("Next").click)
        timed("another trip", page.get_by_test_id("stNumberInputStepDown").click)
        timed("switch between the replay and all trips", radio("All trips").click, radio("Replay").click)
        opened("Training")
        _wait_for_run(page)
        timed("change the chart's axis", radio("Steps").click, radio("Episodes").click)
        opened("Causal graph")
        timed(
            "forbid an edge, and undo",
            lambda: GraphMouse(page).click("pickup", "picked_up").choose("Forbid this direction"),
            button("Undo").click,
        )
        for title in ("Traffic", "Evidence", "Project"):
            opened(title)
        report("the server's memory", f"{psutil.Process(server.pid).memory_info().rss / 2**30:.2f} GB")
        assert not tab.problems, tab.problems


def _wait_for_run(page: Page) -> None:
    page.wait_for_timeout(8000)
    if (stop := page.get_by_role("button", name="Stop", exact=True).first).is_enabled():
        stop.click()
    page.get_by_test_id("stTable").first.wait_for()


def _start(folder: Path) -> None:
    (folder / "one_line.py").write_text("import streamlit as st; st.title('One line')", encoding="utf-8")
    safe = "--server.address=127.0.0.1", "--browser.gatherUsageStats=false"
    peer = sys.executable, "-m", "streamlit", "run", str(folder / "one_line.py"), *safe
    with chromium() as browser:
        runs = [
            _until(browser, folder, peer, "One line")
            + _until(browser, folder, (*peer[:4], "app.py"), "Save your work", "Training time")
            for _ in range(6)
        ]
    one_line, drawn, whole = (
        statistics.median(times) for times in zip(*runs[1:], strict=True)
    )  # the first compiles
    for what, taken in (("start to the drawn Home page", drawn), ("start to its computed result", whole)):
        figure = f"{duration(taken)} against {duration(one_line)}, {taken / one_line:.1f}x as long"
        report(f"{what}; a one-line app", figure, taken <= 2 * one_line, "2x")


def _until(browser: Browser, folder: Path, command: tuple[str, ...], *texts: str) -> list[float]:
    """Seconds from starting the server until each text is on the page."""
    with browser.new_context() as context:
        started, times = time.perf_counter(), []
        with serve(folder / "fresh", command) as server:
            page = Tab(context, server.url).page
            page.goto(server.url, wait_until="commit")
            for text in texts:
                page.wait_for_function(
                    "text => document.body?.innerText.includes(text)", arg=text, polling=20
                )
                times.append(time.perf_counter() - started)
    return times
