import io
import json
from dataclasses import replace

import geopandas
import networkx as nx
import pandas as pd
import pytest

from qcogni.cli import main
from qcogni.errors import InputError
from qcogni.storage.exports import csv_bytes, export_routes, export_trips, write_export
from qcogni.study.choices import Choices
from qcogni.study.data import Data, TripFilter
from qcogni.study.study import Study
from tests.city import toy_city

NAME = '=HYPERLINK("x"), <b>Straße</b>'


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    folder, graph = tmp_path_factory.mktemp("toy"), toy_city.graph()
    nx.set_edge_attributes(graph, NAME, "name")
    nx.write_graphml(graph, folder / "toy.graphml")
    toy_city.month().to_parquet(folder / "month.parquet")
    (folder / "zones.zip").write_bytes(toy_city.zones_zip())
    data = Data(str(folder / "toy.graphml"), (str(folder / "month.parquet"),), str(folder / "zones.zip"))
    return Study(Choices(data))


def table(chunks):
    return pd.read_csv(io.BytesIO(b"".join(chunks)))


def test_text_is_never_a_formula_and_numbers_stay_numbers():
    texts = ["=1+1", "+1", "-1", "@SUM(A1)", "\tx", "  =1", "a\n=b", 'say "x"; =1']
    read = table([csv_bytes(pd.DataFrame({"=note": texts, "metres": [-1.5] * 7 + [None]}))])
    assert read["'=note"].tolist() == [f"'{text}" for text in texts[:6]] + texts[6:]
    assert read["metres"].dropna().tolist() == [-1.5] * 7


def test_trips_are_those_that_pass_the_filter(toy):
    study = Study(replace(toy.choices, trip_filter=TripFilter(hours=(0, 12))))
    month = toy_city.month().query("DOLocationID != 132 and tpep_pickup_datetime.dt.hour < 12")
    trips = table(export_trips(study, "csv"))
    assert trips["pickup_time"].tolist() == month["tpep_pickup_datetime"].astype(str).tolist()
    assert trips["origin_zone"].tolist() == month["PULocationID"].tolist()
    assert trips["origin_lon"].tolist() == [toy_city.graph().nodes[node]["x"] for node in trips["origin"]]
    assert set(trips["ends"]) == {"drawn inside the recorded zones"}
    assert "© OpenStreetMap contributors" in trips["credit"][0]


def test_routes_follow_the_streets_and_are_as_long_as_they_say(toy):
    content = b"".join(export_routes(toy, "geojson"))
    assert "OpenStreetMap" in json.loads(content)["attribution"]
    lines, rows = geopandas.read_file(io.BytesIO(content)), table(export_routes(toy, "csv"))
    assert lines.to_crs(32618).length.tolist() == pytest.approx(rows["metres"].tolist(), rel=0.005)
    assert rows["metres"].tolist() == pytest.approx(rows["dijkstra_metres"].tolist(), abs=0.1)
    assert set(lines["streets"]) == {NAME} and set(rows["streets"]) == {f"'{NAME}"}
    graph = toy_city.graph()
    for row in rows.itertuples():
        route = list(map(int, row.route.split()))
        assert nx.is_path(graph, route) and (route[0], route[-1]) == (row.origin, row.destination)


def test_a_failed_drive_has_no_route(toy):
    untrained = toy.model("streets").agent()
    features = json.loads(b"".join(export_routes(toy, "geojson", untrained)))["features"]
    failed = [feature for feature in features if not feature["properties"]["delivered"]]
    assert len(failed) > 200
    for feature in failed:
        row = feature["properties"]
        assert (feature["geometry"], row["metres"], row["route"]) == (None, None, [])
        assert row["failure"].startswith("The taxi")


def test_random_trips_have_no_times_and_say_what_they_are():
    content = b"".join(export_trips(Study(Choices(Data(random_trips=3))), "geojson"))
    rows = [feature["properties"] for feature in json.loads(content)["features"]]
    assert [(row["pickup_time"], row["ends"]) for row in rows] == [(None, "drawn at random")] * 3


def test_the_command_line_writes_the_format_that_the_name_asks_for(tmp_path, toy):
    assert main(["trips", "--export", str(tmp_path / "trips.GeoJSON")]) == 0
    assert len(geopandas.read_file(tmp_path / "trips.GeoJSON")) == Study().trips.kept
    for name, message in (("trips.xlsx", r"ends in \.csv or"), ("trips.GeoJSON/x.csv", "cannot be written")):
        with pytest.raises(InputError, match=message):
            write_export(tmp_path / name, export_trips, toy)
