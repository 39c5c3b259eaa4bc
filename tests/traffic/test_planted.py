"""Generated trips, whose true causes and travel times are known."""

from dataclasses import replace

import numpy as np
import pytest

from qcogni.causal.rules import Rule
from qcogni.routing.baselines import shortest_routes
from qcogni.study.traffic import source_of
from qcogni.study.traffic_study import ends, sample
from qcogni.traffic import effects
from qcogni.traffic.conditions import UNKNOWN, YES, Conditions
from qcogni.traffic.generate import KM_H
from qcogni.traffic.model import Causes, fit_travel_times
from qcogni.traffic.reasons import against_other_conditions, against_shortest
from qcogni.traffic.records import route_matrix
from qcogni.traffic.savings import fastest_routes

DRY, RAIN = Conditions(), Conditions(rain=YES)


def parents(traffic):
    return set(traffic.knowledge.structure(source_of(traffic.records)).parents("slowness"))


def edited(traffic, kind, cause):
    rule = Rule(kind, (cause, "slowness"))
    return replace(traffic, knowledge=traffic.knowledge.changed(source_of(traffic.records), [rule]))


def driven(traffic, conditions):
    return [drive.route for drive in traffic.driver(conditions).drives(*ends(sample(traffic.records)))]


def test_discovery_finds_the_planted_cause(planted):
    assert parents(planted) - {"area"} == {"rain"}
    assert planted.times.by_place == ("rain",)


@pytest.mark.parametrize("day_luck", [0, 0.03, 0.1])
@pytest.mark.parametrize("seed", range(3))
def test_with_no_planted_cause_it_finds_none(generated, seed, day_luck):
    assert parents(generated(slower=0, seed=seed, day_luck=day_luck)) == set()


def test_the_model_recovers_the_planted_speeds(planted, streets, district):
    for conditions, inside in ((DRY, KM_H), (RAIN, KM_H / 1.4)):
        km_h = effects.street_km_h(planted.times, conditions)
        assert np.median(km_h[district]) == pytest.approx(inside, rel=0.06)  # its edge is blurred
        assert np.median(km_h[~district]) == pytest.approx(KM_H, rel=0.02)


def test_unknown_weather_is_not_dry(planted, district):
    dry, unknown, wet = (
        planted.times.street_seconds(c)[district].sum() for c in (DRY, Conditions(rain=UNKNOWN), RAIN)
    )
    assert 1.05 * dry < unknown < wet / 1.05


def test_the_agent_avoids_the_district_in_rain_only(planted, streets, district):
    pairs = ends(sample(planted.records))
    true_rain = streets.length_m * np.where(district, 1.4, 1.0)
    shortest, best, dry, wet = (
        route_matrix(streets, routes)
        for routes in (
            shortest_routes(streets, *pairs),
            fastest_routes(streets, true_rain, *pairs),
            driven(planted, DRY),
            driven(planted, RAIN),
        )
    )

    def inside(taken):
        return (taken @ (streets.length_m * district)).sum()

    assert inside(dry) == pytest.approx(inside(shortest), rel=0.05)
    assert inside(wet) < 0.75 * inside(shortest)
    assert inside(wet) == pytest.approx(inside(best), rel=0.1)
    assert (wet @ true_rain).sum() < 1.005 * (best @ true_rain).sum()


def test_the_reasons_name_the_district(planted, streets, district):
    pair = ends(planted.telling_trips.head(1))
    dry, wet = (planted.driver(conditions).drives(*pair)[0].route for conditions in (DRY, RAIN))
    districts = planted.records.districts
    name = districts.names[np.bincount(districts.of_junction[streets.tail[district]]).argmax()]
    assert f"fare worst in {name}." in against_other_conditions(planted.times, RAIN, wet, DRY, dry)
    shortest = shortest_routes(streets, *pair)[0]
    assert f"losing most in {name}." in against_shortest(planted.times, RAIN, wet, shortest)
    assert "takes the shortest path" in against_shortest(planted.times, DRY, shortest, shortest)


def test_a_tabu_changes_the_routes(planted):
    forbidden = edited(planted, "forbid", "rain")
    assert forbidden.times.causes.conditions == ()
    assert forbidden.driver(RAIN) is forbidden.driver(DRY)
    assert any(
        a.tolist() != b.tolist() for a, b in zip(driven(planted, RAIN), driven(forbidden, RAIN), strict=True)
    )
    assert "suggest an effect in some places" in effects.effect(forbidden.times, "rain").detail


def test_forbidding_the_part_of_the_map_leaves_one_speed(sample):
    assert np.ptp(effects.street_km_h(sample.times, DRY)) > 1
    assert np.ptp(effects.street_km_h(edited(sample, "forbid", "area").times, DRY)) < 1e-9


def test_a_required_condition_enters_the_model(sample):
    assert edited(sample, "require", "weekend").times.causes.conditions == ("weekend",)


def test_a_cause_that_slows_all_streets_alike_changes_no_route(generated, streets):
    traffic = generated(np.ones(streets.streets, bool), count=4000)
    times = traffic.times
    assert times.causes.conditions == ("rain",)
    assert times.by_place == ()
    assert times.street_seconds(RAIN) / times.street_seconds(DRY) == pytest.approx(1.4, rel=0.03)


def test_outliers_barely_move_the_fit(generated):
    records = generated(slower=0, count=3000).records
    waited = records.table["seconds"] * np.where(np.arange(len(records)) % 20, 1, 5)
    times = fit_travel_times(replace(records, table=records.table.assign(seconds=waited)), Causes())
    assert effects.mean_km_h(times, DRY) == pytest.approx(KM_H, rel=0.03)
