"""Drives the graph editor's canvas with Playwright's mouse, for the browser tests, benchmark and screenshots."""

from typing import Any

from playwright.sync_api import Page

_ON_SCREEN = """(root, [cause, effect]) => {
  const { network, area } = root.editor;
  let spots = [network.getPosition(cause)];
  const id = `${cause} → ${effect}`;
  if (effect) spots = [5, 4, 6, 3, 7, 2, 8].map((step) => network.body.edges[id].edgeType.getPoint(step / 10));
  const clear = (at) => !effect || (network.getEdgeAt(at) === id && !network.getNodeAt(at));
  const at = spots.map((spot) => network.canvasToDOM(spot)).find(clear);
  const { left, top } = area.getBoundingClientRect();
  return [left + at.x, top + at.y];
}"""


class GraphMouse:
    def __init__(self, page: Page) -> None:
        self.page, self.root = page, page.locator(".editor")

    def spot(self, name: str, effect: str | None = None) -> tuple[float, float]:
        """Where a variable is on the screen or, with ``effect``, a point on the edge from it."""
        self.root.scroll_into_view_if_needed()
        x, y = self.root.evaluate(_ON_SCREEN, [name, effect])
        return x, y

    def click(self, name: str, effect: str | None = None) -> "GraphMouse":
        self.page.mouse.click(*self.spot(name, effect))
        return self

    def drag(self, cause: str, effect: str) -> "GraphMouse":
        start, end = self.spot(cause), self.spot(effect)
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=4)
        self.page.mouse.up()
        return self

    def choose(self, item: str) -> None:
        """Pick from the menu that a click or a drag has opened."""
        self.root.get_by_role("menuitem", name=item).click()

    def edges(self) -> dict[tuple[str, str], str]:
        """The kind of each edge that is drawn: raises, lowers, affects, required, forbidden or refused."""
        drawn: list[dict[str, Any]] = self.root.evaluate("(root) => root.editor.edges.get()")
        return {(edge["from"], edge["to"]): edge["kind"] for edge in drawn}
