import datetime as dt
import re

import networkx as nx
import pandas as pd
import pytest

from qcogni.study.choices import Choices
from qcogni.study.data import SAMPLE_TRIPS, SECOND_MAP, Data, TripFilter
from qcogni.study.study import Study
from tests.city import toy_city
from tests.city.loopback import TRIPS, Reply, services  # noqa: F401


def said(elements):
    return re.sub(r"[\\\u2060]", "", " ".join(element.value for element in elements))


def click(app, key, tab="Streets and trips"):
    app.session_state["trips tab"] = tab
    app.button(key).click().run()
    if "download job" in app.session_state:
        assert app.session_state["download job"][0].done.wait(120)
        app.run()
    assert not app.exception
    return app


def load(open_page, **paths):
    app = open_page("Trips", **{"trips tab": "Your own files"})
    for part, path in paths.items():
        widgets = app.text_area if part == "Trips" else app.text_input
        widgets(f"path {part.replace('_', ' ')}").set_value(str(path))
    return click(app, "load", "Your own files")


def test_the_filters_narrow_the_trips_and_every_row_is_accounted_for(open_page):
    app = open_page("Trips")
    assert "260 rows read = 185 kept + 75 dropped" in said(app.markdown)
    assert app.button("paper day").disabled
    app.slider("hours").set_range(7, 10).run()
    app.select_slider[0].set_range(dt.date(2015, 1, 10), dt.date(2015, 1, 20)).run()
    times = Study().trips.table["pickup_time"]
    kept = sum(7 <= time.hour < 10 and 10 <= time.day <= 20 for time in times)
    assert f"260 rows read = {kept} kept + {260 - kept} dropped" in said(app.markdown)
    assert app.table[0].value["Rows"].astype(int).sum() == 260 - kept
    app.slider("hours").set_range(7, 7).run()
    assert "No trip was picked up" in said(app.warning)
    assert click(app, "no filter").session_state["choices"].trip_filter == TripFilter()


def test_one_click_fetches_the_papers_month_and_its_day_is_a_preset(open_page, services):  # noqa: F811
    app = click(open_page("Trips"), "real astoria")
    assert "Now using 279 trips on Astoria" in said(app.success)
    assert "drawn at random among each zone's junctions" in said(app.caption)
    assert "310 rows read = 9 kept" in said(click(app, "paper day").markdown)
    assert "**9 trips** to route" in said(open_page("Trips").markdown)


def test_a_refused_download_leaves_the_data_in_use(open_page, services):  # noqa: F811
    services.replies[TRIPS] = Reply(b"<Error/>", 403)
    app = click(open_page("Trips"), "real astoria")
    assert re.search(r"\(403\).*has not changed", said(app.error))
    assert "**185 trips**" in said(app.markdown) and "**185 trips**" in said(open_page("Trips").markdown)


@pytest.mark.parametrize(
    ("paths", "message"),
    [
        ({}, "Upload a file or give its path"),
        ({"Trips": "~nobody-here/trips.csv"}, "does not exist"),
        ({"Trips": "x" * 5000}, "does not exist"),
        ({"Trips": SECOND_MAP}, "not a table of TLC trips"),
        ({"Street_map": f'"{SAMPLE_TRIPS}"'}, "is not a map"),
        ({"Taxi_zones": SAMPLE_TRIPS}, "does not hold the zones"),
    ],
)
def test_a_file_that_cannot_be_used_changes_nothing(open_page, paths, message):
    app = load(open_page, **paths)
    assert message in said(app.error) and app.session_state["choices"] == Choices()


def test_a_map_that_no_trip_lies_on_is_offered_with_random_trips(open_page):
    app = load(open_page, Street_map=SECOND_MAP)
    assert "No trip in trips_2015-01.csv lies on" in said(app.warning)
    assert app.session_state["choices"] == Choices()
    assert "random pairs of junctions, not real trips" in said(click(app, "random instead").markdown)


def test_trips_by_zone_are_offered_the_zones(open_page, services, tmp_path):  # noqa: F811
    nx.write_graphml(toy_city.graph(), tmp_path / "toy.graphml")
    month, files = toy_city.month(), [tmp_path / "a.csv.gz", tmp_path / "b.parquet"]
    month[:100].to_csv(files[0])
    pd.DataFrame(month[100:]).to_parquet(files[1])
    app = load(open_page, Trips="\n".join(map(str, files)), Street_map=tmp_path / "toy.graphml")
    assert "need the zones' shapes" in said(app.warning) and services.seen == []
    assert "Now using 279 trips" in said(click(app, "zones: Download the zones and go on").success)


def test_missing_data_is_no_dead_end(open_page, tmp_path):
    app = open_page("Trips", choices=Choices(Data(str(tmp_path / "gone.graphml")), seed=5))
    assert "gone.graphml does not exist" in said(app.error)
    assert click(app, "recover").session_state["choices"] == Choices(seed=5)
