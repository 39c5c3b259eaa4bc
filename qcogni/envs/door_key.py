"""MiniGrid's DoorKey on one layout, described through the public API alone. It needs the ``minigrid`` extra."""

from typing import Any, NamedTuple, cast

import gymnasium as gym
import numpy as np
from minigrid.core.constants import DIR_TO_VEC
from minigrid.envs.doorkey import DoorKeyEnv

from qcogni.envs.described import Described
from qcogni.envs.table import Transitions

LOCKED, SHUT, OPEN = range(3)
CARRIED = 0  #: `Scene.key` while the agent holds it; no key can lie in the corner, which is a wall
_WALK_EPISODE_STEPS = 20


class Scene(NamedTuple):
    """The whole state. A cell's number is ``y * size + x``."""

    cell: int
    direction: int
    key: int  #: its cell, or `CARRIED`
    door: int


class FixedDoorKey(gym.Wrapper[Any, int, Any, int]):
    """Fetch the key, open the door with it, and walk to the goal. Steps and rewards are MiniGrid's own.

    Every episode has the layout and the start that MiniGrid draws with the seed ``layout``. The observation
    is the `Scene`, in place of the agent's partial view. The only reward is ``1 - 0.9 * steps / (10 * size²)``
    at the goal. With ``scattered``, episodes instead start at a random stage of the task, cell and direction.
    """

    def __init__(self, size: int = 8, layout: int = 0, *, scattered: bool = False) -> None:
        self.game = cast(Any, DoorKeyEnv(size=size))
        self.game.gen_obs = dict  # drawing the unused view would take nine tenths of each step
        super().__init__(self.game)
        self.size, self._layout, self._scattered = size, layout, scattered
        self.observation_space = gym.spaces.Tuple(map(gym.spaces.Discrete, (size**2, 4, size**2, 3)))
        self.start = self._lay_out()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Scene, dict[str, Any]]:
        self._lay_out()
        self.game.np_random = rng = np.random.default_rng(seed)  # MiniGrid draws only for the layout
        if self._scattered:
            key, door = [(self.start.key, LOCKED), (CARRIED, LOCKED), (CARRIED, OPEN)][rng.integers(3)]
            cells = [
                cell
                for cell, thing in enumerate(self.game.grid.grid)
                if thing is None and (door == OPEN or cell % self.size < self.door_cell % self.size)
            ]
            self._set(Scene(int(rng.choice(cells)), int(rng.integers(4)), key, door))
        return self._scene(), {}

    def step(self, action: int) -> tuple[Scene, float, bool, bool, dict[str, Any]]:
        _, reward, terminated, truncated, info = self.game.step(action)
        return self._scene(), reward, terminated, truncated, info

    def outcomes(self, scene: Scene, action: int) -> list[tuple[float, Scene, float, bool]]:
        """What MiniGrid does from ``scene``, with the reward as it is before any time has passed."""
        self._set(scene)
        self.game.step_count = -1
        after, reward, terminated, _, _ = self.step(action)
        return [(1.0, after, reward, terminated)]

    def ahead(self, scene: Scene) -> int:
        across, down = DIR_TO_VEC[scene.direction]
        return int(scene.cell + down * self.size + across)

    def _lay_out(self) -> Scene:
        self.game.reset(seed=self._layout)
        cells = {thing.type: cell for cell, thing in enumerate(self.game.grid.grid) if thing}
        self.door_cell, self.goal_cell = cells["door"], cells["goal"]
        self._key, self._door = self.game.grid.grid[cells["key"]], self.game.grid.grid[self.door_cell]
        return self._scene()

    def _scene(self) -> Scene:
        (x, y), (key_x, key_y) = self.game.agent_pos, self._key.cur_pos
        key = CARRIED if self.game.carrying else int(key_y * self.size + key_x)
        door = OPEN if self._door.is_open else LOCKED if self._door.is_locked else SHUT
        return Scene(int(y * self.size + x), self.game.agent_dir, key, door)

    def _set(self, scene: Scene) -> None:
        game = self.game
        if not game.carrying:
            game.grid.set(*self._key.cur_pos, None)
        game.carrying = self._key if scene.key == CARRIED else None
        if not game.carrying:
            game.put_obj(self._key, *divmod(scene.key, self.size)[::-1])
        game.agent_pos, game.agent_dir = divmod(scene.cell, self.size)[::-1], scene.direction
        self._door.is_open, self._door.is_locked = scene.door == OPEN, scene.door == LOCKED


def door_key(size: int = 8, layout: int = 0, *, scattered_walk: bool = True) -> Described:
    """From the task's own start, random actions hardly ever reach the goal. So the walk starts all over."""
    env = FixedDoorKey(size, layout)
    walk_env = gym.wrappers.TimeLimit(FixedDoorKey(size, layout, scattered=True), _WALK_EPISODE_STEPS)
    return Described(
        env,
        variables={
            "facing_key": lambda scene: scene.key != CARRIED and env.ahead(scene) == scene.key,
            "facing_door": lambda scene: env.ahead(scene) == env.door_cell and scene.door != OPEN,
            "facing_goal": lambda scene: env.ahead(scene) == env.goal_cell,
            "carrying": lambda scene: scene.key == CARRIED,
        },
        goals={
            "got_key": lambda scene: scene.key == CARRIED,
            "opened_door": lambda scene: scene.door == OPEN,
            "reached_goal": lambda scene: scene.cell == env.goal_cell,
        },
        actions=[action.name for action in env.game.actions],
        labels={
            "facing_key": "Facing the key",
            "facing_door": "Facing the shut door",
            "facing_goal": "Facing the goal",
            "carrying": "Holding the key",
            "left": "Turn left",
            "right": "Turn right",
            "forward": "Step forward",
            "pickup": "Try to pick up",
            "drop": "Try to drop",
            "toggle": "Try to open or shut",
            "done": "Do nothing",
            "got_key": "Key picked up",
            "opened_door": "Door opened",
            "reached_goal": "Goal reached",
        },
        title=f"MiniGrid DoorKey {size} × {size}",
        step_limit=env.game.max_steps,
        walk_env=walk_env if scattered_walk else None,
        transitions=Transitions(
            FixedDoorKey(size, layout).outcomes, {env.start: 1.0}, 0.9 / env.game.max_steps
        ),
    )
