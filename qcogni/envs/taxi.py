"""Gymnasium's own Taxi, and the same game on an open grid of any size."""

from typing import Any

import gymnasium as gym
import numpy as np

from qcogni.envs.base import WorldEnv
from qcogni.envs.world import ABOARD, State, World, taxi_task
from qcogni.errors import InputError

MOVES = {side: f"Drive {side}" for side in ("south", "north", "east", "west")}
_REWARDS = (-1.0, 20.0, -10.0)  # boarding, delivery, misuse
_DISCOUNT = 0.99


class TaxiEnv(gym.Wrapper[int, int, int, int], gym.utils.RecordConstructorArgs):
    """The real ``Taxi-v4``, with its variables named and its own transition table exported.

    Places are the 25 cells, row by row. Each step costs 1, a delivery pays 20, and a pickup or dropoff that
    does nothing costs 10. There are 300 starts, and an episode is truncated after 200 steps.
    """

    def __init__(self, env: gym.Env[int, int] | None = None, *, is_rainy: bool = False) -> None:
        """``env`` is for Gymnasium, which passes its Taxi when it remakes this one from its ``spec``."""
        gym.utils.RecordConstructorArgs.__init__(self, is_rainy=is_rainy)
        super().__init__(env or gym.make("Taxi-v4", is_rainy=is_rainy))
        taxi: Any = self.env.unwrapped
        self._decode, self._columns = taxi.decode, taxi.max_col + 1
        self._stands = [row * self._columns + column for row, column in taxi.locs]
        places = (taxi.max_row + 1) * self._columns
        # A move does the same whoever waits where, so one passenger and destination stand for all.
        table = [
            [taxi.P[taxi.encode(*divmod(place, self._columns), 0, 1)][move] for move in range(len(MOVES))]
            for place in range(places)
        ]
        outcomes = np.array(table, dtype=float)  # [place, move, outcome, (chance, state, reward, ended)]
        assert self.env.spec and self.env.spec.max_episode_steps
        self.task = taxi_task(
            "Taxi-v4", MOVES, places, reward_unit="points", discount=_DISCOUNT, random=is_rainy
        )
        self.world = World(
            np.vectorize(lambda state: self.locate(int(state)).taxi, otypes=[np.int64])(
                outcomes[..., 1]
            ).copy(),
            outcomes[..., 0].copy(),
            -(outcomes[..., 0] * outcomes[..., 2]).sum(axis=2),
            np.full(places, len(MOVES)),
            np.isin(np.arange(places), self._stands),
            np.array([self.locate(int(state)) for state in np.flatnonzero(taxi.initial_state_distrib)]),
            *_REWARDS,
            self.env.spec.max_episode_steps,
        )

    def locate(self, observation: int) -> State:
        """Translate one of Gymnasium's observations."""
        row, column, passenger, destination = self._decode(observation)
        waiting = self._stands[passenger] if passenger < len(self._stands) else ABOARD
        return State(row * self._columns + column, waiting, self._stands[destination])


class GridTaxiEnv(WorldEnv):
    """Taxi on a grid with no inner walls, where a trip runs between any two cells.

    Actions and rewards are those of `TaxiEnv`; driving into the edge leaves the taxi where it is.
    """

    def __init__(self, rows: int, columns: int | None = None) -> None:
        columns = rows if columns is None else columns
        places = rows * columns
        if min(rows, columns) < 1 or not 2 <= places <= 2_000_000:  # beyond, a state's id overflows
            raise InputError(f"A grid needs 2 to 2,000,000 cells, not {rows} by {columns}.")
        row, column = np.divmod(np.arange(places)[:, None], columns)
        row = np.clip(row + np.array([1, -1, 0, 0]), 0, rows - 1)
        column = np.clip(column + np.array([0, 0, 1, -1]), 0, columns - 1)
        super().__init__(
            taxi_task(f"{rows} × {columns} grid", MOVES, places, reward_unit="points", discount=1.0),
            World(
                (row * columns + column)[..., None].copy(),
                np.ones((places, len(MOVES), 1)),
                np.ones((places, len(MOVES))),
                np.full(places, len(MOVES)),
                np.zeros(places, dtype=bool),
                np.empty((0, 3), dtype=np.int64),
                *_REWARDS,
                max(200, 20 * (rows + columns)),
            ),
        )
