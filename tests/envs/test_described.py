"""The public API, on environments of several kinds."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces

from qcogni import Described, Exam, InputError, Places, Settings, Transitions, evaluate, learn_model
from qcogni.envs.numbering import numbering


class Corridor(gym.Env):
    """Cells 0 to 5, from 2. Actions are 1 (left) and 2 (right). Cell 5 ends it and pays 1; cell 0 pays ``coin``."""

    observation_space, action_space = spaces.Discrete(6), spaces.Discrete(2, start=1)

    def __init__(self, coin=0.0, ends=True):
        self.coin, self.ends = coin, ends

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.cell = 2
        return 2, {}

    def step(self, action):
        self.cell = int(np.clip(self.cell + {1: -1, 2: 1}[action], 0, 5))
        return self.cell, {0: self.coin, 5: 1.0}.get(self.cell, 0.0), self.ends and self.cell == 5, False, {}


def corridor(env=None, variables=None, goals=None, **options):
    options = {"actions": ["left", "right"], "step_limit": 20} | options
    return Described(env or Corridor(), variables or {"near": lambda cell: cell == 4}, goals, **options)


def toy_text(name, variables, goals=None, **options):
    env = gym.make(name, **options)
    return Described(env, variables, goals, transitions=Transitions.of_toy_text(env))


def trained(env, episodes=None, settings=None):
    model, exam = learn_model(env), Exam.of(env)
    agent = model.agent(settings=settings).train(env, episodes)
    return model, evaluate(agent, env, exam), exam


def test_a_task_with_no_sub_goals_gets_a_graph_shortcuts_and_reasons():
    env = corridor()
    model = learn_model(env, steps=2000)
    assert set(model.network.structure.parents("succeeded")) >= {"near", "right"}
    assert model.shortcuts.earned == {("infer", "succeeded"), ("share", "succeeded")}  # `right` also moves
    agent = model.agent().train(env)
    steps = model.explain(agent, env)
    assert [(step.chosen.label, step.chosen.cost) for step in steps] == [
        ("Right", 3),
        ("Right", 2),
        ("Right", 0),
    ]
    assert "3 steps to go" in steps[0].sentence
    assert "causal model" in steps[-1].sentence
    exam = Exam.of(env)
    assert (agent.ending, exam.best_mean, evaluate(agent, env, exam).mean_return) == ("settled", None, 1)


def test_rewards_on_the_way_are_not_traded_for_a_quick_finish():
    model, score, _ = trained(corridor(Corridor(coin=0.5)), 300)
    assert not model.shortcuts.earned
    assert "can be rewarded" in model.shortcuts.summary[0].reason
    assert score.mean_return == 19 * 0.5


def test_a_task_that_goes_on_after_its_last_sub_goal_is_learnt_to_the_end():
    model, score, _ = trained(corridor(Corridor(ends=False), goals={"arrived": lambda cell: cell == 5}), 100)
    assert not model.shortcuts.earned
    assert (score.mean_return, score.delivered_share) == (18, 1)


def test_holes_are_avoided_with_and_without_a_graph_that_helps():
    for variables in ({"beside_goal": lambda cell: cell == 14}, {}):
        model, score, exam = trained(toy_text("FrozenLake-v1", variables, is_slippery=False))
        assert (("share", "succeeded") in model.shortcuts.earned) == bool(variables)
        assert score.mean_return == exam.best_mean == 1


def test_where_chance_can_be_fatal_it_falls_back_on_q_learning():
    env = toy_text("FrozenLake-v1", {"beside_goal": lambda cell: cell == 14})
    model, score, exam = trained(env, 2000, Settings(learning_rate=0.1, initial_value=1))
    assert "chance can end an episode in failure" in model.shortcuts.summary[0].reason
    assert exam.best_mean == pytest.approx(0.744, abs=0.001)  # Gymnasium's threshold for "solved" is 0.7
    assert score.mean_return > 0.7


@pytest.mark.parametrize("goals", [None, {"across": lambda cell: cell == 47}])
def test_a_task_with_only_negative_rewards_is_solved(goals):
    _, score, exam = trained(toy_text("CliffWalking-v1", {"above_goal": lambda cell: cell == 35}, goals), 300)
    assert score.mean_return == exam.best_mean == -13


def test_tuple_observations_and_many_outcomes():
    env = Described(gym.make("Blackjack-v1"), {"high": lambda seen: seen[0] >= 19}, actions=["stick", "hit"])
    model, score, _ = trained(env, 5000, Settings(learning_rate=0.05))
    assert "high" in model.network.structure.parents("succeeded")
    assert score.mean_return > -0.25  # random play earns about -0.4


def test_the_same_seed_gives_the_same_result_however_it_is_cut_or_threaded():
    env = toy_text("FrozenLake-v1", {"beside_goal": lambda cell: cell == 14})
    model = learn_model(env, steps=2000)
    whole = model.agent().train(env, 200).episodes
    with ThreadPoolExecutor(3) as pool:
        cut = list(pool.map(lambda n: model.agent().train(env, n).train(env, 200 - n).episodes, (1, 70, 199)))
    assert all(np.array_equal(whole, other) for other in cut)
    assert not np.array_equal(whole, model.agent(seed=1).train(env, 200).episodes)


def test_training_ends_at_the_step_limit_or_when_told():
    env = corridor()
    agent = learn_model(env, steps=500).agent("q-learning")
    assert (agent.train(env, 10**6, most_steps=37).env_steps, agent.ending) == (37, "steps")
    assert agent.train(env, 10**6, progress=lambda _: False).ending == "stopped"


@pytest.mark.parametrize(
    ("space", "values"),
    [
        (spaces.Discrete(3, start=-1), [-1, 0, 1]),
        (
            spaces.MultiDiscrete([2, 3], start=[5, 0]),
            [np.array(v) for v in itertools.product((5, 6), range(3))],
        ),
        (spaces.MultiBinary([1, 2]), [np.array([v]) for v in itertools.product((0, 1), repeat=2)]),
        (spaces.Box(0, 255, (1,), np.uint8), [np.array([v], np.uint8) for v in range(256)]),
        (
            spaces.Dict(a=spaces.Discrete(2), b=spaces.Tuple([spaces.Discrete(2)])),
            [{"b": (b,), "a": a} for a in (0, 1) for b in (0, 1)],
        ),
    ],
)
def test_each_observation_has_its_own_number(space, values):
    size, number = numbering(space)
    assert sorted(map(number, values)) == list(range(size))


def huge():
    env = Corridor()
    env.observation_space = spaces.MultiDiscrete([1000] * 8)
    return env


def lying():
    env = Corridor()
    env.observation_space = spaces.Discrete(4)
    return env


ARRIVED = {"arrived": lambda cell: cell == 5}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"env": "Taxi-v4"}, "Pass an environment"),
        ({"env": gym.make("CartPole-v1")}, "Observations must be discrete"),
        ({"env": gym.make("Pendulum-v1")}, "must be Discrete with 2 to 62"),
        ({"env": huge()}, "too many for a table"),
        ({"env": lying()}, "outside its own observation space"),
        ({"env": Corridor(coin=float("nan"))}, "A reward must be a number"),
        ({"actions": ["only"]}, "has 2 actions, but 1 are named"),
        ({"variables": {"left": bool}}, "'left' is repeated"),
        ({"variables": {"far away": bool}}, "letters, digits and underscores"),
        ({"variables": {f"v{n}": bool for n in range(11)}}, "up to 10 variables"),
        ({"variables": {"odd": lambda cell: cell[0]}}, "`odd` failed on the observation 2"),
        ({"labels": {"nera": "Near"}}, "label for 'nera'"),
        ({"step_limit": -1}, "step_limit must be above 0"),
        ({"walk_env": gym.make("Taxi-v4")}, "same observation and action spaces"),
        ({"goals": ARRIVED, "places": Places(6, int, {})}, "one target for each sub-goal"),
        ({"goals": ARRIVED, "places": Places(5, int, {"there": lambda _: 5})}, "Places run from 0 to 4"),
        ({"goals": ARRIVED, "places": Places(6, int, {"there": lambda _: None})}, "`arrived` is None"),
        ({"goals": {"a": lambda cell: cell == 3, "b": lambda cell: cell == 4} | ARRIVED}, "made `a` false"),
        ({"transitions": Transitions(lambda cell, action: [(0.5, cell, 0, False)], {2: 1})}, "must sum to 1"),
    ],
)
def test_a_mistake_in_the_description_is_named(options, message):
    with pytest.raises(InputError, match=message):
        env = corridor(**options)
        learn_model(env, steps=500)
        Exam.of(env)
