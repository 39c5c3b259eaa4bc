import json

from qcogni.city.download import fetched_default
from qcogni.cli import main
from qcogni.study.data import RANDOM_TRIPS, Data
from tests.city import toy_city
from tests.city.loopback import TRIPS, Reply


def printed(capsys, *arguments):
    assert main([*arguments, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_fetched_files_serve_other_commands_but_are_not_their_default(services, capsys):
    fetched = printed(capsys, "fetch")
    trips = printed(capsys, "trips", fetched["trips"], "--map", fetched["map"])  # the zones are found
    assert (trips["rows"], trips["kept"], len(trips["trips"]), fetched["kept"]) == (310, 279, 279, 279)
    assert printed(capsys, "trips")["rows"] == 260
    assert main(["trips", fetched["trips"], fetched["trips"]]) == 2
    assert "given twice" in capsys.readouterr().err


def test_a_map_that_no_trip_lies_on_gets_random_ones(services, capsys):
    services.replies[TRIPS] = Reply(toy_city.month().assign(PULocationID=132).to_parquet())
    assert (
        main(["fetch", "--box", *map(str, (*toy_city.position(0.5, 0.5), *toy_city.position(4.5, 3.5)))]) == 0
    )
    assert "None of the trips lies on the map" in capsys.readouterr().out
    assert Data.downloaded(fetched_default()).random_trips == RANDOM_TRIPS


def test_refusals_are_plain(services, capsys):
    for flags, message in (
        (["--month", "2022-13"], "YYYY-MM"),
        (["--month", "2022-09", "--paper-day"], "not in the month"),
    ):
        assert main(["fetch", *flags]) == 2
        assert message in capsys.readouterr().err
    assert services.seen == []
    assert printed(capsys, "fetch", "--zones-only")["zones"].endswith("taxi_zones.zip")
    assert fetched_default() is None
