from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from scipy import stats

from qcogni.causal.rules import Rule
from qcogni.study.choices import Choices
from qcogni.study.knowledge import Knowledge
from qcogni.study.study import Study
from qcogni.study.traffic_study import Traffic, ends
from qcogni.study.traffic_study import sample as simulated_trips
from qcogni.study.traffic_trip import traffic_trip
from qcogni.traffic import driver as driver_module
from qcogni.traffic.conditions import YES, Conditions
from qcogni.traffic.driver import Driver
from qcogni.traffic.env import TrafficEnv
from qcogni.traffic.intervals import bootstrap

RAIN = Conditions(rain=YES)


def test_a_move_takes_a_gamma_distributed_time(sample, streets):
    times = sample.times
    env = TrafficEnv(times, RAIN)
    check_env(env, skip_render_check=True)
    env.reset(seed=0)
    seconds = []
    for _ in range(2000):
        env.reset(options={"start": (5, 6, 7)})
        seconds.append(-env.step(1)[1])
    expected = times.street_seconds(RAIN)[env.street(5, 1)]
    assert stats.kstest(seconds, stats.gamma(expected / times.scale_s, scale=times.scale_s).cdf).pvalue > 0.01


def test_the_agent_knows_only_what_it_experienced(sample, monkeypatch):
    """With four tries its estimates are as far from the model as four draws must be."""
    monkeypatch.setattr(driver_module, "TRIES", 4)
    driver = Driver.trained(TrafficEnv(sample.times, RAIN), sample.taxi)
    world, memory = driver.env.world, driver.agent.learner.memory
    moves = np.nonzero(world.spread)
    z = (memory.cost[moves] / world.cost[moves] - 1) / world.spread[moves] * np.sqrt(memory.count[moves])
    assert abs(z.mean()) < 0.1
    assert z.std() == pytest.approx(1, abs=0.15)


def test_the_agent_is_near_the_oracle_and_beats_the_shortest_path(planted, streets):
    savings = planted.savings(RAIN)
    graph = nx.DiGraph()
    graph.add_weighted_edges_from(
        zip(streets.tail, streets.head, planted.times.street_seconds(RAIN), strict=True)
    )
    pairs = np.column_stack(ends(simulated_trips(planted.records)))[:100]
    assert savings.seconds["oracle"][:100].tolist() == pytest.approx(
        [nx.dijkstra_path_length(graph, *p) for p in pairs]
    )
    assert savings.delivered == len(savings.seconds)
    assert savings.above_oracle < 0.01
    assert savings.saved_seconds("dijkstra").low > 0
    assert savings.saved_seconds("all-day").low > 0


def test_the_chances_are_calibrated(planted):
    table = planted.calibration(RAIN)
    error = np.sqrt(table["forecast"] * (1 - table["forecast"]) / table["cases"])
    assert len(table) == 10
    assert ((table["forecast"] - table["arrived"]).abs() < 4 * error).all()


def test_each_option_has_its_minutes_and_its_chance(planted):
    origin, destination = (int(end[0]) for end in ends(planted.telling_trips))
    trip = traffic_trip(planted.times, planted.driver(RAIN), origin, destination)
    assert np.isnan(trip.outlook(0).seconds).all()  # picking up takes no street
    outlook, step = trip.outlook(1), trip.steps[1]
    costs = [np.nan if option.street is None else option.cost for option in step.options]
    assert outlook.seconds == pytest.approx(costs, rel=1e-4, nan_ok=True)
    budget = 1.05 * step.chosen.cost
    drives = trip.driver.agent.score(trip.driver.env, np.tile([origin, origin, destination], (10_000, 1)))
    assert outlook.within(budget)[step.options.index(step.chosen)] == pytest.approx(
        (-drives["return"] <= budget).mean(), abs=0.03
    )
    assert trip.elapsed_seconds(len(trip.steps) - 1) == pytest.approx(step.chosen.cost)


def test_an_agent_that_lost_its_shortcuts_reports_what_it_did_not_deliver(monkeypatch):
    monkeypatch.setattr(driver_module, "TRIES", 8)
    rule = Rule("forbid", ("at_destination", "delivered"))
    knowledge = Knowledge().changed(Study().source("streets"), [rule])
    traffic = replace(Traffic.of(Study(Choices(knowledge={"streets": knowledge}))), seed=7)
    assert traffic.savings(RAIN).delivered < len(traffic.records)
    assert traffic.calibration(RAIN).empty


def test_the_interval_agrees_with_scipy():
    values = np.random.default_rng(0).exponential(size=400)
    ours = bootstrap(values, np.ones(400), np.arange(400))
    theirs = stats.bootstrap([values], np.mean, method="percentile", rng=0).confidence_interval
    assert ours == pytest.approx((values.mean(), *theirs), abs=0.015)
    in_tens = bootstrap(values.repeat(10), np.ones(4000), np.arange(400).repeat(10))
    assert in_tens == pytest.approx(ours)
