from dataclasses import replace

import pandas as pd

from qcogni.study.choices import Choices
from qcogni.study.data import SAMPLE_TRIPS, Data
from qcogni.study.study import Study
from qcogni.study.traffic_study import Traffic
from qcogni.traffic.conditions import Conditions


def text(app):
    return " ".join(part.value for part in [*app.markdown, *app.caption, *app.info, *app.error]).replace(
        "\\", ""
    )


def show(app, view):
    app.segmented_control("traffic view").set_value(view).run()
    assert not app.exception
    assert not app.error
    return text(app)


def test_the_sample_opens_first_with_its_small_saving_and_thin_evidence(open_page):
    app, traffic = open_page("Traffic"), Traffic.of(Study())
    saved = traffic.savings(Conditions()).saved_seconds("dijkstra").value
    assert f"saves only {saved:.1f} seconds" in text(app)
    assert "The evidence is thin" in text(app)
    assert "Snow on the ground is unknown on all 31 days" in text(app)
    assert "fewer than 5 trips" in show(app, "Speeds")
    assert "real trips cannot confirm" in show(app, "Time saved")
    assert "not clearly less than with one speed" in show(app, "Checks")
    assert app.metric[0].value == f"{traffic.held_out().mae_seconds:.1f} s"


def test_random_trips_are_said_to_have_no_durations(open_page):
    app = open_page("Traffic", choices=Choices(Data(random_trips=30)))
    assert "no travel times to learn" in text(app)


def test_a_weather_file_is_used_only_if_it_can_be_read(open_page, tmp_path):
    app = open_page("Traffic")
    (tmp_path / "w.csv").write_text("DATE,PRCP,SNWD\n2015-01-01,0.1,0\n")
    for path, expected in (
        (SAMPLE_TRIPS, "not NOAA daily weather"),
        (tmp_path / "w.csv", "unknown on 30 of the 31"),
    ):
        assert app.session_state["choices"].weather is None
        app.text_input("weather path").set_value(str(path))
        next(button for button in app.button if button.label == "Use this file").click().run()
        assert expected in text(app)
    assert "You changed the weather" in text(app)
    (tmp_path / "w.csv").unlink()
    assert "does not exist" in text(app.run())
    assert not app.button("bundled weather").click().run().error


def test_one_day_of_trips_works_but_cannot_be_scored(open_page, tmp_path):
    pd.read_csv(SAMPLE_TRIPS).head(2).to_csv(tmp_path / "t.csv", index=False)
    app = open_page("Traffic")
    app.number_input("traffic trip").set_value(100).run()
    app.session_state["choices"] = replace(Choices(), data=Data(trips=(str(tmp_path / "t.csv"),)))
    for view in ("Route", "Speeds", "Time saved"):
        assert "2 real trips" in show(app, view)
    assert "from one day" in text(app.segmented_control("traffic view").set_value("Checks").run())


def test_zone_only_trips_work_and_offer_a_month_with_coordinates(open_page, test_data):
    files = "maps/astoria.graphml", "trips/green_tripdata_2022-10.parquet", "zones/taxi_zones.zip"
    street_map, trips, zones = (str(test_data / file) for file in files)
    app = open_page("Traffic", choices=Choices(Data(street_map, (trips,), zones)))
    assert "give only zones" in text(app)
    assert "The weather is unknown" in text(app)
    assert "through their zone" in show(app, "Speeds")
    app.button("open Trips").click().run()
    assert (app.selectbox("kind").value, app.selectbox("month").value) == ("yellow", "2010-01")
