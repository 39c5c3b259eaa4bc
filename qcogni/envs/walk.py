"""The random walk that structure discovery learns from."""

import numpy as np
from numpy.typing import NDArray

from qcogni.compiled import compiled
from qcogni.envs.base import Exported
from qcogni.envs.world import ABOARD, State, World, draw_below, draw_start, see, step
from qcogni.errors import InputError

DEFAULT_STEPS = 20_000
MOST_STEPS = 50_000_000
_EPISODE_STEPS = 8


def check_steps(steps: int) -> None:
    if not 1 <= steps <= MOST_STEPS:
        raise InputError(f"The walk takes 1 to {MOST_STEPS:,} steps, not {steps:,}.")


def random_walk(env: Exported, steps: int = DEFAULT_STEPS, *, seed: int = 0) -> NDArray[np.uint8]:
    """Take ``steps`` uniformly random actions. Returns a row per step, a column per ``env.task.variables``.

    One long walk on a real map almost never delivers anyone. So the walk is many short episodes, each
    beginning at the passenger or at the destination, with the passenger aboard or not.
    """
    check_steps(steps)
    rows = np.zeros((steps, len(env.task.variables)), dtype=np.uint8)
    _walk(env.world, len(env.task.state), len(env.task.actions), np.random.default_rng(seed), rows)
    return rows


@compiled
def _walk(world: World, flags: int, actions: int, rng: np.random.Generator, rows: NDArray[np.uint8]) -> None:
    row = 0
    while row < len(rows):
        _, passenger, destination = draw_start(world, rng)
        taxi = passenger if rng.random() < 0.5 else destination
        state = State(taxi, passenger if rng.random() < 0.5 else ABOARD, destination)
        for _ in range(min(_EPISODE_STEPS, len(rows) - row)):
            context = see(world, state).context
            for flag in range(flags):
                rows[row, flag] = context >> flag & 1
            action = draw_below(rng, actions)
            rows[row, flags + action] = 1
            state, _reward, achieved, terminated = step(world, state, action, rng)
            if achieved >= 0:
                rows[row, flags + actions + achieved] = 1
            row += 1
            if terminated:
                break
