"""Take the README's screenshots from the bundled sample, into ``docs/images``."""

import tempfile

from playwright.sync_api import expect

from scripts.browser import ROOT, Tab, chromium, serve
from scripts.graph_mouse import GraphMouse

FOLDER = ROOT / "docs" / "images"


def main() -> None:
    with tempfile.TemporaryDirectory() as home, serve(home) as server, chromium() as browser:
        tab = Tab(browser.new_context(viewport={"width": 1440, "height": 900}), server.url)
        page = tab.open("Routes?step=20")
        _take(tab, "replay.png")

        tab.go("Causal graph").get_by_text("Simulated training").wait_for()
        GraphMouse(page).click("at_pickup", "picked_up").choose("Forbid this direction")
        expect(page.get_by_text("The agent loses")).to_be_visible()
        _take(tab, "graph-editor.png")
        assert not tab.problems, tab.problems


def _take(tab: Tab, name: str) -> None:
    page = tab.settle()
    page.mouse.move(0, 0)
    page.get_by_test_id("stMain").evaluate("(main) => main.scrollTo(0, 0)")
    page.wait_for_timeout(6000)  # for the map, and for the agents that train behind the graph
    page.screenshot(path=FOLDER / name)
    print(f"Wrote {FOLDER / name}")


main()
