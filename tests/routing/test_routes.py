"""The agent's routes, against NetworkX."""

import networkx as nx
import numpy as np
import pytest

from qcogni.agents.settings import Settings
from qcogni.envs.streets import StreetTaxiEnv
from qcogni.envs.world import State
from qcogni.routing.closures import adjust, both_ways
from qcogni.routing.comparison import Comparison
from qcogni.routing.drives import drive
from qcogni.routing.names import streets_from
from qcogni.study.choices import Choices
from qcogni.study.data import Data
from qcogni.study.study import Study

REAL = {
    "astoria 2016": ("astoria", "green_2016-01_sample.csv.gz", 2597),
    "astoria 2022": ("astoria", "green_tripdata_2022-10.parquet", 1900),
    "manhattan": ("manhattan", None, 300),
}


def real_study(test_data, name):
    city, trips, count = REAL[name]
    files = (str(test_data / "trips" / trips),) if trips else ()
    zones = str(next((test_data / "zones").glob("*.zip")))
    return Study(
        Choices(Data(str(test_data / "maps" / f"{city}.graphml"), files, zones, 0 if trips else count))
    )


def assert_shortest_where_reachable(agent, env, graph):
    """Returns how many trips cannot be made."""
    cut_off, lengths = 0, {}
    for (taxi, origin, destination), driven in zip(
        env.world.starts, drive(agent, env, env.world.starts), strict=True
    ):
        if origin not in lengths:
            lengths[origin] = nx.single_source_dijkstra_path_length(graph, origin)
        if destination in lengths[origin] and nx.has_path(graph, taxi, origin):
            assert driven.delivered and (driven.route[0], driven.route[-1]) == (origin, destination)
            assert driven.metres == pytest.approx(nx.path_weight(graph, driven.route.tolist(), "weight"))
            assert driven.metres == pytest.approx(lengths[origin][destination], abs=0.1)
        else:
            assert not driven.delivered and "unreachable" in driven.failure
            cut_off += 1
    return cut_off


def test_every_route_on_nootdorp_is_shortest(nootdorp, as_networkx):
    env, _, agent = nootdorp
    assert assert_shortest_where_reachable(agent, env, as_networkx(env.streets)) == 0
    assert agent.env_steps <= 5 * env.streets.streets
    comparison = Comparison(agent, env)
    assert comparison.verdict("dijkstra") == (0, 150, 0, 0)
    assert comparison.verdict("fewest-hops").shorter > 0 == comparison.verdict("fewest-hops").longer


@pytest.mark.parametrize("name", REAL)
def test_every_real_trip_is_shortest(test_data, as_networkx, name):
    study = real_study(test_data, name)
    assert study.trips.kept == REAL[name][2]
    assert assert_shortest_where_reachable(study.agent(), study.street_env, as_networkx(study.streets)) == 0
    assert study.agent().env_steps <= 5 * study.streets.streets


def test_routes_are_the_same_when_few_targets_fit_in_memory(nootdorp):
    env, model, roomy = nootdorp
    cramped = model.agent(settings=Settings(memory_mb=1)).train(env)
    cramped.learner = cramped.learner._replace(
        values=type(cramped.learner.values).blank(cramped.learner.memory, 0)
    )
    starts = env.world.starts
    for one, other in zip(drive(roomy, env, starts), drive(cramped, env, starts), strict=True):
        assert np.array_equal(one.decisions, other.decisions)
        np.testing.assert_array_equal(one.worth, other.worth)
    for name in ("return", "last_leg", "steps", "delivered"):
        assert roomy.score(env, starts)[name].tolist() == pytest.approx(
            cramped.score(env, starts)[name].tolist()
        )


def test_a_failed_route_is_reported_and_not_replaced(nootdorp):
    env, model, _ = nootdorp
    novice = model.agent("q-learning").train(env, 3)
    comparison = Comparison(novice, env)
    assert comparison.verdict("dijkstra").failed == 150 and np.isnan(comparison.metres).all()
    for driven in drive(novice, env, env.world.starts[:20]):
        assert "went in a loop" in driven.failure and np.isnan(driven.metres)


def test_a_sampled_comparison_covers_the_trips_that_it_names(nootdorp):
    env, _, agent = nootdorp
    whole, part = Comparison(agent, env), Comparison(agent, env, 40)
    assert part.sampled and not whole.sampled and len(set(part.trips)) == 40
    assert np.array_equal(part.metres, whole.metres[part.trips])


def close_and_reopen(agent, env, as_networkx, seed):
    rng, closed = np.random.default_rng(seed), frozenset()
    for closing, reopening in ((25, 0), (10, 12), (0, 200)):
        closed -= set(rng.permutation(sorted(closed))[:reopening].tolist())
        closed = closed.union(
            *(both_ways(env.streets, s) for s in rng.choice(env.streets.streets, closing).tolist())
        )
        adjusted = adjust(agent, env, closed, State(*env.world.starts[rng.integers(50)].tolist()))
        agent, env = adjusted.agent, adjusted.env
        assert adjusted.settled
        cut_off = assert_shortest_where_reachable(agent, env, as_networkx(env.streets, closed))
    assert cut_off == 0


@pytest.mark.parametrize("seed", range(4))
def test_routes_are_shortest_again_after_closures(nootdorp, as_networkx, seed):
    close_and_reopen(nootdorp[2], nootdorp[0], as_networkx, seed)


def test_routes_are_shortest_again_after_closures_in_astoria(test_data, as_networkx):
    study = real_study(test_data, "astoria 2016")
    close_and_reopen(study.agent(), study.street_env, as_networkx, 0)


def test_the_agent_finds_a_closure_by_driving_and_must_drive_a_reopened_street(nootdorp):
    env, _, agent = nootdorp
    start = State(*env.world.starts[0].tolist())
    before = next(drive(agent, env, start))
    street = int(before.streets[len(before.streets) // 2])
    closed = both_ways(env.streets, street)

    untold = next(drive(agent, StreetTaxiEnv(env.streets, closed=closed), start))
    assert not untold.delivered
    met = adjust(agent, env, closed, start)
    assert met.closures_met == 1
    assert next(drive(agent, env, start)).metres == before.metres  # the original agent is left as it was

    reopened = adjust(met.agent, met.env, frozenset(), start)
    tail = env.streets.tail[street]
    assert reopened.agent.learner.memory.count[tail, street - env.streets.first_exit[tail]] > 0
    assert next(drive(reopened.agent, reopened.env, start)).metres == before.metres


def test_a_destination_that_is_cut_off_is_unreachable(nootdorp):
    env, _, agent = nootdorp
    start = State(*env.world.starts[0].tolist())
    closed = {
        *np.flatnonzero(env.streets.head == start.destination).tolist(),
        *streets_from(env.streets, start.destination),
    }
    assert adjust(agent, env, closed, start).first_drive.failure == "found the destination unreachable"
