"""The loop that puts a `Learner` in any environment through Gymnasium's own interface."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, ParamSpec, TypeVar

import gymnasium as gym
import numba
import numpy as np
from numpy.typing import NDArray

from qcogni.agents import learner as compiled_learner
from qcogni.agents.cost_to_go import CostToGo, solve_all
from qcogni.agents.learner import STATUS, Learner, Rule
from qcogni.agents.loops import has_settled
from qcogni.agents.memory import Memory
from qcogni.agents.q_table import QTable
from qcogni.agents.shortcuts import Rules
from qcogni.envs.task import Sight

P = ParamSpec("P")
R = TypeVar("R")


class Experience(NamedTuple):
    """One step."""

    sight: Sight
    action: int
    rule: Rule
    reward: float
    after: Sight
    worth: NDArray[np.float64]  #: [action] the values that were compared; NaN where there was none


class Episode(NamedTuple):
    total: float  #: the environment's own return
    steps: int
    success: bool


def _direct(function: Callable[P, R]) -> Callable[P, R]:
    """Call a compiled function whose arguments always have the same types.

    Numba would work those types out at every call, which for a `Learner` takes longer than the rest of a step.
    """
    entry = None

    def call(*args: P.args, **_: P.kwargs) -> R:
        nonlocal entry
        entry = entry or function.compile(tuple(map(numba.typeof, args)))  # type: ignore[attr-defined]
        return entry(*args)  # type: ignore[no-any-return]

    return call


begin = _direct(compiled_learner.begin)
choose = _direct(compiled_learner.choose)
update = _direct(compiled_learner.update)


def play_episode(
    learner: Learner,
    env: gym.Env[Any, Any],
    rng: np.random.Generator,
    reset: dict[str, Any],
    *,
    learning: bool,
    most_steps: float = np.inf,
    least_cost: float | None = None,
) -> tuple[list[Experience], Episode]:
    """Play one episode. ``env`` gives ``info`` as `WorldEnv` or `Described` do.

    With ``least_cost``, the learner looks for the cheapest way through the sub-goals: a step that has no
    negative reward costs it that much, and one that ends the episode in failure has led nowhere.
    """
    steps: list[Experience] = []
    sight = env.reset(**reset)[1]["sight"]
    begin(learner, sight, learning)
    success = terminated = truncated = False
    while not (terminated or truncated) and len(steps) < most_steps:
        action, rule = choose(learner, sight, learning, rng)
        if learning and rule == Rule.NO_WAY:
            break
        _, paid, terminated, truncated, info = env.step(action)
        reward, after, won = float(paid), info["sight"], info.get("success", terminated)
        steps.append(Experience(sight, action, rule, reward, after, learner.worth.copy()))
        success |= won
        if learning:
            seen, achieved, over = after, info["achieved"] == sight.goal, terminated
            if least_cost is not None:
                reward = reward if reward < 0 else -least_cost
                if terminated and not won:
                    seen, achieved, over = sight, False, False
            update(learner, sight, action, rule, reward, seen, achieved, over)
        sight = after
    return steps, Episode(sum(step.reward for step in steps), len(steps), success)


@cache
def warm_up() -> None:
    """Compile, or load, all that training calls, so that it is kept out of the timings."""
    memory, tries = Memory.blank(0, 1), np.zeros((1, 1, 1), np.int64)
    rules = Rules(np.full((1, 1), -1), np.zeros((1, 1)), np.zeros(1, np.int64), np.zeros(1, bool))
    table = QTable.blank(1, 1).with_room(1, 1024)
    assert table
    values = CostToGo.blank(memory, 0)
    learner = Learner(np.zeros(1, STATUS), rules, table, memory, values, tries, tries, np.zeros(1))
    solve_all(values, memory)
    has_settled(learner, 1)
    sight = Sight(0, 0, 1, 0, 0, 0)
    begin(learner, sight, False)
    update(learner, sight, *choose(learner, sight, False, np.random.default_rng(0)), 0.0, sight, False, True)
