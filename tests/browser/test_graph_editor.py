"""Each kind of edit, with the mouse. After each, the canvas must show what the library fits from scratch."""

import json
import os
import time
from dataclasses import replace

import pyagrum as gum
import pytest
from playwright.sync_api import expect

from qcogni.causal import causalnex
from qcogni.causal.notears import discover
from qcogni.study.study import Study
from scripts.graph_mouse import GraphMouse


def eventually(look, wanted):
    for _ in range(600):
        if look() == wanted:
            break
        time.sleep(0.1)
    assert look() == wanted


def press(page, label):
    page.get_by_role("button", name=label, exact=True).click()


@pytest.fixture
def graph(tab):
    expect(tab.open("Causal_graph").locator(".editor canvas")).to_be_visible()
    return GraphMouse(tab.page)


def test_every_kind_of_edit(tab, graph, tmp_path):
    page, source = tab.page, Study().source("streets")
    first, second, third = source.defaults.tiers

    def shows(refused=(), **changes):
        constraints = replace(source.defaults, **changes)
        fitted = discover(source.patterns, constraints).edges
        kinds = {(edge.cause, edge.effect): "lowers" if edge.weight < 0 else "raises" for edge in fitted}
        kinds |= dict.fromkeys(constraints.required_edges, "required")
        kinds |= dict.fromkeys(constraints.tabu_edges, "forbidden") | dict.fromkeys(refused, "refused")
        eventually(graph.edges, kinds)
        tab.settle()

    def undo():
        press(page, "Undo")
        shows()

    shows()
    expect(graph.root).to_contain_text("bootstrap confidence")

    def spots():
        """From the editor's corner, because the page around it may scroll."""
        found = [graph.spot(name) for name in ("at_pickup", "dropoff", "picked_up", "delivered")]
        box = graph.root.bounding_box()
        return [offset for x, y in found for offset in (x - box["x"], y - box["y"])]

    before = spots()

    graph.click("pickup", "picked_up").choose("Forbid this direction")
    shows(tabu_edges=(("pickup", "picked_up"),))
    assert graph.edges()["exit_1", "picked_up"] == "lowers"
    eventually(spots, pytest.approx(before, abs=1.5))
    expect(page.get_by_text("are stand-ins")).to_be_visible()
    expect(page.get_by_text("The agent loses")).to_be_visible()
    expect(page.get_by_role("columnheader", name="Before")).to_be_visible()
    graph.click("pickup", "picked_up").choose("Allow this direction again")
    shows()

    link = (("carrying", "delivered"), ("delivered", "carrying"))
    graph.click(*link[0]).choose("Forbid any link")
    shows(tabu_edges=link)
    graph.click(*link[1]).choose("Allow both directions again")
    shows()

    graph.click("dropoff", "delivered").choose("Reverse it")
    shows(refused=[("delivered", "dropoff")])
    expect(page.get_by_role("alert")).to_contain_text("back in time")
    press(page, "Lift the default")
    freed = tuple(name for name in first if name != "dropoff")
    shows(tiers=(freed, second, third), required_edges=(("delivered", "dropoff"),))
    undo()

    graph.click("at_pickup", "picked_up").choose("Require it")
    shows(required_edges=(("at_pickup", "picked_up"),))
    graph.drag("exit_2", "delivered").choose("Require it")
    required = (("at_pickup", "picked_up"), ("exit_2", "delivered"))
    shows(required_edges=required)
    graph.click("delivered").choose("no parents")
    shows(required_edges=required, refused=required[1:])
    expect(page.get_by_role("button", name="Lift the default")).to_have_count(0)
    press(page, "Dismiss")
    shows(required_edges=required)
    slider = page.get_by_role("slider", name="Threshold")
    slider.press("End")
    shows(required_edges=required, w_threshold=10)
    press(page, "Reset")
    shows()

    graph.drag("at_pickup", "delivered").choose("Forbid this direction")
    shows(tabu_edges=(("at_pickup", "delivered"),))
    undo()
    graph.click("delivered")
    expect(page.get_by_role("columnheader", name="Try to drop off")).to_be_visible()
    graph.choose("no parents")
    shows(tabu_child_nodes=("delivered",))
    undo()
    graph.click("carrying").choose("no children")
    shows(tabu_parent_nodes=("carrying",))
    undo()
    graph.click("dropoff").choose("Tier 4")
    shows(tiers=(freed, second, third, ("dropoff",)))
    assert graph.spot("dropoff")[0] > graph.spot("delivered")[0]
    undo()
    press(page, "Redo")
    shows(tiers=(freed, second, third, ("dropoff",)))

    page.get_by_role("tab", name="Import and export").click()
    mine = tmp_path / "mine.json"
    mine.write_text('{"tabu_edges": [["at_pickup", "picked_up"]]}')
    page.locator("input[type=file]").set_input_files(mine)
    shows(tabu_edges=(("at_pickup", "picked_up"),))
    for label, name in [("Constraints", "out.json"), ("Graph", "out.dot"), ("Network", "out.bif")]:
        with page.expect_download() as download:
            page.get_by_role("button", name=f"{label} (").click()
        download.value.save_as(tmp_path / name)
    assert json.loads((tmp_path / "out.json").read_text())["tabu_edges"] == [["at_pickup", "picked_up"]]
    assert '"dropoff" -> "delivered"' in (tmp_path / "out.dot").read_text()
    network = gum.loadBN(str(tmp_path / "out.bif"))
    assert network.existsArc("pickup", "picked_up") and not network.existsArc("at_pickup", "picked_up")

    tab.go("Home")
    tab.go("Causal graph")
    shows(tabu_edges=(("at_pickup", "picked_up"),))


def test_the_repair_demo_and_causalnex(tab, graph):
    page = tab.page
    optimal = page.get_by_role("row", name="Optimal routes after 50 episodes").get_by_role("cell").last
    page.get_by_role("button", name="repair a wrong graph").click()
    expect(optimal).to_have_text("0%")
    assert ("picked_up", "pickup") in graph.edges()
    for goal in ("picked_up", "delivered"):
        expect(page.get_by_text(f"{goal.replace('_', ' ')}” is drawn as a cause")).to_be_visible()
        graph.click(goal).choose("no children")
    expect(page.get_by_text("all 6 of its shortcuts")).to_be_visible()
    expect(optimal).to_have_text("100%")

    # The tab is clicked before the browser has heard of the reset, so it still sends the old preset and engine.
    press(page, "Reset")
    page.get_by_role("tab", name="CausalNex").click()
    press(page, "Install CausalNex and use it")
    expect(page.get_by_text("CausalNex: ").or_(page.get_by_role("alert")).first).to_be_visible()
    if not causalnex.is_installed() and not os.environ.get("CI"):
        pytest.skip("needs to download CausalNex")
    expect(page.get_by_text("Q-Cogni, logistic: 5 edges, fitted in")).to_be_visible()
    source = Study().source("streets")
    theirs = causalnex.discover(source.patterns, replace(source.defaults, w_threshold=0.02))
    eventually(lambda: set(graph.edges()), theirs.pairs)
    graph.click("pickup", "picked_up").choose("Require it")
    expect(page.get_by_text("CausalNex cannot require “Try to pick up”")).to_be_visible()
