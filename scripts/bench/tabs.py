"""Many tabs at once, many edits in one, and what a closed tab leaves behind."""

import statistics
import time
from itertools import cycle, islice, product
from pathlib import Path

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
            page.get_by_role("button", name="Stop", exact=True).last.click()
            page.get_by_role("spinbutton", name="Episodes").fill("500000")
            page.keyboard.press("Enter")
            tab.settle().get_by_text("Slow enough to watch").click()
        for tab in training:
            tab.settle().get_by_role("button", name="Start", exact=True).last.click()
        playing.page.get_by_role("button", name="Play").click()
        step = clicking.page.get_by_role("button", name="Next").click
        taken = statistics.median(click_seconds(clicking, step) for _ in range(9))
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
    # Five edges with three states each, counted through like the digits of a number.
    edges = list(zip(causes, ("delivered",) * 2 + ("picked_up",) * 3, strict=True))
    states = cycle(product(("Require it", "Forbid this direction", "Forbid any link"), repeat=len(edges)))
    now: dict[tuple[str, str], str] = {}
    changes = (
        (edge, item)
        for state in states
        for edge, item in zip(edges, state, strict=True)
        if now.get(edge) != item
    )
    for edge, item in islice(changes, _EDITS):
        click_seconds(tab, lambda edge=edge, item=item: mouse.drag(*edge).choose(item))  # type: ignore[misc]
        now[edge] = item
        memory.append(psutil.Process(server.pid).memory_info().rss / 2**20)
    early, late = (statistics.median(memory[end - 50 : end]) for end in (_EDITS // 2, _EDITS))
    figure = f"{memory[0]:.0f}, {early:.0f} and {late:.0f} MB"
    report(
        f"the server's memory after 1, {_EDITS // 2} and {_EDITS} edits", figure, late <= 1.05 * early, "flat"
    )
