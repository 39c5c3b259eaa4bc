"""One set of trips, saved in many ways. Each gives the same trips, or a refusal that names the cause."""

import gzip

import pandas as pd
import pytest

from qcogni.city import trip_files, trip_scan
from qcogni.city.trips import load_trips
from qcogni.errors import InputError
from tests.city import toy_city

PICKUP, DROPOFF = "tpep_pickup_datetime", "tpep_dropoff_datetime"
TRIPS = pd.DataFrame(
    {
        PICKUP: pd.to_datetime(
            ["2015-01-02 00:05", "2015-01-03 12:30", "2015-01-04 19:45", "2015-01-20 08:00"]
        ),
        DROPOFF: pd.to_datetime(
            ["2015-01-02 00:15", "2015-01-03 13:01", "2015-01-04 19:55", "2015-01-20 08:20"]
        ),
        "trip_distance": [1.25, 0.5, 2.0, 14.1],
        "pickup_longitude": [-73.94, -73.932, -73.92, -73.78],  # the last trip starts off the map
        "pickup_latitude": [40.75, 40.754, 40.758, 40.64],
        "dropoff_longitude": [-73.93, -73.912, -73.938, -73.93],
        "dropoff_latitude": [40.752, 40.76, 40.75, 40.75],
        "total_amount": 9.5,
    }
)
CLEAN = TRIPS.to_csv(index=False, lineterminator="\n")
HEADER, BODY = CLEAN.split("\n", 1)


def csv(trips=TRIPS, **options):
    return trips.to_csv(index=False, **options)


def with_times(convert):
    return TRIPS.assign(**{column: convert(TRIPS[column]) for column in (PICKUP, DROPOFF)})


def in_utc(times):
    return times.dt.tz_localize("America/New_York").dt.tz_convert("UTC")


SAME = {
    "gzip": gzip.compress(CLEAN.encode()),
    "semicolons and decimal commas": csv(sep=";", decimal=","),
    "quoted decimal commas": csv(decimal=","),
    "tabs": csv(sep="\t"),
    "bars": csv(sep="|"),
    "all quoted": csv(quoting=1),
    "byte-order mark": "\ufeff" + CLEAN,
    "capitals": CLEAN.upper(),
    "words for names": CLEAN.replace("_", " "),
    "spaces after commas": CLEAN.replace(",", ", "),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "doubled CR": CLEAN.replace("\n", "\r\r\n"),
    "blank line and CRLF under an LF header": HEADER + "\n\r\n" + BODY.replace("\n", "\r\n"),
    "more fields than names": HEADER + "\n" + BODY.replace("\n", ",,\n"),
    "empty rows": f"{HEADER}\n  \n{BODY}\n,,,,,,,\n\n",
    "title": "Trips, January\n\nexported; by pickup_datetime\n" + CLEAN,
    "title with a lone quote": 'Trips after 5" of snow\n' + CLEAN,
    "index column": TRIPS.to_csv(),
    "reversed columns": csv(TRIPS.iloc[:, ::-1]),
    "typographic minus": CLEAN.replace(",-", ",−"),
    "hostile extra name": csv(TRIPS.assign(**{"x'); DROP TABLE trips; --\"": 1})),
    "green": CLEAN.replace("tpep", "Lpep"),
    "yellow 2010": CLEAN.replace("tpep_", ""),
    "yellow 2009": "Trip_Pickup_DateTime,Trip_Dropoff_DateTime,Trip_Distance,"
    f"Start_Lon,Start_Lat,End_Lon,End_Lat,Total_Amt\n{BODY}",
    "UTC offsets": csv(with_times(in_utc)),
    "parquet": TRIPS.to_parquet(),
    "parquet of text": TRIPS.astype(str).to_parquet(),
    "parquet in UTC": with_times(in_utc).to_parquet(),
    "parquet in nanoseconds": with_times(lambda times: times.dt.as_unit("ns")).to_parquet(),
    "parquet with null columns": TRIPS.assign(PULocationID=None, DOLocationID=None, fee=None).to_parquet(),
} | {
    spelling: csv(date_format=spelling)
    for spelling in [
        *("%Y-%m-%dT%H:%M:%S.000", "%Y-%m-%d %H:%M:%S.000000000", "%Y-%m-%d %I:%M:%S %p", "%Y/%m/%d %H:%M"),
        *(
            "%m/%d/%Y %I:%M:%S %p",
            "%m/%d/%Y %H:%M",
            "%m/%d/%y %H:%M",
            "%d/%m/%Y %H:%M:%S",
            "%d/%m/%Y %I:%M:%S %p",
        ),
        *("%d.%m.%Y %H:%M", "%d-%m-%Y %H:%M", "%d %b %Y %H:%M", "%B %d, %Y %I:%M %p", "%Y %b %d %I:%M:%S %p"),
        *("%d-%b-%y %H:%M", "%d-%b-%Y %H:%M"),
    ]
}

EARLY = TRIPS[:3]  # no day is above 12
REFUSED = {
    "is empty": b"",
    "file trips.csv is empty": "\n \n",
    "not a table of TLC trips.*'date,rain'": "date,rain\n2015-01-01,3\n",
    "a zip archive or a workbook": toy_city.zones_zip(),
    "neither Parquet nor CSV in UTF-8": CLEAN.encode("utf-16"),
    "on line 2 that is not UTF-8": CLEAN.replace("1.25", "1½").encode("cp1252"),
    "damaged or incomplete Parquet": TRIPS.to_parquet()[:-50],
    "damaged or cut short": gzip.compress(CLEAN.encode())[:-30],
    "CRC check failed": gzip.compress(CLEAN.encode())[:-8] + bytes(8),
    "has no drop-off place": "Dispatching_base_num,Pickup_date,locationID\nB1,2015-01-01 00:30:00,7\n",
    "lacks dropoff_latitude": csv(TRIPS.drop(columns="dropoff_latitude")),
    "has no pickup time": csv(TRIPS.drop(columns=PICKUP)),
    "no pickup or drop-off places.*rain": pd.DataFrame({"rain": [3]}).to_parquet(),
    "both 'tpep_pickup_datetime' and 'lpep_pickup_datetime'": csv(TRIPS.assign(lpep_pickup_datetime="")),
    "more values than the header has names": CLEAN.replace(".", ","),
    "quotation mark on line 2": CLEAN.replace("9.5", '"9.5', 1),
    "pickup_longitude has the value '73.94 W'": CLEAN.replace("-73.94", "73.94 W"),
    "trip_distance has the value 'about 1.25'": CLEAN.replace("1.25", "about 1.25"),
    "comma in the trip_distance '1,250'": csv(TRIPS.assign(trip_distance="1,250")),
    "value '2015-02-30 00:05:00'": CLEAN.replace("01-02 00:05", "02-30 00:05"),
    "value '42006.5'": csv(TRIPS.assign(**{PICKUP: 42006.5})),
    "value '1420157100'": TRIPS.assign(**{PICKUP: 1420157100}).to_parquet(),
    "'02/01/2015 00:05' can be read in more than one order": csv(EARLY, date_format="%d/%m/%Y %H:%M"),
    "'15-01-02 00:05' can be read in more than one order": csv(date_format="%y-%m-%d %H:%M"),
}


@pytest.fixture(scope="module")
def expected(tmp_path_factory, grid):
    file = tmp_path_factory.mktemp("clean") / "clean.csv"
    file.write_text(CLEAN)
    trips = load_trips(file, grid)
    assert trips.table.pickup_time.tolist() == TRIPS[PICKUP][:3].tolist()
    assert trips.table.metered_m.tolist() == pytest.approx([2011.68, 804.672, 3218.688])
    return trips


@pytest.mark.parametrize("way", SAME)
def test_the_same_trips(write, grid, expected, way):
    trips = load_trips(write(SAME[way], "upload"), grid)
    pd.testing.assert_frame_equal(trips.table, expected.table)
    assert (trips.rows, trips.dropped) == (4, {trip_scan.TOO_FAR: 1})


@pytest.mark.parametrize("message", REFUSED)
def test_refusals(write, grid, message):
    with pytest.raises(InputError, match=message) as refusal:
        load_trips(write(REFUSED[message]), grid)
    assert "trips.csv" in str(refusal.value)


def test_open_data_dates_have_the_month_first_even_when_no_row_shows_it(write, grid, expected):
    trips = load_trips(write(csv(EARLY, date_format="%m/%d/%Y %I:%M:%S %p")), grid)
    assert trips.fingerprint == expected.fingerprint


def test_thousands_are_told_from_decimals_by_the_other_rows(write, grid):
    for other, miles in [("0.5", 1250), ("0,5", 1.25)]:
        file = write(csv(TRIPS.assign(trip_distance=["1,250", "1", "2", other])))
        assert load_trips(file, grid).table.metered_m[0] == miles * 1609.344


@pytest.mark.parametrize(
    "names",
    [
        ("pickup_datetime", "dropOff_datetime", "trip_miles", "PUlocationID", "DOlocationID"),
        (
            "lpep_pickup_datetime",
            "lpep_dropoff_datetime",
            "trip_distance",
            "pu_location_id",
            "do_location_id",
        ),
    ],
)
def test_zone_layouts_with_ids_stored_as_floats(write, grid, strips, names):
    month = toy_city.month()
    clean = load_trips(write(month.to_parquet()), grid, zones=strips)
    month = month.astype({"PULocationID": float, "DOLocationID": float}).iloc[:, 1:6].set_axis(names, axis=1)
    for content in (month.to_parquet(), csv(month), csv(month, sep=";", decimal=",")):
        assert load_trips(write(content), grid, zones=strips).fingerprint == clean.fingerprint


@pytest.mark.parametrize("zone", ["7.5", "Astoria"])
def test_what_is_not_a_zone_id_is_refused(write, grid, strips, zone):
    with pytest.raises(InputError, match=f"DOLocationID has the value '{zone}'"):
        load_trips(
            write(f"pickup_datetime,PULocationID,DOLocationID\n2022-10-01,7,{zone}\n"), grid, zones=strips
        )


def test_a_zone_id_cut_in_two_is_not_another_zone(write, grid, strips):
    content = "pickup_datetime,PULocationID,DOLocationID,fare\n2022-10-01 08:00:00,8,79,5\n"
    trips = load_trips(write(content[: -len("9,5\n")]), grid, zones=strips)
    assert trips.dropped == {trip_scan.SHORT_ROW: 1}


@pytest.mark.parametrize("content", [CLEAN, TRIPS.to_parquet()], ids=["csv", "parquet"])
@pytest.mark.parametrize("name", ["t*", "t?", "t[12]", 'it\'s "t"', "pickup_latitude=1/t", "s3:/t", "t.gz"])
def test_a_name_means_just_that_file(write, grid, expected, monkeypatch, tmp_path, content, name):
    write(content, "t1")
    write(content, "t2")
    write(content, name)
    monkeypatch.chdir(tmp_path)
    trips = load_trips(name, grid)
    assert (trips.rows, trips.fingerprint) == (4, expected.fingerprint)


def test_missing_files(tmp_path, grid):
    for paths, message in [
        (tmp_path / "no.csv", "does not exist"),
        (tmp_path, "is a folder"),
        ([], "No trips"),
    ]:
        with pytest.raises(InputError, match=message):
            load_trips(paths, grid)


def test_duckdb_gets_no_extensions():
    with trip_files.database() as db:
        for setting in ("autoinstall_known_extensions", "autoload_known_extensions"):
            assert db.execute("SELECT current_setting(?)", [setting]).fetchall() == [(False,)]


@pytest.mark.parametrize(
    ("module", "limit", "value", "content", "message"),
    [
        (trip_files, "MAX_TRIP_BYTES", 100, CLEAN, "the limit for a trips file"),
        (
            trip_files,
            "MAX_TRIP_BYTES",
            10**5,
            gzip.compress((HEADER + "\n" + BODY * 999).encode()),
            "the limit",
        ),
        (trip_files, "MAX_PARQUET_ROWS", 3, TRIPS.to_parquet(), "has 4 rows, and the limit is 3"),
        (trip_scan, "MAX_TRIPS", 2, CLEAN, "More than 2 trips lie on the map"),
    ],
    ids=["bytes", "unpacked bytes", "rows", "trips"],
)
def test_limits(write, grid, monkeypatch, module, limit, value, content, message):
    monkeypatch.setattr(module, limit, value)
    with pytest.raises(InputError, match=message):
        load_trips(write(content), grid)
