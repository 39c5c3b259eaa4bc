import json

import pandas as pd
import pytest

from qcogni.cli import main
from qcogni.study.data import SAMPLE_TRIPS
from qcogni.study.study import Study
from qcogni.study.traffic_study import Traffic
from qcogni.traffic.scoring import split


@pytest.fixture
def run(capsys):
    def traffic(*flags):
        assert main(["traffic", "--json", *map(str, flags)]) == 0
        return json.loads(capsys.readouterr().out)

    return traffic


@pytest.fixture
def written(tmp_path):
    def write(name, change):
        change(pd.read_csv(SAMPLE_TRIPS)).to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return write


def test_the_sample_is_scored_and_said_to_be_thin(run, capsys):
    result = run()
    assert result["test_trips"] == result["usable_trips"] == 260 - sum(result["dropped"].values())
    assert result["simulated"]["above_oracle"] < 0.01
    assert main(["traffic"]) == 0
    text = capsys.readouterr().out
    assert f"error {result['mae_seconds']:.1f} s" in text
    assert all(words in text for words in ("evidence is thin", "Measured on", "Simulated"))


def test_folds_hold_out_whole_days_and_every_trip_once(sample):
    parts = [split(sample.records, fold) for fold in range(5)]
    assert sum(len(held) for _, held in parts) == len(sample.records)
    assert all(set(training.table["day"]).isdisjoint(held.table["day"]) for training, held in parts)


def test_the_metered_distance_plays_no_part(run, written):
    blank = written("blank.csv", lambda table: table.assign(trip_distance=99.0))
    assert run("--trips", blank, "--no-simulation") == run("--no-simulation")


def test_test_trips_are_scored_by_a_model_of_the_others(run, written):
    early = written("early.csv", lambda table: table[table["tpep_pickup_datetime"] < "2015-01-20"])
    late = written("late.csv", lambda table: table[table["tpep_pickup_datetime"] >= "2015-01-20"])
    result = run("--trips", early, "--test-trips", late, "--no-simulation")
    table = Traffic.of(Study()).records.table
    training, test = table[table["day"] < "2015-01-20"], table[table["day"] >= "2015-01-20"]
    one_speed = test["metres"] * (training["seconds"] / training["metres"]).median()
    assert result["test_trips"] == len(test)
    assert result["one_speed_mae_seconds"] == pytest.approx((one_speed - test["seconds"]).abs().mean())


def test_constraints_apply_to_the_trips_graph(run, tmp_path):
    (tmp_path / "c.json").write_text('{"required_edges": [["time_of_day", "slowness"]]}')
    assert run("--constraints", tmp_path / "c.json", "--no-simulation")["conditions"] == ["time_of_day"]


def test_two_trips_are_enough_to_run(run, written):
    assert run("--trips", written("two.csv", lambda table: table.iloc[[0, -1]]))["test_trips"] == 2


def test_refusals_name_their_cause(capsys, written, tmp_path):
    one_day = written("day.csv", lambda table: table[table["tpep_pickup_datetime"] < "2015-01-02"])
    no_ends = written("open.csv", lambda table: table.drop(columns="tpep_dropoff_datetime"))
    for flags, cause in [
        (["--trips", one_day], "from one day"),
        (["--trips", no_ends], "no duration"),
        (["--weather", tmp_path / "none.csv"], "does not exist"),
        (["--weather", one_day], "not NOAA daily weather"),
    ]:
        assert main(["traffic", *map(str, flags)]) == 2
        assert cause in capsys.readouterr().err
