"""Playing the greedy policy from many starts, in memory that does not grow with their number."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qcogni.agents.cost_to_go import solve_batch
from qcogni.agents.learner import Learner
from qcogni.agents.loops import DECISION, PLAYED, play_episodes
from qcogni.envs.world import ABOARD, World

_LOGGED_STEPS = 50_000


@dataclass(frozen=True, eq=False)
class Playthrough:
    """One episode of the greedy policy. One that loops ends with the first decision that it repeats."""

    delivered: bool
    decisions: NDArray[np.void]  #: a `DECISION` per step
    worth: NDArray[np.float64]  #: [step, action] the values that were compared; NaN where there was none


class Batch(NamedTuple):
    """Episodes of the greedy policy, with the steps of all of them in a row."""

    episodes: NDArray[np.void]  #: `PLAYED` records
    decisions: NDArray[np.void]
    worth: NDArray[np.float64]

    def playthroughs(self, *, random: bool) -> Iterator[Playthrough]:
        """Where moves are ``random``, coming back to a state is no loop."""
        for episode, end in zip(self.episodes, np.cumsum(self.episodes["steps"]), strict=True):
            steps = slice(end - episode["steps"], end)
            if not episode["delivered"] and not random:
                states = np.unique(self.decisions[steps][["place", "goal", "context"]])
                steps = slice(steps.start, min(end, steps.start + len(states) + 1))
            yield Playthrough(bool(episode["delivered"]), self.decisions[steps], self.worth[steps])


def groups(learner: Learner, starts: NDArray[np.int64]) -> list[NDArray[np.int64]]:
    """At least one group of starts. Each start has two targets, and a group's must fit in the table together."""
    size = len(starts) if learner.values.holds_all else learner.values.target.size // 2
    return np.split(starts, range(size, len(starts), max(size, 1)))


def play_some(
    world: World, learner: Learner, starts: NDArray[np.int64], rng: np.random.Generator, *, logged: bool
) -> Batch:
    """Play from the first of one of the `groups` of starts, until the log is full."""
    room = logged * (world.step_limit + min(100 * len(starts), _LOGGED_STEPS))
    episodes, decisions = np.zeros(len(starts), PLAYED), np.empty(room, DECISION)
    worth = np.empty((room, len(learner.worth)))
    if not learner.values.holds_all:
        solve_batch(learner.values, learner.memory, starts[:, 1:][starts[:, 1:] != ABOARD])
    played = play_episodes(world, learner, starts, episodes, decisions, worth, rng)
    steps = logged * int(episodes["steps"].sum())
    return Batch(episodes[:played], decisions[:steps], worth[:steps])
