"""An agent as callers meet it: train it, then let it play."""

import copy
import itertools
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from qcogni.agents.cost_to_go import CostToGo, solve_all
from qcogni.agents.gym_loop import Episode, Experience, begin, choose, play_episode, warm_up
from qcogni.agents.learner import STATUS, Learner
from qcogni.agents.learnt import Arrays, Progress, arrays_of, episodes_from, learner_from
from qcogni.agents.loops import EPISODE, has_settled, train_episodes
from qcogni.agents.memory import SUCCESSORS, Memory, forget
from qcogni.agents.playing import Batch, Playthrough, groups, play_some
from qcogni.agents.q_table import QTable
from qcogni.agents.settings import AGENTS, Ending, Settings
from qcogni.agents.shortcuts import Rules, Shortcuts
from qcogni.envs.base import Exported, WorldEnv
from qcogni.envs.described import Described, Environment
from qcogni.envs.task import Sight, Task
from qcogni.envs.world import ABOARD, World
from qcogni.errors import InputError

MOST_STEPS = 300_000_000  #: where training gives up, unless told otherwise
_CHUNK_STEPS, _CHUNK_EPISODES = 500_000, 50_000
_GYM_CHUNK_STEPS, _GYM_MOST_STEPS, _GYM_PATIENCE = 2000, 2_000_000, 200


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
        self.train_seconds = (
            0.0  #: processor time, so it leaves out waiting for other threads; also compiling
        )
        self.ending: Ending | None = None  #: why training last stopped

        status = np.zeros(1, STATUS)
        found = shortcuts.findings if shortcuts and kind == "qcogni" else None
        random = task.random or bool(found and found.random)
        by_sub_goal = kind == "qcogni" and not (found and found.why_no_journey)
        #: What a free step counts as on the way through the sub-goals; None if it learns from the rewards as they are.
        self.least_cost = (0.01 if found.costs else 1.0) if found and by_sub_goal else None
        status["alpha"] = settings.learning_rate or (0.2 if random else 1.0)
        status["tries"] = settings.tries if random else 0
        status["gamma"] = task.discount if settings.discount is None else settings.discount
        for name in ("epsilon", "epsilon_min", "epsilon_decay", "initial_value"):
            status[name] = getattr(settings, name)
        status["places"] = task.places if by_sub_goal else 0
        status["no_targets"] = not task.has_targets
        status["as_printed"] = kind == "qcogni-printed"
        status["tried_before"] = -1
        actions = len(task.actions)
        successors = max(SUCCESSORS, found.widest + 2 if found else 0)  # the walk may have missed a few
        memory = Memory.blank(task.places if rules.share.any() else 0, actions, successors)
        self._budget = settings.memory_mb << 20
        self.learner = Learner(
            status,
            rules,
            QTable.blank(1, actions),
            memory,
            self._blank_values(memory),
            tried=np.zeros((*rules.infer.shape, actions), np.int64),
            worked=np.zeros((*rules.infer.shape, actions), np.int64),
            worth=np.zeros(actions),
        )
        self._start_rng, self._rng = np.random.default_rng([seed, 1]), np.random.default_rng([seed, 2])
        self._lock = threading.RLock()

    @property
    def env_steps(self) -> int:
        return int(self.episodes["steps"].sum())

    def train(
        self,
        env: Environment,
        episodes: int | None = None,
        *,
        most_steps: int = MOST_STEPS,
        progress: Callable[["Agent"], bool | None] | None = None,
    ) -> "Agent":
        """Train for ``episodes`` more episodes or, with None, until there is nothing left to learn.

        Training also ends after ``most_steps`` more steps, even within an episode, or when ``progress``,
        which is called several times a second, returns False. `ending` says which of these it was.
        """
        if episodes is not None and episodes < 0:
            raise InputError(f"The number of episodes cannot be negative, but it is {episodes}.")
        self._check(env)
        patience = 0
        if isinstance(env, Described):
            if episodes is None:
                patience, most_steps = (
                    _GYM_PATIENCE,
                    _GYM_MOST_STEPS if most_steps == MOST_STEPS else most_steps,
                )
            warm_up()
        else:
            if episodes is None:  # enough quiet episodes to have met, almost surely, each start
                patience = 10 * max(len(env.world.starts) or env.task.places, 100)
            self._compile(env.world)
        # Where most targets have to be solved afresh, an episode takes thousands of times longer.
        chunk = _CHUNK_EPISODES if self.learner.values.holds_all or isinstance(env, Described) else 10
        self.ending = None
        while self.ending is None:
            wanted = chunk if episodes is None else min(episodes, chunk)
            with self._timed():
                if isinstance(env, Described):
                    log = self._gym_chunk(env, wanted, most_steps, patience)
                else:
                    log = self._train_chunk(env.world, wanted, most_steps, patience)
                self.episodes = np.concatenate([self.episodes, log])
            most_steps -= int(log["steps"].sum())
            episodes = None if episodes is None else episodes - len(log)
            if episodes == 0:
                self.ending = "episodes"
            elif patience and self._settled(env, patience, self.episodes["delivered"]):
                self.ending = "settled"
                with self._timed():
                    solve_all(self.learner.values, self.learner.memory)
            elif most_steps <= 0:
                self.ending = "steps"
            elif not len(log):
                self.ending = "memory"
            elif progress and progress(self) is False:
                self.ending = "stopped"
        return self

    def practise(self, env: Exported, starts: NDArray[np.int64], *, most_steps: int = MOST_STEPS) -> "Agent":
        """Drive ``starts`` in turn, learning but with no random actions, until a whole round teaches nothing.

        This is how a trained agent catches up with a world that has changed.
        """
        worlds = [env.world._replace(starts=start[None]) for start in self._checked(env, starts)]
        self._compile(env.world)
        status = self.learner.status
        with self._timed():
            exploration = status[["epsilon", "epsilon_min"]].copy()
            status["epsilon"] = status["epsilon_min"] = status["quiet"] = 0
            logs, self.ending = [self.episodes], "settled"
            for world in itertools.cycle(worlds):
                if status["quiet"][0] > len(worlds):
                    break
                logs.append(self._train_chunk(world, 1, most_steps, 0))
                if not len(logs[-1]):
                    self.ending = "steps" if most_steps <= 0 else "memory"
                    break
                most_steps -= int(logs[-1]["steps"][0])
            status[["epsilon", "epsilon_min"]] = exploration
            self.episodes = np.concatenate(logs)
        return self

    def learn_episode(self, env: WorldEnv, **reset: Any) -> list[Experience]:
        """Train for one episode through Gymnasium's own interface, and return its steps."""
        self._check(env)
        with self._timed():
            if not self._make_room(env.world.step_limit):
                self.ending = "memory"
                return []
            steps, episode = play_episode(self.learner, env, self._rng, reset, learning=True)
            self.episodes = np.append(self.episodes, np.array([episode], EPISODE))
        return steps

    def show(self, env: Described, *, seed: int = 0) -> tuple[list[Experience], Episode]:
        """One episode of the greedy policy in ``env``, from ``reset(seed=seed)``."""
        self._check(env)
        with self._lock, env.in_use:
            return play_episode(self.learner, env, self._rng, {"seed": seed}, learning=False)

    def forget(self, place: int, action: int) -> None:
        """Make one move untried again. The agent is told nothing about where it now leads."""
        with self._lock:
            if len(self.learner.memory.untried):
                forget(self.learner.memory, place, action)
            # Any Q-value may rest on the old move and so be too low, which only trying afresh can undo.
            self.learner = self.learner._replace(q=QTable.blank(1, len(self.task.actions)))

    def copy(self) -> "Agent":
        """An agent that knows the same, and learns separately from now on."""
        with self._lock:
            values = self._blank_values(self.learner.memory)  # it follows from the memory
            return copy.deepcopy(self, {id(self._lock): threading.RLock(), id(self.learner.values): values})

    def export(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        """What it has learnt: values that JSON can hold, and named arrays of numbers."""
        with self._lock:
            progress = Progress.of(self.learner, self._rngs, self.train_seconds, self.ending)
            return msgspec.to_builtins(progress), arrays_of(self.learner, self.episodes)

    def restore(self, values: Mapping[str, Any], arrays: Arrays) -> "Agent":
        """Take up the `export` of an agent made with the same arguments. If it is refused, nothing changes."""
        with self._lock:
            progress, episodes = Progress.read(values), episodes_from(arrays)
            learner = learner_from(self.learner, arrays, self._budget)
            self.learner, self.episodes = (
                learner._replace(values=self._blank_values(learner.memory)),
                episodes,
            )
            self.train_seconds, self.ending = progress.train_seconds, progress.ending
            progress.resume(self.learner, self._rngs)
        return self

    def compared(self, env: Exported, starts: NDArray[np.int64]) -> NDArray[np.float64]:
        """[start, action] the values that the greedy policy compares in each state; NaN where it has none."""
        return np.concatenate([batch.worth for batch in self.play_batches(env, starts, step_limit=1)])

    def act(self, sight: Sight, *, first: bool = False) -> int:
        """The greedy action, for playing any environment from Python. ``first`` marks an episode's start."""
        with self._lock:
            if first:
                begin(self.learner, sight, False)
            return choose(self.learner, sight, False, self._rng)[0]

    def score(self, env: Exported, starts: NDArray[np.int64]) -> NDArray[np.void]:
        """A `PLAYED` record of the greedy policy for each (taxi, passenger, destination)."""
        return np.concatenate([batch.episodes for batch in self.play_batches(env, starts, logged=False)])

    def play(self, env: Exported, starts: NDArray[np.int64]) -> Iterator[Playthrough]:
        """Like `score`, but with every decision."""
        for batch in self.play_batches(env, starts):
            yield from batch.playthroughs(random=self.task.random)

    def play_batches(
        self, env: Exported, starts: NDArray[np.int64], *, logged: bool = True, step_limit: int | None = None
    ) -> Iterator[Batch]:
        """The greedy policy from each start in turn, in at least one batch."""
        starts, rng = self._checked(env, starts), np.random.default_rng([self.seed, 3])
        world = env.world._replace(step_limit=step_limit or env.world.step_limit)
        for group in groups(self.learner, starts):
            while True:
                with self._lock:
                    batch = play_some(world, self.learner, group, rng, logged=logged)
                yield batch
                if not len(group := group[len(batch.episodes) :]):
                    break

    @property
    def _rngs(self) -> tuple[np.random.Generator, np.random.Generator]:
        return self._start_rng, self._rng

    def _blank_values(self, memory: Memory) -> CostToGo:
        return CostToGo.blank(
            memory, self._budget if self.task.has_targets else 0
        )  # one target needs one tile

    def _settled(
        self, env: Environment, patience: int, successes: Sequence[bool] | NDArray[np.bool_]
    ) -> bool:
        if not isinstance(env, Described):
            return has_settled(self.learner, patience)
        # Rewards may be so rare that nothing changes before the first.
        return has_settled(self.learner, patience) and bool(len(successes) and successes[-1])

    def _gym_chunk(self, env: Described, episodes: int, most_steps: int, patience: int) -> NDArray[np.void]:
        log: list[Episode] = []
        taken = 0
        while (
            len(log) < episodes
            and taken < min(most_steps, _GYM_CHUNK_STEPS)
            and self._make_room(env.step_limit)
        ):
            reset = {"seed": int(self._start_rng.integers(2**31))}
            with env.in_use:
                _, episode = play_episode(
                    self.learner,
                    env,
                    self._rng,
                    reset,
                    learning=True,
                    most_steps=most_steps - taken,
                    least_cost=self.least_cost,
                )
            log.append(episode)
            taken += max(episode.steps, 1)
            if patience and self._settled(env, patience, [episode.success]):
                break
        return np.array(log, EPISODE)

    def _compile(self, world: World) -> None:
        """Calls that do nothing, so that compiling is kept out of `train_seconds`."""
        train_episodes(world, self.learner, np.zeros(0, EPISODE), 0, 0, 0, *self._rngs)
        solve_all(self.learner.values._replace(column=np.zeros(0, np.int64)), self.learner.memory)
        QTable.blank(1, 1).with_room(1, self._budget)

    @contextmanager
    def _timed(self) -> Iterator[None]:
        with self._lock:
            started = time.thread_time()
            yield
            self.train_seconds += time.thread_time() - started

    def _make_room(self, rows: int) -> bool:
        table = self.learner.q.with_room(rows, self._budget)
        if table is not None and table is not self.learner.q:
            self.learner = self.learner._replace(q=table)
        return table is not None

    def _train_chunk(self, world: World, episodes: int, most_steps: int, patience: int) -> NDArray[np.void]:
        self._make_room(world.step_limit)
        log = np.zeros(episodes, EPISODE)
        return log[
            : train_episodes(world, self.learner, log, _CHUNK_STEPS, most_steps, patience, *self._rngs)
        ]

    def _checked(self, env: Exported, starts: NDArray[np.int64]) -> NDArray[np.int64]:
        self._check(env)
        starts = np.array(starts, dtype=np.int64, order="C").reshape(-1, 3)
        if ((starts < [0, ABOARD, 0]) | (starts >= self.task.places)).any():
            raise InputError(f"A start is three places from 0 to {self.task.places - 1}.")
        return starts

    def _check(self, env: Environment) -> None:
        if (env.task.places, env.task.actions) != (self.task.places, self.task.actions):
            raise InputError(
                f"This agent was made for {self.task.title}, and cannot act in {env.task.title}."
            )
