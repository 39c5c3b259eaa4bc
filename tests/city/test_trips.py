import datetime as dt

import pandas as pd
import pytest
import shapely

from qcogni.city import trip_scan as reasons
from qcogni.city.map_files import load_map
from qcogni.city.request import PAPER_DAY
from qcogni.city.trips import COLUMNS, load_trips, random_trips
from qcogni.city.zones import ASTORIA_ZONES, Zones
from qcogni.errors import InputError
from qcogni.files import SAMPLE
from tests.city import toy_city

POINTS = (
    "pickup_datetime,dropoff_datetime,pickup_longitude,pickup_latitude,dropoff_longitude,dropoff_latitude,"
    "trip_distance\n"
)
ZONES = "pickup_datetime,PULocationID,DOLocationID\n"
WHEN = "2015-01-20 08:00:00,2015-01-20 08:10:00"


def test_ends_go_to_the_nearest_junction(write, grid, strips):
    file = write(f"{POINTS}{WHEN},-73.9399,40.7501,-73.9361,40.7539,2\n")
    trips = load_trips(file, grid, zones=strips)
    assert trips.table.iloc[0].tolist() == [
        list(grid.node_ids).index(toy_city.node_id(0, 0)),
        list(grid.node_ids).index(toy_city.node_id(2, 2)),
        dt.datetime(2015, 1, 20, 8),
        dt.datetime(2015, 1, 20, 8, 10),
        3218.688,
        False,
        7,
        8,
    ]
    assert trips.table.dtypes.astype(str).to_dict() == COLUMNS
    assert load_trips(file, grid).table.origin_zone.tolist() == [0]


def test_every_row_is_kept_or_dropped_for_one_reason(write, grid):
    rows = {
        f"{WHEN},-73.94,40.74866,-73.93,40.75,1": None,  # 149 m south of the map
        "2009-01-01 00:00:00,2009-01-02 00:00:00,-73.94,40.75,-73.93,40.75,-1": None,
        "2015-01-21 08:00:00,,-73.94,40.75,-73.93,40.75,n/a": None,
        f"{WHEN},-73.94,40.74864,-73.93,40.75,1": reasons.TOO_FAR,  # 151 m
        f"{WHEN},-73.94,40.75,-73.78,40.64,1": reasons.TOO_FAR,
        f"{WHEN},-73.94,40.75,-73.9401,40.7501,1": reasons.ONE_JUNCTION,
        f"{WHEN},0,0,-73.93,40.75,1": reasons.NO_PICKUP,
        f"{WHEN},-73.94,40.75,,,1": reasons.NO_DROPOFF,
        f"{WHEN},-8230000,4975000,-8231000,4976000,1": reasons.NOT_DEGREES,
        ",,-73.94,40.75,-73.93,40.75,1": reasons.NO_TIME,
        f"{WHEN},,-73.94,40.75,-73.93,40.75,1": reasons.LONG_ROW,
        f"{WHEN},-73.94,40.75,-73.93,40.7": reasons.SHORT_ROW,
    }
    trips = load_trips(write(POINTS + "\n".join(rows)), grid)
    assert trips.dropped == pd.Series(rows).value_counts().to_dict()
    assert (trips.rows, trips.kept) == (12, 3)
    assert trips.table.pickup_time.dt.year.tolist() == [2009, 2015, 2015]
    assert trips.table.metered_m.isna().tolist() == [True, False, True]


def test_zone_ends_are_drawn_evenly_and_differ_within_one_zone(write, grid, strips):
    file = write(ZONES + "2022-10-15 08:00:00,7,7\n" * 2400 + "2022-10-15 09:00:00,8,223\n" * 100)
    trips = load_trips(file, grid, zones=strips, seed=1)
    table, zone_of = trips.table, strips.zone_of_junctions(grid)
    assert trips.kept == 2500 and table.drawn.all()
    assert (table.origin != table.destination).all()
    assert (zone_of[table.origin] == table.origin_zone).all()
    assert (zone_of[table.destination] == table.destination_zone).all()
    assert len(table[:2400].groupby(["origin", "destination"])) == 12 * 11
    assert table.destination[:2400].value_counts().between(150, 250).all()
    assert load_trips(file, grid, zones=strips, seed=1).fingerprint == trips.fingerprint
    assert load_trips(file, grid, zones=strips, seed=2).fingerprint != trips.fingerprint


def test_zone_rows_that_are_dropped(write, grid):
    one_junction = Zones((7,), ("Tiny",), (shapely.Point(toy_city.position(1, 1)).buffer(0.0005),))
    file = write(
        ZONES + "".join(f"2022-10-15 08:00:00,{ids}\n" for ids in ["7,7", "7,132", "264,7", "7,", ",7"])
    )
    trips = load_trips(file, grid, zones=one_junction)
    expected = ["ONE_JUNCTION", "ZONE_OFF_MAP", "ZONE_UNKNOWN", "NO_DROPOFF", "NO_PICKUP"]
    assert trips.dropped == {getattr(reasons, name): 1 for name in expected}
    assert trips.kept == 0 and trips.table.dtypes.astype(str).to_dict() == COLUMNS


def test_a_map_elsewhere_keeps_no_trips(write, strips):
    file = write(toy_city.month().to_parquet(), "month.parquet")
    trips = load_trips(file, load_map(SAMPLE / "nootdorp.graphml"), zones=strips)
    assert trips.dropped == {reasons.ZONE_OFF_MAP: 310}


def test_zone_ids_need_zones(write, grid):
    with pytest.raises(InputError, match=r"taxi_zones\.zip as the zones file"):
        load_trips(write(ZONES), grid)


def test_a_file_with_both_uses_coordinates_where_it_has_them(write, grid, strips):
    header = POINTS.replace("trip_distance", "PULocationID,DOLocationID")
    file = write(f"{header}{WHEN},-73.94,40.75,-73.936,40.75,193,193\n{WHEN},,,,,145,146\n")
    table = load_trips(file, grid, zones=strips).table
    assert table[["drawn", "origin_zone", "destination_zone"]].values.tolist() == [
        [False, 7, 8],
        [True, 145, 146],
    ]
    with pytest.raises(InputError, match="needs the zones"):
        load_trips(file, grid)


def test_several_files_in_any_order_and_format(write, grid, strips):
    month = toy_city.month()
    whole = load_trips(write(month.to_parquet(), "all.parquet"), grid, zones=strips)
    files = [write(month[:100].to_parquet(), "a.parquet"), write(month[:99:-1].to_csv(), "b.csv")]
    parts = load_trips(files[::-1], grid, zones=strips)
    assert (parts.rows, parts.kept, parts.source) == (310, 279, "b.csv, a.parquet")
    pd.testing.assert_frame_equal(parts.table, whole.table)
    mixed = load_trips([*files, write(f"{POINTS}{WHEN},-73.94,40.75,-73.93,40.75,1\n")], grid, zones=strips)
    assert mixed.table.drawn.tolist() == [False] + [True] * 279


def test_random_trips(grid):
    trips = random_trips(grid, 2000, seed=3)
    assert (trips.rows, trips.kept, trips.source) == (2000, 2000, "random pairs")
    assert (trips.table.origin != trips.table.destination).all()
    assert set(trips.table.origin) == set(trips.table.destination) == set(range(96))
    assert trips.table.pickup_time.isna().all() and trips.table.drawn.all()
    assert random_trips(grid, 2000, seed=3).fingerprint == trips.fingerprint
    assert random_trips(grid, 0, seed=3).kept == 0


def test_the_bundled_trips():
    trips = load_trips(SAMPLE / "trips_2015-01.csv", load_map(SAMPLE / "astoria_skeleton.graphml"))
    assert (trips.kept, trips.dropped) == (185, {reasons.ONE_JUNCTION: 56, reasons.TOO_FAR: 19})


def test_real_coordinates(test_data, astoria):
    trips = load_trips(test_data / "trips/green_2016-01_sample.csv.gz", astoria)
    assert (trips.rows, trips.kept, trips.dropped[reasons.ONE_JUNCTION]) == (50_000, 2597, 97)
    assert (trips.table.dropoff_time - trips.table.pickup_time).max() > pd.Timedelta(hours=23)


def test_real_zones(test_data, astoria, tlc_zones):
    trips = load_trips(test_data / "trips/green_tripdata_2022-10.parquet", astoria, zones=tlc_zones)
    table = trips.table
    assert (trips.rows, trips.kept) == (69_322, 1900)
    assert (table.origin_zone == table.destination_zone).sum() == 890
    assert (table.pickup_time.dt.date == PAPER_DAY).sum() == 57
    assert set(table.origin_zone) <= set(ASTORIA_ZONES)


def test_every_published_header(test_data, manhattan, tlc_zones):
    files = sorted((test_data / "trips/headers").iterdir())
    with pytest.raises(InputError, match="has no drop-off place"):
        load_trips(files.pop(0), manhattan, zones=tlc_zones)
    assert len(files) == 18
    for file in [*files, test_data / "trips/yellow_2009_sample.csv"]:
        trips = load_trips(file, manhattan, zones=tlc_zones)
        assert trips.rows == sum(bool(line.strip()) for line in file.read_text().splitlines()) - 1
        assert trips.rows == trips.kept + sum(trips.dropped.values())
        assert trips.kept or not file.name.startswith("yellow")
    assert trips.kept == 820
