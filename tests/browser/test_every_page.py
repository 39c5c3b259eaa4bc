"""One pass through all the pages, and several tabs at once."""

from urllib.parse import urlsplit

import psutil
from playwright.sync_api import expect

from qcogni.study.replay import replay_trip
from qcogni.study.study import Study
from qcogni.ui.frame import PAGES
from scripts.browser import Tab


def test_every_page_draws_with_no_outside_request_on_localhost_only(tab):
    expect(tab.open().get_by_text("matches the shortest route on 185 of 185 trips")).to_be_visible()
    for name in list(PAGES)[1:]:
        page = tab.go(name)
        expect(page.get_by_role("heading", level=1)).to_have_text(name)
        expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)
    sockets = [found for child in psutil.Process().children() for found in child.net_connections()]
    listening = [found.laddr for found in sockets if found.status == psutil.CONN_LISTEN]
    assert [address.ip for address in listening if address.port == urlsplit(tab.url).port] == ["127.0.0.1"]


def test_five_tabs_keep_their_own_results(tab):
    tabs = [tab, *(Tab(tab.page.context, tab.url) for _ in range(4))]
    training, replaying = {30: tabs[0], 40: tabs[1], 50: tabs[2]}, {3: tabs[3], 8: tabs[4]}
    for episodes, one in training.items():
        page = one.open("Training")
        expect(page.get_by_test_id("stTable")).to_be_visible()
        if episodes != 30:  # a later tab takes up the runs of the first
            expect(page.get_by_role("button", name="Start", exact=True).last).to_be_enabled()
        page.get_by_role("spinbutton", name="Episodes").fill(str(episodes))
        page.keyboard.press("Enter")
    for trip, one in replaying.items():
        one.open(f"Routes?trip={trip}").get_by_role("button", name="Play").click()
    for one in training.values():
        one.settle().get_by_role("button", name="Start", exact=True).last.click()
    for episodes, one in training.items():
        expect(one.page.get_by_text(f"after {episodes} episodes").first).to_be_visible()
    for trip, one in replaying.items():
        expect(one.page.get_by_text(replay_trip(Study(), trip - 1).outcome)).to_be_visible()
        expect(one.page.locator(".itinerary .now .at")).not_to_have_text("1")
    assert [one.problems for one in tabs] == [[]] * 5
