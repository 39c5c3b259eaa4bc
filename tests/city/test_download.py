import json
import os
import socket
import threading

import pytest

from qcogni.city import download
from qcogni.city.download import (
    Box,
    Cancelled,
    DownloadError,
    Request,
    fetch,
    fetch_zones,
    fetched_default,
    fetched_zones,
)
from qcogni.city.map_files import load_map
from qcogni.city.trips import load_trips
from qcogni.city.zones import ASTORIA_ZONES, load_zones
from qcogni.errors import InputError
from tests.city import toy_city
from tests.city.loopback import GEOCODER, OVERPASS, TRIPS, ZONES, Reply

BOX = Box(*toy_city.position(0.5, 0.5), *toy_city.position(4.5, 3.5))
GREEN = "/trip-data/green_tripdata_2022-10.parquet"


@pytest.fixture
def folder(qcogni_home):
    return qcogni_home / "downloads"


@pytest.fixture
def cached(services, folder):
    """The default request, already fetched: its map and trips are in place and need no server."""
    import networkx as nx

    folder.mkdir(parents=True)
    (folder / "taxi_zones.zip").write_bytes(services.replies[ZONES].body)
    (folder / Request().trips_file).write_bytes(services.replies[TRIPS].body)
    nx.write_graphml(toy_city.graph(), folder / Request().map_file)
    return fetch()


def assert_fails(request, message, cached, error=DownloadError, **options):
    """The fetch fails with this message, leaves nothing behind, and the default stays."""
    before = {file: file.read_bytes() for file in cached.map.parent.iterdir()}
    with pytest.raises(error, match=message):
        fetch(request, **options)
    assert {file: file.read_bytes() for file in cached.map.parent.iterdir()} == before
    assert fetched_default() == cached


def test_one_call_gets_everything_and_later_ones_use_the_cache(services):
    assert fetched_default() is None
    reports = []
    fetched = fetch(progress=lambda text, share: reports.append((text, share)))
    assert fetched.description == "Astoria / Long Island City: NYC TLC yellow taxi trips, October 2022"
    assert [seen.path for seen in services.seen] == [ZONES, OVERPASS, TRIPS]
    assert all(seen.user_agent.startswith("Q-Cogni") for seen in services.seen)
    assert "footway" in services.seen[1].query and "poly:" in services.seen[1].query
    assert reports[0] == ("Downloading the taxi zones", None)
    assert reports[-2] == ("Downloading the NYC TLC yellow taxi trips, October 2022: 0.0 MB", 1.0)

    streets, zones = load_map(fetched.map), load_zones(fetched.zones)
    assert (streets.name, streets.from_osm) == ("Astoria / Long Island City", True)
    assert tuple(zones.junctions_by_zone(streets)) == ASTORIA_ZONES
    assert "Avenue 13" in streets.names and "Avenue 14" not in streets.names
    assert load_trips(fetched.trips, streets, zones=zones).kept == fetched.kept == 279

    assert fetch() == fetched == fetched_default()
    assert len(services.seen) == 3


def test_zones_alone(services):
    assert fetched_zones() is None
    assert load_zones(fetch_zones()).ids == toy_city.ZONE_IDS
    assert fetched_zones() == fetch_zones()
    assert len(services.seen) == 1 and fetched_default() is None


@pytest.mark.parametrize(
    ("area", "avenues"), [(BOX, range(1, 5)), ("Toy  Town", range(6)), ((8, 145), range(2, 6))]
)
def test_other_areas_become_the_default(services, cached, area, avenues):
    fetched = fetch(Request(area=area))
    names = {part for name in load_map(fetched.map).names for part in name.split(" / ")}
    assert {name for name in names if name.startswith("Avenue")} == {f"Avenue {n}" for n in avenues}
    assert fetched_default() == fetched != cached
    assert isinstance(fetched_default().request.area, type(area))
    assert any("q=Toy Town" in seen.query for seen in services.seen) == isinstance(area, str)


def test_a_damaged_cache_is_fetched_again(services, cached):
    cached.trips.write_bytes(b"PAR1 and no more")
    assert fetch().trips.read_bytes() == services.replies[TRIPS].body
    assert [seen.path for seen in services.seen] == [TRIPS]


def test_a_default_that_is_damaged_or_has_lost_a_file_is_no_default(cached, folder):
    cached.map.unlink()
    assert fetched_default() is None
    for text in ("{", "[]", '{"box": false, "kind": "../x", "month": "2022-10", "area": [7]}'):
        (folder / "default.json").write_text(text)
        assert fetched_default() is None


MONTH = toy_city.month().to_parquet()
TLC_FAILURES = {
    r"\(403\).*month that is not published": Reply(b"<Error/>", 403),
    r"does not have.*\(404\)": Reply(status=404),
    r"with an error \(500\)": Reply(status=500),
    "broke off the connection": Reply(MONTH, cut=True),
    "stalled": Reply(MONTH, stall=True),
    "cannot be used.*incomplete Parquet": Reply(MONTH[:-100]),
    "cannot be used.*not a table of TLC trips": Reply(b"<html>Sign in to this network</html>"),
}
PARTIAL = json.dumps(toy_city.overpass_reply() | {"remark": "runtime error: Query timed out"}).encode()
OVERPASS_FAILURES = {
    r"Overpass.*\(403\).*blocking": Reply(status=403),
    r"did not accept.*\(406\)": Reply(status=406),
    r"too many requests.*\(429\)": Reply(status=429),
    r"too busy.*\(504\)": Reply(status=504),
    "only part of the streets.*Query timed out": Reply(PARTIAL),
    "not complete JSON": Reply(PARTIAL[:500]),
    "stalled": Reply(PARTIAL, stall=True),
    "no streets to drive": Reply(b'{"elements": []}'),
}


@pytest.mark.parametrize("message", TLC_FAILURES)
def test_tlc_failures(services, cached, monkeypatch, message):
    if message == "stalled":
        monkeypatch.setattr(download, "TLC_STALL_S", 0.3)
    services.replies[GREEN] = TLC_FAILURES[message]
    assert_fails(Request("green"), message, cached)


@pytest.mark.parametrize("message", OVERPASS_FAILURES)
def test_overpass_failures_are_not_retried(services, cached, monkeypatch, message):
    if message == "stalled":
        monkeypatch.setattr(download, "OVERPASS_STALL_S", 1)
    services.replies[OVERPASS] = OVERPASS_FAILURES[message]
    assert_fails(Request(area=BOX), message, cached)
    assert len(services.seen) == 1


def test_a_failed_refresh_keeps_the_cached_files(services, cached):
    services.replies[ZONES].cut = True
    assert_fails(Request(), "broke off.*the taxi zones", cached, refresh=True)


def test_an_unknown_place(services, cached):
    services.replies[GEOCODER] = Reply(b"[]")
    assert_fails(Request(area="Nowhere"), "No area called 'Nowhere'", cached)


def test_an_area_too_large_or_without_a_shape_is_never_asked_for(services, cached):
    assert_fails(Request(area=Box(-75, 40, -73, 41)), "larger than 2,000 km²", cached)
    assert_fails(Request(area=(7, 57)), "no taxi zone 57", cached, InputError)
    assert services.seen == []


def test_no_network(cached, monkeypatch):
    with socket.socket() as deaf:  # holds a port of ours without listening on it
        deaf.bind(("127.0.0.1", 0))
        for variable in ("QCOGNI_TLC_URL", "QCOGNI_OVERPASS_URL"):
            monkeypatch.setenv(variable, f"http://127.0.0.1:{deaf.getsockname()[1]}")
        assert_fails(Request("green"), "TLC's server cannot be reached", cached)
        assert_fails(Request(area=BOX), "Overpass street server cannot be reached", cached)


def test_cancel_ends_a_stalled_download(services, cached):
    services.replies[GREEN] = Reply(MONTH, stall=True)
    assert_fails(Request("green"), "cancelled", cached, Cancelled, cancel=services.stalling)


def test_the_deadline_ends_a_stalled_download(services, cached):
    services.replies[GREEN] = Reply(MONTH, stall=True)
    assert_fails(Request("green"), "deadline of 1 seconds", cached, deadline_s=1)


def test_two_fetches_at_once_both_finish(services, folder):
    found = []
    threads = [threading.Thread(target=lambda: found.append(fetch_zones())) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert found == 2 * list(folder.iterdir())


def test_old_scratch_folders_are_cleared(services, folder):
    for name in (".qcogni-partial-old", ".qcogni-partial-new"):
        (folder / name).mkdir(parents=True)
    os.utime(folder / ".qcogni-partial-old", (0, 0))
    fetch_zones()
    assert sorted(file.name for file in folder.iterdir()) == [".qcogni-partial-new", "taxi_zones.zip"]


def test_a_home_that_cannot_be_written(services, qcogni_home):
    qcogni_home.write_text("a file, not a folder")
    with pytest.raises(DownloadError, match="Set QCOGNI_HOME"):
        fetch()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kind": "blue"}, "Choose from yellow, green"),
        ({"month": "10/2022"}, "YYYY-MM"),
        ({"kind": "fhvhv", "month": "2019-01"}, "begin in 2019-02"),
        ({"month": "2999-01"}, "in the future"),
        ({"area": ()}, "No taxi zone"),
        ({"area": (7, 264)}, "264 is not a taxi zone"),
        ({"area": " "}, "place name is empty"),
        ({"area": Box(-73.9, 40.7, -74.0, 40.8)}, "west less than east"),
    ],
)
def test_bad_requests(options, message):
    with pytest.raises(InputError, match=message):
        Request(**options)


def test_one_area_has_one_safe_file_name():
    assert Request(area=[8, 7, 7]).map_file == Request(area=(7, 8)).map_file != Request(area=(7,)).map_file
    assert Request(area="../../Astoria, NY").map_file.startswith("astoria-ny-")


def test_real_replies(services, test_data):
    services.replies = {
        ZONES: Reply((test_data / "zones/taxi_zones.zip").read_bytes()),
        OVERPASS: Reply((test_data / "maps/overpass_lower_manhattan_brooklyn.json").read_bytes()),
        GREEN: Reply((test_data / "trips/green_tripdata_2022-10.parquet").read_bytes()),
    }
    lower_east_side = (45, 144, 148, 232)
    fetched = fetch(Request("green", area=lower_east_side))
    streets, zones = load_map(fetched.map), load_zones(fetched.zones)
    assert "Delancey Street" in streets.names
    assert tuple(zones.junctions_by_zone(streets)) == lower_east_side
    assert load_trips(fetched.trips, streets, zones=zones).rows == 69_322
