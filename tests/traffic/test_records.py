from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from qcogni.city.trips import random_trips
from qcogni.errors import InputError
from qcogni.routing.baselines import shortest_metres
from qcogni.study.study import Study
from qcogni.study.traffic import source_of
from qcogni.traffic import records as module
from qcogni.traffic.conditions import UNKNOWN
from qcogni.traffic.districts import Districts
from qcogni.traffic.records import build_records
from qcogni.traffic.variables import Variables


@pytest.fixture
def build(sample, streets):
    def make(**columns):
        trips = random_trips(streets, len(next(iter(columns.values()))), seed=0)
        table = trips.table.assign(**{"drawn": False, "pickup_time": "2015-01-05"} | columns)
        table["pickup_time"] = pd.to_datetime(table["pickup_time"])
        table["dropoff_time"] = table["pickup_time"] + pd.to_timedelta(table.get("seconds", 900), unit="s")
        return build_records(
            streets, replace(trips, table=table), sample.records.weather, sample.records.districts
        )

    return make


def test_a_trip_follows_its_shortest_path(sample, streets):
    graph = nx.DiGraph()
    graph.add_weighted_edges_from(zip(streets.tail, streets.head, streets.length_m, strict=True))
    table = sample.records.table
    ends = table[["origin", "destination"]].to_numpy()
    assert table["metres"].tolist() == pytest.approx([nx.dijkstra_path_length(graph, *pair) for pair in ends])


def test_impossible_trips_are_left_out_and_counted(build, streets):
    metres = shortest_metres(streets, np.zeros(streets.junctions, int), np.arange(streets.junctions))
    far = int(np.abs(metres - 3000).argmin())
    seconds = [600, -5, 10, 86_000, 60, 5000, np.nan]
    records = build(seconds=seconds, origin=0, destination=far)
    assert records.table["seconds"].tolist() == [600]
    assert records.dropped == {
        "no duration": 1,
        "under 30 seconds": 2,
        "over 2 hours": 1,
        "under 3 or over 100 km/h": 2,
    }


def test_conditions_come_from_the_pickup_time(build):
    times = [
        "2015-01-02 05:59",
        "2015-01-03 06:00",
        "2015-01-18 15:59",
        "2015-01-19 16:00",
        "2016-01-04 23:59",
    ]
    table = build(pickup_time=times, origin=0, destination=300).table
    assert table["time_of_day"].tolist() == [0, 1, 2, 3, 4]
    assert table["weekend"].tolist() == [0, 1, 1, 0, 0]
    assert table["rain"].tolist() == [0, 1, 1, 0, UNKNOWN]


def test_dates_that_the_weather_lacks_are_unknown_and_said_to_be(build):
    source = source_of(
        build(pickup_time=["2015-12-31", "2016-01-01", "2016-01-02"], origin=0, destination=300)
    )
    assert source.level_names["rain"] == ("no rain", "rain", "unknown")
    assert source.patterns.count({"rain": UNKNOWN}) == 2
    assert "Rain is unknown on 2 of the 3 days" in source.remarks[-1]


def test_zone_only_trips_say_nothing_of_single_streets(build, streets):
    records = build(origin_zone=[7, 7, 7, 8], destination_zone=8, drawn=True)
    assert records.usage[:, : streets.streets].nnz == 0
    drawn = shortest_metres(streets, *records.table[["origin", "destination"]].to_numpy(np.int64).T)
    assert records.table["metres"].tolist() == pytest.approx([*[drawn[:3].mean()] * 3, drawn[3]])


def test_too_many_trips_are_sampled_and_counted(build, monkeypatch):
    monkeypatch.setattr(module, "_MOST_TRIPS", 4)
    records = build(seconds=np.arange(900, 910), origin=0, destination=300)
    assert records.table["seconds"].tolist() == [900, 903, 906, 909]
    assert records.dropped == {"beyond an even sample of 4": 6}


def test_random_trips_are_refused(sample, streets):
    with pytest.raises(InputError, match="20: no duration"):
        build_records(
            streets, random_trips(streets, 20, seed=0), sample.records.weather, sample.records.districts
        )


def test_the_source_is_cached_and_its_days_add_up():
    source = Study().source("trips")
    assert source is Study().source("trips")
    assert len(source.days) == 31
    names = source.patterns.names
    assert (sum(day.crosstab(names) for day in source.days) == source.patterns.crosstab(names)).all()
    assert "evidence is thin" in source.remarks[0]


def test_days_that_share_their_luck_count_as_fewer_trips(planted):
    records = planted.records
    shuffled = records.table.assign(day=np.random.default_rng(0).permutation(records.table["day"]))
    assert Variables.of(records).effective_trips < len(records) / 2
    assert Variables.of(replace(records, table=shuffled)).effective_trips > 0.7 * len(records)


def test_compass_districts_lie_where_their_names_say(streets):
    districts = Districts.compass(streets)
    centre = {
        name: streets.xy_m[districts.of_junction == n].mean(axis=0) for n, name in enumerate(districts.names)
    }
    assert centre["West"][0] < centre["Centre"][0] < centre["East"][0]
    assert centre["South"][1] < centre["Centre"][1] < centre["North"][1]
