"""An environment's true dynamics as arrays, for value iteration and for scoring a policy exactly."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from numba import njit
from numpy.typing import NDArray

from qcogni.envs.task import Sight
from qcogni.errors import InputError

_MOST_STATES = 200_000


class Transitions(NamedTuple):
    """The true dynamics, in terms of the environment's own observations."""

    #: For an observation and an action, each (chance, next observation, reward, terminated).
    outcomes: Callable[[Any, int], Iterable[tuple[float, Any, float, bool]]]
    starts: Mapping[Hashable, float]  #: the chance of each first observation
    fade: float = 0.0  #: what the reward for success loses with each step of the episode

    @classmethod
    def of_toy_text(cls, env: gym.Env[Any, Any]) -> "Transitions":
        """From the ``P`` and ``initial_state_distrib`` that Gymnasium's toy-text environments publish."""
        inner: Any = env.unwrapped
        if not (hasattr(inner, "P") and hasattr(inner, "initial_state_distrib")):
            raise InputError(f"{type(inner).__name__} does not publish P and initial_state_distrib.")
        starts = {state: chance for state, chance in enumerate(inner.initial_state_distrib) if chance}
        return cls(lambda state, action: inner.P[state][action], starts)  # type: ignore[arg-type]


@dataclass(frozen=True, eq=False)
class Table:
    """A row for each state that can be reached, with the starts first."""

    sights: list[Sight]
    start_chance: NDArray[np.float64]
    after: NDArray[np.int64]  #: [row, action, outcome] the next row, or -1 where the episode ends
    chance: NDArray[np.float64]
    reward: NDArray[np.float64]
    success: NDArray[np.float64]  #: 1 where the task is done
    step_limit: int
    fade: float

    @classmethod
    def of(
        cls,
        transitions: Transitions,
        actions: Sequence[int],
        step_limit: int,
        see: Callable[[Any], Sight],
        is_success: Callable[[Any, float, bool], bool],
    ) -> "Table":
        observations: list[Any] = list(transitions.starts)
        rows = {see(observation).state: row for row, observation in enumerate(observations)}
        entries = []
        for row, observation in enumerate(observations):  # the list grows as states are found
            for column, action in enumerate(actions):
                possible = (outcome for outcome in transitions.outcomes(observation, action) if outcome[0])
                for k, (chance, then, reward, ended) in enumerate(possible):
                    after = -1 if ended else rows.setdefault(see(then).state, len(observations))
                    if after == len(observations):
                        observations.append(then)
                    entries.append((row, column, k, after, chance, reward, is_success(then, reward, ended)))
            if len(observations) > _MOST_STATES:
                raise InputError(
                    f"Value iteration takes up to {_MOST_STATES:,} states. Leave out transitions."
                )
        columns = np.array(entries, float).reshape(-1, 7).T
        arrays = np.zeros((4, len(observations), len(actions), int(columns[2].max(initial=0)) + 1))
        arrays[0] = -1
        arrays[(slice(None), *columns[:3].astype(int))] = columns[3:]
        start_chance = np.array(list(transitions.starts.values()), float)
        if not np.allclose([start_chance.sum(), *arrays[1].sum(axis=2).ravel()], 1):
            raise InputError(
                "In transitions, the chances of the starts, and of each action's outcomes, must sum to 1."
            )
        sights = [see(observation) for observation in observations]
        return cls(
            sights,
            start_chance,
            arrays[0].astype(np.int64),
            arrays[1],
            arrays[2],
            arrays[3],
            step_limit,
            transitions.fade,
        )

    def best_returns(self) -> NDArray[np.float64]:
        """Value iteration: the highest expected return from each start, undiscounted, within the step limit."""
        values = _iterate(self.after, self.chance, self.reward, self.fade * self.success, self.step_limit)
        return values[: len(self.start_chance)]

    def follow(self, policy: Callable[[Sight], int]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """From each start, ``policy``'s exact expected return and its chance of success."""
        starts = len(self.start_chance)
        rows, actions = list(range(starts)), []
        position = np.full(len(self.sights) + 1, -1)  # the last entry keeps -1 as it is
        position[:starts] = rows
        for row in rows:  # only the states that the policy can reach
            actions.append(policy(self.sights[row]))
            for after in self.after[row, actions[-1]].tolist():
                if after >= 0 and position[after] < 0:
                    position[after] = len(rows)
                    rows.append(after)
        taken = np.array(rows)[:, None], np.array(actions)[:, None]
        after = position[self.after[taken]]
        chance, reward, success = self.chance[taken], self.reward[taken], self.success[taken]
        returns = _iterate(after, chance, reward, self.fade * success, self.step_limit)
        wins = _iterate(np.where(success > 0, -1, after), chance, success, 0 * success, self.step_limit)
        return returns[:starts], wins[:starts]


@njit(cache=True, nogil=True)
def _iterate(
    after: NDArray[np.int64],
    chance: NDArray[np.float64],
    reward: NDArray[np.float64],
    fade: NDArray[np.float64],
    step_limit: int,
) -> NDArray[np.float64]:
    """Back values up from the episode's last step to its first."""
    rows, actions, outcomes = after.shape
    later = np.zeros(rows + 1)  # the last entry is for -1, the end
    for step in range(step_limit, 0, -1):
        now = np.zeros(rows + 1)
        for row in range(rows):
            best = -np.inf
            for action in range(actions):
                value = 0.0
                for k in range(outcomes):
                    at = row, action, k
                    value += chance[at] * (reward[at] - step * fade[at] + later[after[at]])
                best = max(best, value)
            now[row] = best
        later = now
    return later
