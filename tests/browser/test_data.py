import json
import re
from urllib.parse import urlsplit

import networkx as nx
import pandas as pd
import pytest
from playwright.sync_api import expect

from qcogni.causal.rules import Rule
from qcogni.storage.autosave import Autosave
from qcogni.study.choices import Choices
from qcogni.study.knowledge import Knowledge
from scripts.browser import Tab, serve
from tests.city import toy_city
from tests.city.loopback import TRIPS, services  # noqa: F401


@pytest.fixture
def server_env(services):  # noqa: F811
    """The dashboard inherits the addresses of the loopback server."""
    return {}


def press(tab, name, role="button"):
    tab.page.get_by_role(role, name=re.compile(f"{name}$")).locator("visible=true").last.click()
    return tab.settle()


def sees(tab, text):
    expect(tab.page.get_by_test_id("stMain")).to_contain_text(text)
    tab.settle()


def downloaded(tab, name):
    with tab.page.expect_download() as download:
        press(tab, name)
    return download.value.path()


def test_download_cancel_pick_zones_and_export(tab, services, qcogni_home):  # noqa: F811
    services.replies[TRIPS].stall = True
    page = tab.open("Trips")
    press(tab, "Download the real Astoria")
    sees(tab, "Downloading the NYC TLC yellow taxi trips")
    press(tab, "Cancel")
    sees(tab, "The download was cancelled. The data in use has not changed.")
    sees(tab, "185 trips to route")

    services.replies[TRIPS].stall = False
    press(tab, "Download the real Astoria")
    sees(
        tab,
        "279 trips to route on Astoria / Long Island City, from NYC TLC yellow taxi trips of October 2022",
    )
    press(tab, "The paper's day")
    sees(tab, "310 rows read = 9 kept + 301 dropped")
    assert set(pd.read_csv(downloaded(tab, "Trips as CSV"))["pickup_time"].str[:10]) == {"2022-10-15"}

    press(tab, "Download", "tab")
    chart, picked = page.get_by_test_id("stDeckGlJsonChart"), page.get_by_test_id("stMultiSelect")
    for wanted in (expect(picked).not_to_contain_text, expect(picked).to_contain_text):
        box = chart.bounding_box()
        spot = {"x": box["width"] / 2 + 15, "y": box["height"] / 2}
        chart.hover(position=spot)
        expect(chart).to_contain_text("Strip 4 (179)")
        # Stop the clock, or slow software drawing turns the click into a long press.
        page.evaluate("() => { window.clock = Date.now; const now = Date.now(); Date.now = () => now }")
        chart.click(position=spot)
        page.evaluate("() => { Date.now = window.clock }")
        wanted("Strip 4 (179)")
        tab.settle()

    services.replies[TRIPS].stall = True
    services.stalling.clear()
    page.get_by_text("Download again even if kept").click()
    tab.settle()
    press(tab, "Download")
    assert services.stalling.wait(90)
    other = Tab(page.context, tab.url).page
    page.close()
    for _ in range(300):  # the scratch folder goes only once the download's process has ended
        if not (left := list(qcogni_home.glob("downloads/.*"))):
            break
        other.wait_for_timeout(200)
    assert left == []


def test_work_outlasts_refreshes_other_tabs_and_a_restart(browser, qcogni_home, server_env, tmp_path):
    rule = Rule("forbid", ("carrying", "picked_up"))
    Autosave().save(Choices(knowledge={"streets": Knowledge(added=(rule,))}), ())
    nx.write_graphml(toy_city.graph(), tmp_path / "toy.graphml")
    toy_city.month().to_csv(tmp_path / "month.csv")
    (tmp_path / "zones.zip").write_bytes(toy_city.zones_zip())
    with browser.new_context(viewport={"width": 1440, "height": 1000}) as context:
        with serve(qcogni_home) as (url, _):
            first, second = Tab(context, url), Tab(context, url)
            first.open("Trips?trip=3")
            assert "trip=3" in first.page.url and "work=" in first.page.url
            second.open(first.page.url.removeprefix(f"{url}/"))
            press(first, "Your own files", "tab")
            for number, name in enumerate(("month.csv", "toy.graphml", "zones.zip")):
                first.page.locator("input[type=file]").nth(number).set_input_files(tmp_path / name)
                first.settle()
            press(first, "Load")
            sees(first, "Now using 279 trips on toy.graphml")
            press(second, "Sample data", "tab")
            press(second, "Use Nootdorp")
            sees(second, "not real trips")
            for tab in (first, second):
                tab.go("Project")
            first.page.reload()
            sees(first, "279 trips on toy.graphml, 1 edited constraint")
            addresses = [urlsplit(tab.page.url).query for tab in (first, second)]
            for tab in (first, second):
                assert tab.problems == []
                tab.page.close()

        with serve(qcogni_home) as (url, _):
            first, second = Tab(context, url), Tab(context, url)
            first.open(f"Project?{addresses[0]}")
            sees(first, "279 trips on toy.graphml, 1 edited constraint")
            routes = json.loads(downloaded(first, "Routes as GeoJSON").read_bytes())
            project = downloaded(first, "Download").read_bytes()
            second.open(f"Project?{addresses[1]}")
            for content, message in (
                (project[:-50], "What was open is still open"),
                (project, "Opened sent"),
            ):
                sees(second, "200 trips on")
                file = {"name": "sent.qcogni", "mimeType": "application/zip", "buffer": content}
                second.page.locator("input[type=file]").set_input_files(file)
                sees(second, message)
            assert json.loads(downloaded(second, "Routes as GeoJSON").read_bytes()) == routes
            assert first.problems == second.problems == []
