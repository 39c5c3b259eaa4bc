"""The published January 2016 and October 2022 trips. ``pytest -s`` prints the boosted trees' errors."""

import json
from itertools import product

import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingRegressor, HistGradientBoostingRegressor

from qcogni.cli import main
from qcogni.study.traffic_study import Traffic
from qcogni.traffic.conditions import Conditions
from qcogni.traffic.effects import street_km_h
from qcogni.traffic.scoring import FOLDS, split

JANUARY = "green_2016-01_sample.csv.gz"


def test_january_meets_its_targets(test_data, capsys):
    files = {
        "map": "maps/astoria.graphml",
        "trips": f"trips/{JANUARY}",
        "weather": "central_park_weather.csv",
    }
    assert main(["traffic", "--json", *(f"--{flag}={test_data / file}" for flag, file in files.items())]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["test_trips"] > 2500
    assert result["mae_seconds"] <= 0.88 * result["one_speed_mae_seconds"]
    for size, held in result["coverage"].items():
        assert held == pytest.approx(float(size), abs=0.035)
    simulated = result["simulated"]
    assert simulated["delivered"] == simulated["trips"]
    assert simulated["above_oracle"] < 0.01
    assert simulated["saved_seconds"]["dijkstra"]["low"] > 0


def inputs(records):
    """All that follows from the ends, the pickup time and the weather. The turned axes follow a street grid."""
    table, xy = records.table, records.streets.xy_m
    start, end, time = xy[table["origin"]], xy[table["destination"]], table["pickup_time"].dt
    turned = [points @ [[1, 1], [-1, 1]] for points in (start, end)]
    others = table[["metres", "weekend", "rain", "snow"]], time.hour + time.minute / 60, time.day_of_week
    return np.column_stack([start, end, end - start, np.hypot(*(end - start).T), *turned, *others])


def test_january_is_no_worse_than_gradient_boosting(real):
    """The trees get the best of several settings, chosen on the held-out trips, which favours them."""
    traffic = Traffic.of(real(JANUARY))
    folds = [split(traffic.records, fold) for fold in range(FOLDS)]
    median = {"loss": "absolute_error", "random_state": 0}
    learners = {
        "default": HistGradientBoostingRegressor(**median),
        "small trees": HistGradientBoostingRegressor(**median, max_depth=4, learning_rate=0.04, max_iter=250),
        "subsampled": GradientBoostingRegressor(
            loss="huber",
            n_estimators=200,
            learning_rate=0.04,
            max_depth=4,
            subsample=0.6,
            max_features=0.3,
            min_samples_leaf=10,
            random_state=0,
        ),
    }
    errors = {}
    for name, target in product(learners, ("seconds", "log pace")):
        misses = []
        for training, held in folds:
            seconds, metres = training.table["seconds"], training.table["metres"]
            y = seconds if target == "seconds" else np.log(seconds / metres)
            predicted = learners[name].fit(inputs(training), y).predict(inputs(held))
            predicted = predicted if target == "seconds" else np.exp(predicted) * held.table["metres"]
            misses.extend((predicted - held.table["seconds"]).abs())
        errors[name, target] = round(float(np.mean(misses)), 1)
    print(errors)
    assert traffic.held_out().mae_seconds <= min(errors.values())


def test_october_gives_one_speed_per_zone(real, test_data):
    study = real("green_tripdata_2022-10.parquet", str(test_data / "zones/taxi_zones.zip"))
    traffic = Traffic.of(study)
    districts = traffic.records.districts
    assert "Old Astoria" in districts.names
    assert traffic.times.causes.conditions == ("time_of_day",)
    km_h = street_km_h(traffic.times, Conditions())
    assert len(np.unique(km_h.round(6))) == len(districts.names) == 7
    assert km_h.max() < 25  # trips that never left their stand would make one zone 30 km/h
    assert traffic.savings(Conditions()).above_oracle < 0.01
