import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from qcogni.causal.notears import discover
from qcogni.city.map_files import load_map
from qcogni.envs.streets import MISUSE_M, StreetTaxiEnv
from qcogni.envs.taxi import GridTaxiEnv, TaxiEnv
from qcogni.envs.walk import random_walk
from qcogni.envs.world import State, step
from qcogni.errors import InputError
from qcogni.files import SAMPLE
from qcogni.pipeline import default_constraints, observe
from qcogni.study.data import SAMPLE_MAP
from tests.truth import TRUE_EDGES


@pytest.fixture(scope="module")
def nootdorp():
    return StreetTaxiEnv(load_map(SAMPLE / "nootdorp.graphml"))


@pytest.mark.filterwarnings("ignore:.*different from the unwrapped")
def test_our_environments_pass_gymnasiums_checks(nootdorp):
    for env in (GridTaxiEnv(3, 5), nootdorp, TaxiEnv(), TaxiEnv(is_rainy=True)):
        check_env(env, skip_render_check=True)
        assert env.observation_space.contains(env.reset(seed=0)[0])


def test_the_exported_table_is_gymnasiums_in_every_state():
    env, rng, compared = TaxiEnv(), np.random.default_rng(0), 0
    for state, row in gym.make("Taxi-v4").unwrapped.P.items():
        here = env.locate(state)
        if here.passenger == here.destination:  # the episode is over
            continue
        for action, [(_, after, reward, ended)] in row.items():
            ours = step(env.world, here, action, rng)
            assert (ours.state, ours.reward, ours.terminated) == (env.locate(after), reward, ended)
            compared += 1
    assert compared == 400 * 6


def test_the_exported_rain_has_gymnasiums_chances():
    env = TaxiEnv(is_rainy=True)
    for state, row in gym.make("Taxi-v4", is_rainy=True).unwrapped.P.items():
        place = env.locate(state).taxi
        for move in range(4):
            theirs = np.bincount([env.locate(o[1]).taxi for o in row[move]], [o[0] for o in row[move]], 25)
            ours = np.bincount(env.world.next_place[place, move], env.world.chance[place, move], 25)
            np.testing.assert_allclose(ours, theirs)
    rng = np.random.default_rng(0)
    ends = [step(env.world, State(12, 0, 4), 1, rng).state.taxi for _ in range(2000)]
    np.testing.assert_allclose(np.bincount(ends)[[7, 11, 13]] / 2000, [0.8, 0.1, 0.1], atol=0.03)


def test_every_street_costs_its_length_and_a_missing_exit_is_a_misuse(nootdorp):
    streets, rng = nootdorp.streets, np.random.default_rng(0)
    for junction in range(streets.junctions):
        for action in range(len(nootdorp.task.actions) - 2):
            outcome, street = (
                step(nootdorp.world, State(junction, 0, 1), action, rng),
                nootdorp.street(junction, action),
            )
            wanted = (
                (junction, -MISUSE_M) if street is None else (streets.head[street], -streets.length_m[street])
            )
            assert (outcome.state.taxi, outcome.reward) == wanted


def test_delivery_terminates_and_the_step_limit_truncates():
    env = GridTaxiEnv(2)
    env.reset(options={"start": (0, 0, 1)})
    assert [env.step(action)[1:4] for action in (5, 4, 2, 5)] == [
        (-10, False, False),
        (-1, False, False),
        (-1, False, False),
        (20, True, False),
    ]
    env.reset(seed=0)
    assert [env.step(0)[2:4] for _ in range(200)][-2:] == [(False, False), (False, True)]


def found_in(env, seeds=20):
    constraints = default_constraints(env.task)
    return sum(discover(observe(env, seed=seed), constraints).pairs == TRUE_EDGES for seed in range(seeds))


def test_discovery_finds_exactly_the_true_graph_on_taxi_and_the_bundled_maps(nootdorp):
    for env in (TaxiEnv(), StreetTaxiEnv(load_map(SAMPLE_MAP)), nootdorp):
        assert found_in(env) >= 19


@pytest.mark.parametrize("name", ["astoria", "manhattan"])
def test_discovery_finds_exactly_the_true_graph_on_real_maps(test_data, name):
    assert found_in(StreetTaxiEnv(load_map(test_data / f"maps/{name}.graphml"))) >= 19


def test_sizes_out_of_range_are_refused():
    with pytest.raises(InputError, match="2 to 2,000,000 cells"):
        GridTaxiEnv(1)
    with pytest.raises(InputError, match="The walk takes 1 to"):
        random_walk(TaxiEnv(), 0)
