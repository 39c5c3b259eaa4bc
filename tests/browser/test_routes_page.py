"""The Routes page, with a real mouse."""

import re
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect

from qcogni.routing.baselines import shortest_metres, streets_between
from qcogni.routing.closures import both_ways
from qcogni.study.overview import overview
from qcogni.study.replay import replay_trip, showcase
from qcogni.study.study import Study
from qcogni.ui.routes.layers import camera, options
from qcogni.ui.routes.replay import HEIGHT
from qcogni.words import amount


@pytest.fixture(scope="module")
def opening():
    """The replay that the page opens on, worked out without the page."""
    study = Study()
    return replay_trip(study, showcase(overview(study.agent(), study.street_env).comparison)[0])


def click_map(tab, replay, lon_lat, offset=(0, 0), *, until):
    tab.click_map(*tab.point_at(camera(replay, HEIGHT), lon_lat, until, offset))
    tab.settle()


def link(page):
    return {name: values[0] for name, values in parse_qs(urlsplit(page.url).query).items()}


def test_play_pause_step_and_link(tab, opening):
    page, steps = tab.open("Routes"), opening.steps
    sentence, now = page.locator(".st-key-sentence"), page.locator(".itinerary .now .at")
    expect(page.get_by_text(opening.outcome)).to_be_visible()
    expect(sentence).to_contain_text(steps[0].sentence.split(":")[0])

    page.get_by_role("button", name="Play").click()
    expect(now).to_have_text(re.compile(r"^([3-9]|\d\d)$"))
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_role("button", name="Play")).to_be_visible()
    tab.settle()
    paused = int(now.inner_text())
    page.wait_for_timeout(2500)
    assert int(now.inner_text()) == paused == int(link(page)["step"])
    page.get_by_role("button", name="Back").click()
    expect(now).to_have_text(str(paused - 1))

    # A click on a row moves the taxi, and the graph lights up with the state there.
    pickup = next(at for at, step in enumerate(steps) if step.chosen.label == "Try to pick up")
    page.locator(f'.itinerary div[data-pick="{pickup}"]').click()
    expect(page.locator("tr.chosen")).to_contain_text("Causal inference")
    expect(page.locator(".dag g.on", has_text="Passenger picked up")).to_contain_text("100%")

    page.get_by_role("spinbutton", name="Trip, of").fill("7")
    page.keyboard.press("Enter")
    expect(page.get_by_text(replay_trip(Study(), 6).outcome)).to_be_visible()
    page.locator(".st-key-streets-step").get_by_role("slider").press("End")
    expect(page.locator("tr.chosen")).to_contain_text("Try to drop off")
    tab.settle()
    page.reload()
    expect(page.get_by_text(replay_trip(Study(), 6).outcome)).to_be_visible()
    expect(page.locator("tr.chosen")).to_contain_text("Try to drop off")

    # Playing to the end stops by itself.
    page.get_by_role("radio", name="Taxi game").click()
    expect(page.locator("svg.grid")).to_be_visible()
    tab.settle().get_by_role("radio", name="4×").click()
    tab.settle().get_by_role("button", name="Play").click()
    expect(page.locator("tr.chosen")).to_contain_text("Try to drop off")
    expect(page.get_by_role("button", name="Play")).to_be_visible()


def test_options_closures_and_new_trips_by_mouse(tab, opening):
    page, streets, driven = tab.open("Routes"), opening.drive.env.streets, opening.drive

    first = opening.steps[0]
    label = next(
        row
        for row in options(opening, 0, camera(opening, HEIGHT), "")[1].data
        if row["action"] == first.runner_up.action
    )
    click_map(tab, opening, label["at"], label["offset"], until="Click for the route")
    expect(page.get_by_text(f"By {first.runner_up.label}: {amount(first.runner_up.cost)}")).to_be_visible()

    page.get_by_role("radio", name="Close a street").click()
    expect(page.get_by_text("Click a street to close it")).to_be_visible()
    taken = streets_between(streets, driven.route[:-1], driven.route[1:])
    street = max(taken[3:-5], key=streets.length_m.__getitem__)
    click_map(tab, opening, streets.shapes[street][:2].mean(axis=0), until="Unnamed street")
    expect(
        page.get_by_text(re.compile("1 street is closed. It ran into 1 closure.*from scratch"))
    ).to_be_visible()
    expect(page.locator(".itinerary")).to_contain_text("finds it closed, and turns back")
    page.get_by_text("First drive", exact=True).click()
    expect(page.locator(".itinerary")).not_to_contain_text("finds it closed")
    ends = np.array([[driven.origin], [driven.destination]])
    [detour] = shortest_metres(streets, *ends, closed=both_ways(streets, street))
    expect(page.get_by_text(f"drives {amount(detour)}, exactly as short as Dijkstra's")).to_be_visible()
    page.get_by_role("button", name="Reopen all").click()
    expect(page.locator(".itinerary")).to_contain_text("heading for a way that it has no memory of")

    page.get_by_role("radio", name="New trip").click()
    expect(page.get_by_text("Click a junction for the pickup")).to_be_visible()
    ends = driven.route[[-4, 3]]
    for end, then in zip(ends, ("Now click the destination", "needed no retraining"), strict=True):
        click_map(
            tab, opening, (streets.lon[end], streets.lat[end]), until=f"junction {streets.node_ids[end]}"
        )
        expect(page.get_by_text(then)).to_be_visible()
    origin, destination = streets.node_ids[ends]
    expect(
        page.get_by_text(re.compile(f"From junction {origin} to junction {destination}.*exactly as short"))
    ).to_be_visible()
    expect(page).to_have_url(re.compile(rf"\?from={origin}&to={destination}&step=1$"))


def test_the_table_opens_a_trip_and_the_report_opens_offline(tab, tmp_path):
    page = tab.open("Routes")
    page.set_viewport_size({"width": 1366, "height": 768})
    page.get_by_role("radio", name="All trips").click()
    expect(page.get_by_text("matches the shortest route on 185 of 185 trips")).to_be_visible()
    table = tab.settle().get_by_test_id("stDataFrame")
    table.scroll_into_view_if_needed()
    page.wait_for_timeout(1000)
    table.click(position={"x": 16, "y": 82}, delay=100)
    second = replay_trip(Study(), 1)
    expect(page.get_by_text(second.outcome)).to_be_in_viewport()

    page.get_by_role("radio", name="Report").click()
    with page.expect_download() as download:
        tab.settle().get_by_role("button", name="Download the report").click()
    download.value.save_as(tmp_path / "report.html")

    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.context.set_offline(True)
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.get_by_role("heading", level=1)).to_contain_text("185 of 185 trips")
    expect(page.get_by_text(second.outcome)).to_be_visible()
    expect(page.locator("svg.map")).to_have_count(3)
    page.locator(".itinerary > details.step > summary").first.click()
    expect(page.locator("details[open] table.options")).to_be_visible()
    assert [url for url in requests if "127.0.0.1" not in url] == [page.url]
