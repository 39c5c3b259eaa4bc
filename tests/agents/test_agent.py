import json

import gymnasium as gym
import numpy as np
import pytest

from qcogni import Agent, Exam, InputError, Settings, default_constraints, evaluate, learn_model
from qcogni.agents.learner import Rule
from qcogni.agents.settings import AGENTS
from qcogni.city.map_files import load_map
from qcogni.envs.base import WorldEnv
from qcogni.envs.streets import StreetTaxiEnv
from qcogni.envs.taxi import GridTaxiEnv, TaxiEnv
from qcogni.envs.world import see
from qcogni.files import SAMPLE
from qcogni.pipeline import fit_model, observe

TAXI = TaxiEnv()


@pytest.fixture(scope="module")
def model():
    return learn_model(TAXI)


@pytest.fixture(scope="module")
def streets():
    return StreetTaxiEnv(load_map(SAMPLE / "nootdorp.graphml"))


def returns_in_gymnasium(agent):
    """The greedy policy's return from each of the 300 starts, played in a Taxi-v4 that we have not wrapped."""
    env, returns = gym.make("Taxi-v4"), []
    for state in np.flatnonzero(env.unwrapped.initial_state_distrib).tolist():
        env.reset(seed=0)
        env.unwrapped.s, rewards, ended = state, [], False
        while not ended:
            action = agent.act(see(TAXI.world, TAXI.locate(state)), first=not rewards)
            state, reward, terminated, truncated, _ = env.step(action)
            rewards.append(reward)
            ended = terminated or truncated
        returns.append(sum(rewards))
    return np.array(returns)


@pytest.fixture(scope="module")
def optimum():
    """Value iteration on Gymnasium's own table."""
    taxi, value = gym.make("Taxi-v4").unwrapped, [-1000] * 500
    for _ in range(25):
        value = [
            max(r + (0 if end else value[s]) for [(_, s, r, end)] in taxi.P[at].values()) for at in range(500)
        ]
    return np.array(value)[taxi.initial_state_distrib > 0]


@pytest.mark.parametrize("seed", range(5))
def test_fifty_episodes_make_it_optimal_from_all_300_starts(optimum, seed):
    returns = returns_in_gymnasium(learn_model(TAXI, seed=seed).agent(seed=seed).train(TAXI, 50))
    np.testing.assert_array_equal(returns, optimum)
    assert (len(returns), returns.mean()) == (300, pytest.approx(7.93))


def test_the_exam_has_value_iterations_optimum_and_q_learning_gets_there_too(optimum):
    np.testing.assert_array_equal(Exam.of(TAXI).optimum, optimum)
    agent = Agent("q-learning", TAXI.task, settings=Settings(initial_value=20)).train(TAXI, 5000)
    np.testing.assert_array_equal(returns_in_gymnasium(agent), optimum)


@pytest.mark.parametrize("kind", AGENTS)
def test_the_same_seed_gives_the_same_result_however_training_is_cut(model, kind):
    whole = model.agent(kind, seed=3).train(TAXI, 60).episodes
    assert np.array_equal(whole, model.agent(kind, seed=3).train(TAXI, 1).train(TAXI, 59).episodes)
    assert not np.array_equal(whole, model.agent(kind, seed=4).train(TAXI, 60).episodes)


@pytest.mark.parametrize(
    ("cause", "lost"), [("pickup", {"infer", "prune"}), ("at_pickup", {"infer", "share"})]
)
def test_a_tabu_edge_loses_its_shortcuts_and_learns_worse_yet_still_delivers(model, cause, lost):
    edited = learn_model(TAXI, default_constraints(TAXI.task, tabu_edges=((cause, "picked_up"),)))
    assert {
        kind for kind, goal in model.shortcuts.earned - edited.shortcuts.earned if goal == "picked_up"
    } == lost
    exam = Exam.of(TAXI)
    for seed in range(5):
        full, cut = (m.agent(seed=seed).train(TAXI, 50) for m in (model, edited))
        assert cut.episodes["return"].sum() < full.episodes["return"].sum() - 100
        assert evaluate(cut.train(TAXI, 2000), TAXI, exam).delivered_share == 1


def test_with_no_edges_at_all_it_still_learns_to_deliver():
    blank = learn_model(TAXI, default_constraints(TAXI.task, w_threshold=1e9))
    assert not blank.shortcuts.earned
    assert evaluate(blank.agent().train(TAXI, 3000), TAXI, Exam.of(TAXI)).delivered_share == 1


def test_it_cannot_know_a_street_that_it_has_not_driven(streets):
    """Two maps that differ only in streets that it never drove leave it with the same knowledge and choices."""
    model, starts = learn_model(streets), Exam.of(streets).starts[:50]
    agent = model.agent().train(streets, 1, most_steps=300)
    moves = streets.world.cost.shape[1]
    undriven = agent.learner.memory.count[:, :moves] == 0
    assert agent.learner.memory.count.sum() <= 300
    other = streets.world._replace(
        cost=np.where(undriven, 0.5, streets.world.cost),
        next_place=np.where(undriven[..., None], 7, streets.world.next_place),
    )
    elsewhere = WorldEnv(streets.task, other)
    twin = model.agent().train(elsewhere, 1, most_steps=300)
    np.testing.assert_equal(twin.export()[1], agent.export()[1])
    worth = agent.compared(streets, starts)
    np.testing.assert_array_equal(twin.compared(elsewhere, starts), worth)
    assert np.isnan(worth[:, :moves][undriven[starts[:, 0]]]).all()
    assert agent.score(streets, starts)["delivered"].mean() < 0.5


def test_a_graph_from_taxi_is_refitted_and_drives_shortest_routes_on_streets(model, streets):
    moved = fit_model(streets.task, model.network.structure, observe(streets))
    assert moved.network.structure.pairs == model.network.structure.pairs
    assert moved.shortcuts.earned == model.shortcuts.earned
    agent = moved.agent().train(streets)
    assert evaluate(agent, streets, Exam.of(streets)).optimal_share == 1
    assert agent.env_steps <= 5 * streets.streets.streets


def test_algorithm_2_as_printed_falls_short_and_no_move_ever_costs_it_anything(model):
    agent = model.agent("qcogni-printed").train(TAXI, 1000)
    assert returns_in_gymnasium(agent).mean() < 0
    assert (
        np.nanmin(agent.learner.q.q[:, :4]) == 0
    )  # although each costs 1: p, which is 0, multiplies that away


def test_algorithm_2_as_printed_moves_on_when_it_acts_whether_or_not_that_worked(model):
    at_passenger, at_destination = (
        see(TAXI.world, TAXI.locate(TAXI.unwrapped.encode(0, 0, *who))) for who in ((0, 1), (4, 0))
    )
    printed, ours = model.agent("qcogni-printed"), model.agent()
    assert [
        printed.act(at_passenger, first=True),
        printed.act(at_passenger),
        printed.act(at_destination),
    ] == [4, 0, 5]
    assert [ours.act(at_passenger, first=True), ours.act(at_passenger)] == [4, 4]


def test_gymnasiums_interface_teaches_the_same_as_the_compiled_loop():
    env = GridTaxiEnv(4)
    model, start = learn_model(env), (0, 5, 15)
    fixed = WorldEnv(env.task, env.world._replace(starts=np.array([start])))
    for kind in AGENTS:
        stepped = model.agent(kind)
        for _ in range(5):
            stepped.learn_episode(env, options={"start": start})
        np.testing.assert_equal(stepped.export()[1], model.agent(kind).train(fixed, 5).export()[1])


def test_a_taxis_steps_are_explained_too(model):
    steps = model.explain(model.agent().train(TAXI), TAXI)
    assert [step.chosen.label for step in steps if step.rule == Rule.INFERRED] == [
        "Try to pick up",
        "Try to drop off",
    ]


def test_a_full_q_table_ends_training_and_says_so(streets):
    agent = Agent("q-learning", streets.task, settings=Settings(memory_mb=1)).train(streets, 10_000)
    assert agent.ending == "memory"
    assert 0 < len(agent.episodes) < 10_000


@pytest.mark.parametrize("kind", AGENTS)
@pytest.mark.parametrize("rainy", [False, True])
def test_a_restored_agent_carries_on_as_if_never_saved(kind, rainy):
    env = TaxiEnv(is_rainy=rainy)
    model = learn_model(env)
    for episodes in (0, 1, 3):
        agent = model.agent(kind, seed=5).train(env, episodes)
        values, arrays = agent.export()
        twin = model.agent(kind, seed=5).restore(json.loads(json.dumps(values)), arrays)
        np.testing.assert_equal(twin.train(env, 3).export()[1], agent.train(env, 3).export()[1])


def test_damage_to_a_saved_agent_is_refused_and_changes_nothing():
    model = learn_model(TAXI, default_constraints(TAXI.task, tabu_edges=(("at_pickup", "picked_up"),)))
    values, arrays = model.agent().train(TAXI, 20).export()  # it has both a memory and a Q-table
    agent = model.agent().train(TAXI, 2)
    before = agent.export()

    def refused(values, arrays):
        with pytest.raises(InputError, match="saved agent is damaged"):
            agent.restore(values, arrays)
        np.testing.assert_equal(agent.export(), before)

    for name, array in arrays.items():
        refused(values, {key: kept for key, kept in arrays.items() if key != name})
        for wrong in (array[1:], array[None], array.astype(np.float16), np.array(0)):
            refused(values, arrays | {name: wrong})
        if array.dtype != bool:
            for bad in (np.inf, -np.inf) if array.dtype.kind == "f" else (-2, np.iinfo(array.dtype).max):
                broken = array.copy()
                broken.flat[0] = bad
                refused(values, arrays | {name: broken})
    refused(
        values,
        arrays | {"move_successor": np.where(arrays["move_successor"] == 24, 25, arrays["move_successor"])},
    )
    for name in values:
        refused(values | {name: "x"}, arrays)
    refused(values | {"epsilon": 2}, arrays)
    refused([], arrays)


def test_an_agent_refuses_another_environment_and_starts_off_the_map(model):
    with pytest.raises(InputError, match="was made for Taxi-v4"):
        model.agent().train(GridTaxiEnv(8), 1)
    with pytest.raises(InputError, match="three places from 0 to 24"):
        model.agent().score(TAXI, [[0, 1, 25]])
