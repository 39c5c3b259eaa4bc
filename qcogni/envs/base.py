"""The Gymnasium face of a `World`."""

from typing import Any, Protocol

import gymnasium as gym

from qcogni.envs.task import Task
from qcogni.envs.world import State, World, draw_start, see, step


class Exported(Protocol):
    """An environment that exports its dynamics, so that a compiled loop can run it."""

    task: Task
    world: World

    def __hash__(self) -> int: ...


class WorldEnv(gym.Env[int, int]):
    """An environment whose observation is the state's id.

    ``info["sight"]`` is what the agents are told. ``reset(options={"start": (taxi, passenger, destination)})``
    chooses the first state. An episode terminates on delivery, and is truncated at ``world.step_limit``.
    """

    def __init__(self, task: Task, world: World) -> None:
        self.task, self.world = task, world
        self.action_space = gym.spaces.Discrete(len(task.actions))  # type: ignore[assignment]
        self.observation_space = gym.spaces.Discrete(task.places**2 * (task.places + 1))  # type: ignore[assignment]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        if options and "start" in options:
            start = State(*map(int, options["start"]))
            if not all(0 <= place < self.task.places for place in start):
                raise ValueError(f"A start is three places from 0 to {self.task.places - 1}, not {start}.")
        else:
            start = draw_start(self.world, self.np_random)
        self.state, self._steps = start, 0
        sight = see(self.world, self.state)
        return sight.state, {"sight": sight}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if not self.action_space.contains(action):
            raise ValueError(f"Actions run from 0 to {len(self.task.actions) - 1}, not {action!r}.")
        self.state, reward, achieved, terminated = step(self.world, self.state, int(action), self.np_random)
        self._steps += 1
        truncated = not terminated and self._steps >= self.world.step_limit
        sight = see(self.world, self.state)
        return sight.state, reward, terminated, truncated, {"sight": sight, "achieved": achieved}
