"""Many tabs at once, many edits in one, and what a closed tab leaves behind."""

import statistics
import time
from itertools import product
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import Browser

from scripts.bench.pages import click_seconds
from scripts.bench.timing import duration, report
from scripts.browser import Server, Tab, chromium, serve
from scripts.graph_mouse import GraphMouse

_EDITS = 400


def run(folder: Path) -> None:
    for trial in (_five_tabs, _many_edits):
        with serve(folder / trial.__name__) as server, chromium() as browser:
            trial(server, browser)


def _five_tabs(server: Server, browser: Browser) -> None:
    process = psutil.Process(server.pid)
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        *training, playing, clicking = (Tab(context, server.url) for _ in range(5))
        for tab in (playing, clicking):
            tab.open("Routes").get_by_role("radio", name="Taxi game").click()
        for tab in training:
            page = tab.open("Training")
            page.get_by_test_id("stTable").wait_for()
            page.get_by_role("spinbutton", name="Episodes").fill("300000")
            page.keyboard.press("Enter")
            tab.settle().get_by_text("Slow enough to watch").click()
        for tab in training:
            tab.settle().get_by_role("button", name="Start", exact=True).last.click()
        playing.page.get_by_role("button", name="Play").click()
        step = clicking.page.get_by_role("button", name="Next").click
        taken = float(np.nanmedian([click_seconds(clicking, step) for _ in range(9)]))
        assert all(tab.page.get_by_role("progressbar").count() for tab in training), "they ended too soon"
        report("a click, while three tabs train and one plays", duration(taken), taken <= 1, "1 s")
    time.sleep(15)  # a tab that drops its connection has ten seconds to come back
    busy = process.cpu_percent(3)
    report("the server's CPU, 15 s after those tabs closed", f"{busy:.0f}%", busy < 5, "idle")


def _many_edits(server: Server, browser: Browser) -> None:
    """Each round leaves a different set of constraints, so that no cache can answer for it."""
    tab = Tab(browser.new_context(viewport={"width": 1440, "height": 1000}), server.url)
    page, memory = tab.open("Causal_graph"), []
    mouse = GraphMouse(page)
    causes = "at_pickup", "pickup", "at_destination", "carrying", "dropoff"
    edges, forbidden = list(product(causes, ("picked_up", "delivered"))), set[tuple[str, str]]()
    for edit in range(1, _EDITS + 1):
        edge = edges[(edit & -edit).bit_length() - 1]  # a Gray code, which repeats no set
        forbidden ^= {edge}
        item = "Forbid this direction" if edge in forbidden else "Allow this direction again"
        mouse.drag(*edge).choose(item)
        tab.settle()
        memory.append(psutil.Process(server.pid).memory_info().rss / 2**20)
    early, late = (statistics.median(memory[end - 50 : end]) for end in (_EDITS // 2, _EDITS))
    figure = f"{memory[0]:.0f}, {early:.0f} and {late:.0f} MB"
    report(
        f"the server's memory after 1, {_EDITS // 2} and {_EDITS} edits", figure, late <= 1.05 * early, "flat"
    )
