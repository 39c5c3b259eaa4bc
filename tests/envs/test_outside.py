"""Two environments that others wrote, each checked in its own unwrapped form."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from qcogni import Agent, Exam, Settings, default_constraints, evaluate, learn_model
from qcogni.envs.rainy_taxi import rainy_taxi
from qcogni.envs.taxi import TaxiEnv


@pytest.fixture(scope="module")
def rainy():
    return rainy_taxi()


@pytest.fixture(scope="module")
def door_key():
    pytest.importorskip("minigrid")
    from qcogni.envs.door_key import door_key

    return door_key


@pytest.fixture(scope="module")
def doors(door_key):
    return door_key()


def steps_to_pass(agent, env, exam, most):
    """Steps until the greedy policy is within 2% of the optimum; None if that takes more than ``most``."""
    while agent.env_steps <= most:
        if (
            evaluate(agent.train(env, 1 + len(agent.episodes) // 10), env, exam).mean_return
            >= 0.98 * exam.best_mean
        ):
            return agent.env_steps
    return None


@pytest.mark.filterwarnings("ignore:.*different from the unwrapped")
def test_both_pass_gymnasiums_checks(door_key):
    for env in (rainy_taxi(), door_key(6)):
        check_env(env, skip_render_check=True)
        assert env.observation_space.contains(env.reset(seed=0)[0])


def test_value_iteration_agrees_with_a_plain_one_on_gymnasiums_table(rainy):
    taxi, value = gym.make("Taxi-v4", is_rainy=True).unwrapped, [0.0] * 500
    for _ in range(80):
        value = [
            max(
                sum(p * (r + (0 if end else value[s])) for p, s, r, end in row)
                for row in taxi.P[state].values()
            )
            for state in range(500)
        ]
    best = taxi.initial_state_distrib @ value
    assert Exam.of(rainy).best_mean == pytest.approx(best)
    assert Exam.of(TaxiEnv(is_rainy=True)).best_mean == pytest.approx(best)


def test_rainy_taxi_is_solved_within_two_percent_and_its_exact_score_is_what_gymnasium_pays(rainy):
    model, exam = learn_model(rainy), Exam.of(rainy)
    assert model.network.structure.pairs == learn_model(TaxiEnv()).network.structure.pairs
    agent = model.agent().train(rainy)
    score = evaluate(agent, rainy, exam)
    assert agent.ending == "settled"
    assert 0.98 * exam.best_mean <= score.mean_return <= exam.best_mean

    taxi, returns = gym.make("Taxi-v4", is_rainy=True), np.zeros(1500)
    for seed in range(len(returns)):
        (state, _), ended = taxi.reset(seed=seed), False
        while not ended:
            state, reward, ended, truncated, _ = taxi.step(agent.act(rainy.read(state).sight))
            returns[seed] += reward
            assert not truncated
    assert abs(returns.mean() - score.mean_return) < 3 * returns.std() / np.sqrt(len(returns))


def test_door_key_has_its_true_graph_and_a_move_is_never_pruned(doors):
    model = learn_model(doors)
    assert {goal: set(model.network.structure.parents(goal)) for goal in doors.task.goal_names} == {
        "got_key": {"facing_key", "pickup"},
        "opened_door": {"facing_door", "carrying", "toggle"},
        "reached_goal": {"facing_goal", "forward"},
    }
    pruned = np.bitwise_or.reduce(model.shortcuts.rules.pruned)
    assert [name for bit, name in enumerate(doors.task.actions) if pruned >> bit & 1] == ["pickup", "toggle"]


@pytest.mark.parametrize(("size", "layout"), [(8, 0), (6, 1), (6, 2), (5, 3)])
def test_the_policy_earns_value_iterations_return_in_minigrids_own_environment(door_key, doors, size, layout):
    env = doors if size == 8 else door_key(size, layout)
    agent, exam = learn_model(env).agent().train(env), Exam.of(env)
    real = gym.make(f"MiniGrid-DoorKey-{size}x{size}-v0")
    real.reset(seed=layout)
    _, reward, terminated, _, _ = [real.step(step.action) for step in agent.show(env)[0]][-1]
    assert terminated
    assert reward == pytest.approx(evaluate(agent, env, exam).mean_return)
    assert 0.98 * exam.best_mean <= reward <= exam.best_mean + 1e-9


def test_q_learning_is_not_there_in_three_times_the_steps(rainy, doors):
    """The full comparison, with Q-learning tuned, is `qcogni reproduce`'s."""
    for env, settings in (
        (rainy, Settings(learning_rate=0.3)),
        (doors, Settings(initial_value=0.3, epsilon=0)),
    ):
        exam = Exam.of(env)
        ours = steps_to_pass(learn_model(env).agent(), env, exam, 20_000)
        assert steps_to_pass(Agent("q-learning", env.task, settings=settings), env, exam, 3 * ours) is None


def test_an_edit_costs_steps_but_the_door_is_still_opened(door_key):
    env = door_key(6)
    exam, edit = Exam.of(env), default_constraints(env.task, tabu_parent_nodes=env.task.state)
    whole, cut = learn_model(env), learn_model(env, edit)
    assert not {kind for kind, _ in cut.shortcuts.earned} & {"infer", "share"}
    assert steps_to_pass(cut.agent(), env, exam, 200_000) > 2 * steps_to_pass(whole.agent(), env, exam, 5000)


def test_a_sub_goal_that_the_walk_never_saw_is_still_learnt(door_key, doors):
    model = learn_model(door_key(scattered_walk=False))
    assert "never saw `reached_goal`" in model.shortcuts.summary[-1].reason
    assert steps_to_pass(model.agent(), doors, Exam.of(doors), 30_000)
