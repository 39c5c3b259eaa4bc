"""An agent as callers meet it: train it, then let it play."""

import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from qcogni.agents.cost_to_go import CostToGo, solve_all
from qcogni.agents.learner import STATUS, Learner, begin, choose
from qcogni.agents.loops import DECISION, EPISODE, has_settled, play_episodes, train_episodes
from qcogni.agents.memory import Memory
from qcogni.agents.q_table import QTable
from qcogni.agents.settings import AGENTS, Settings
from qcogni.agents.shortcuts import Rules, Shortcuts
from qcogni.envs.base import Exported
from qcogni.envs.task import Sight, Task
from qcogni.errors import InputError

MOST_STEPS = 200_000_000  #: where training "until settled" gives up
_CHUNK_STEPS, _CHUNK_EPISODES = 500_000, 50_000

Ending = Literal["episodes", "settled", "steps", "memory", "stopped"]
ENDINGS: dict[Ending, str] = {
    "episodes": "it had played all its episodes",
    "settled": "it had nothing left to learn",
    "steps": "it reached the limit on steps",
    "memory": "its Q-table reached the memory budget",
    "stopped": "it was stopped",
}


@dataclass(frozen=True, eq=False)
class Playthrough:
    """One episode of the greedy policy."""

    delivered: bool
    decisions: NDArray[np.void]  #: a `DECISION` per step
    worth: NDArray[np.float64]  #: [step, action] the values that were compared; NaN where there was none


class Agent:
    """One of `AGENTS`. The Q-Cogni agents need the ``shortcuts`` that a network earned for ``task``.

    The same seed gives the same result, however training is cut into calls. Agents with one seed meet the
    same sequence of starts. An agent may be shared between threads.
    """

    def __init__(
        self,
        kind: str,
        task: Task,
        shortcuts: Shortcuts | None = None,
        settings: Settings | None = None,
        *,
        seed: int = 0,
    ) -> None:
        if kind not in AGENTS:
            raise InputError(f"There is no agent called {kind!r}. Choose from: {', '.join(AGENTS)}.")
        if kind == "q-learning":
            rules = Rules.none(task)
        elif shortcuts is None:
            raise ValueError(f"{AGENTS[kind]} needs shortcuts: pass earn_shortcuts(network, task).")
        else:
            rules = shortcuts.rules if kind == "qcogni" else shortcuts.printed_rules
        self.kind, self.task, self.seed = kind, task, seed
        self.settings = settings = settings or Settings()
        self.episodes = np.zeros(0, EPISODE)  #: every training episode so far
        self.train_seconds = 0.0  #: leaves out compiling
        self.ending: Ending | None = None  #: why training last stopped

        status = np.zeros(1, STATUS)
        status["alpha"], status["tries"] = settings.learning_rate, settings.tries
        status["gamma"] = task.discount if settings.discount is None else settings.discount
        for name in ("epsilon", "epsilon_min", "epsilon_decay"):
            status[name] = getattr(settings, name)
        status["places"] = task.places if kind == "qcogni" else 0
        status["as_printed"] = kind == "qcogni-printed"
        status["tried_before"] = -1
        actions = len(task.actions)
        memory = Memory.blank(task.places if rules.share.any() else 0, actions)
        self._budget = settings.memory_mb << 20
        self.learner = Learner(
            status,
            rules,
            QTable.blank(1, actions),
            memory,
            CostToGo.blank(memory, self._budget),
            *(np.zeros((*rules.infer.shape, actions), np.int64) for _ in range(2)),
            worth=np.zeros(actions),
        )
        self._start_rng, self._rng = np.random.default_rng([seed, 1]), np.random.default_rng([seed, 2])
        self._lock = threading.RLock()

    @property
    def env_steps(self) -> int:
        return int(self.episodes["steps"].sum())

    def train(
        self,
        env: Exported,
        episodes: int | None = None,
        *,
        most_steps: int | None = None,
        progress: Callable[["Agent"], bool | None] | None = None,
    ) -> "Agent":
        """Train for ``episodes`` more episodes or, with None, until there is nothing left to learn.

        The episode in which ``most_steps`` more steps are reached is the last. ``progress`` is called
        several times a second, and stops training by returning False. `ending` says which of these it was.
        """
        if episodes is not None and episodes < 0:
            raise InputError(f"The number of episodes cannot be negative, but it is {episodes}.")
        self._check(env)
        world = env.world
        # Enough quiet episodes to have met, almost surely, each start that the environment draws from.
        patience = 0 if episodes is not None else 10 * max(len(world.starts) or env.task.places, 100)
        if most_steps is None:
            most_steps = MOST_STEPS if episodes is None else np.iinfo(np.int64).max
        rngs = self._start_rng, self._rng
        train_episodes(world, self.learner, np.zeros(0, EPISODE), 0, 0, *rngs)  # compile, off the clock
        solve_all(self.learner.values._replace(column=np.zeros(0, np.int64)), self.learner.memory)
        self.ending = None
        while self.ending is None:
            with self._lock:
                started = time.perf_counter()
                table = self.learner.q.with_room(world.step_limit, self._budget)
                if table is not None:
                    self.learner = self.learner._replace(q=table)
                log = np.zeros(
                    _CHUNK_EPISODES if episodes is None else min(episodes, _CHUNK_EPISODES), EPISODE
                )
                log = log[
                    : train_episodes(world, self.learner, log, min(most_steps, _CHUNK_STEPS), patience, *rngs)
                ]
                self.episodes = np.concatenate([self.episodes, log])
                self.train_seconds += time.perf_counter() - started
            most_steps -= int(log["steps"].sum())
            episodes = None if episodes is None else episodes - len(log)
            if episodes == 0:
                self.ending = "episodes"
            elif patience and has_settled(self.learner, patience):
                self.ending = "settled"
            elif most_steps <= 0:
                self.ending = "steps"
            elif table is None:
                self.ending = "memory"
            elif progress and progress(self) is False:
                self.ending = "stopped"
        if self.ending == "settled":
            with self._lock:
                started = time.perf_counter()
                solve_all(self.learner.values, self.learner.memory)
                self.train_seconds += time.perf_counter() - started
        return self

    def act(self, sight: Sight, *, first: bool = False) -> int:
        """The greedy action, for playing any environment from Python. ``first`` marks an episode's start."""
        with self._lock:
            if first:
                begin(self.learner, sight, False)
            return choose(self.learner, sight, False, self._rng)[0]

    def score(self, env: Exported, starts: NDArray[np.int64]) -> NDArray[np.void]:
        """An `EPISODE` of the greedy policy for each (taxi, passenger, destination)."""
        return self._play(env, starts, 0)[0]

    def play(self, env: Exported, starts: NDArray[np.int64]) -> Iterator[Playthrough]:
        """Like `score`, but with every decision."""
        while len(starts):
            episodes, decisions, worth = self._play(
                env, starts, env.world.step_limit + min(100 * len(starts), 50_000)
            )
            for episode, end in zip(episodes, np.cumsum(episodes["steps"]), strict=True):
                steps = slice(end - episode["steps"], end)
                yield Playthrough(bool(episode["delivered"]), decisions[steps], worth[steps])
            starts = starts[len(episodes) :]

    def _play(
        self, env: Exported, starts: NDArray[np.int64], logged: int
    ) -> tuple[NDArray[np.void], NDArray[np.void], NDArray[np.float64]]:
        self._check(env)
        starts = np.array(starts, dtype=np.int64, order="C").reshape(-1, 3)
        if starts.size and not 0 <= starts.min() <= starts.max() < self.task.places:
            raise InputError(f"A start is three places from 0 to {self.task.places - 1}.")
        episodes = np.zeros(len(starts), EPISODE)
        decisions, worth = np.empty(logged, DECISION), np.empty((logged, len(self.task.actions)))
        with self._lock:
            rng = np.random.default_rng([self.seed, 3])
            played = play_episodes(env.world, self.learner, starts, episodes, decisions, worth, rng)
        return episodes[:played], decisions, worth

    def _check(self, env: Exported) -> None:
        if (env.task.places, env.task.actions) != (self.task.places, self.task.actions):
            raise InputError(
                f"This agent was made for {self.task.title}, and cannot drive in {env.task.title}."
            )
