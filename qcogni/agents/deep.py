"""Double DQN and PPO, which are trained and played as `Agent` is. They need the optional ``deep`` extra."""

import importlib.util
import threading
import time
from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from qcogni.agents.agent import MOST_STEPS
from qcogni.agents.deep_settings import DEEP_SETTINGS, DeepSettings, DqnSettings
from qcogni.agents.loops import EPISODE, PLAYED
from qcogni.agents.settings import Ending
from qcogni.envs.described import Described, Environment
from qcogni.envs.task import Sight, Task
from qcogni.envs.world import Outcome, State, World, draw_start, see, step
from qcogni.errors import InputError

#: Each deep agent's name on the command line, and on the pages.
DEEP_AGENTS = {"double-dqn": "Double DQN", "ppo": "PPO"}
HOW_TO_INSTALL = "pip install '.[deep]'"
_MOST_PLACES = 20_000
_PROGRESS_S = 0.2


def installed() -> bool:
    """Whether the deep agents can run. It imports nothing."""
    return all(importlib.util.find_spec(name) for name in ("torch", "stable_baselines3"))


class DeepAgent:
    """One of `DEEP_AGENTS`. Its network sees what Q-Cogni is told: place, target, sub-goal and state variables.

    The same seed gives the same result, however training is cut into calls, and the same sequence of starts
    as `Agent`. An episode that is cut short is logged as it stands, and the next call carries it on.
    """

    def __init__(self, kind: str, task: Task, settings: DeepSettings | None = None, *, seed: int = 0) -> None:
        if kind not in DEEP_AGENTS:
            raise InputError(
                f"There is no deep agent called {kind!r}. Choose from: {', '.join(DEEP_AGENTS)}."
            )
        if not installed():
            raise InputError(f"{DEEP_AGENTS[kind]} needs Stable-Baselines3 and torch: {HOW_TO_INSTALL}")
        if task.places > _MOST_PLACES:
            raise InputError(
                f"{DEEP_AGENTS[kind]} takes up to {_MOST_PLACES:,} places, and {task.title} has {task.places:,}."
            )
        from qcogni.agents.deep_learners import DqnLearner, PpoLearner

        self.kind, self.task, self.seed = kind, task, seed
        self.settings = settings = settings or DEEP_SETTINGS[kind]()
        if not isinstance(settings, DEEP_SETTINGS[kind]):
            raise InputError(f"{DEEP_AGENTS[kind]} takes {DEEP_SETTINGS[kind].__name__}.")
        self.train_seconds = 0.0  #: processor time, which leaves out imports and compiling
        self.ending: Ending | None = None  #: why training last stopped
        self._start_rng, self._rng = np.random.default_rng([seed, 1]), np.random.default_rng([seed, 2])
        shape = (task.places, task.places, len(task.goals), task.contexts), len(task.actions)
        self.learner = (
            DqnLearner(*shape, settings, self._rng)
            if isinstance(settings, DqnSettings)
            else PpoLearner(*shape, settings, self._rng)
        )
        self._log: list[tuple[float, int, bool]] = []
        self._state: State | None = None  # None between episodes
        self._lock = threading.RLock()

    @property
    def episodes(self) -> NDArray[np.void]:
        """An `EPISODE` record of every training episode so far."""
        return np.array(self._log[:], EPISODE)

    @property
    def env_steps(self) -> int:
        return int(self.episodes["steps"].sum())

    @property
    def finished_episodes(self) -> int:
        """How many of `episodes` have ended. The last may still be under way."""
        return len(self._log) - (self._state is not None)

    def train(
        self,
        env: Environment,
        episodes: int | None = None,
        *,
        most_steps: int = MOST_STEPS,
        progress: Callable[["DeepAgent"], bool | None] | None = None,
    ) -> "DeepAgent":
        """Finish ``episodes`` more episodes. It never settles, so with None only the other two can end training.

        Training also ends after ``most_steps`` more steps, or when ``progress``, which is called several times
        a second, returns False. `ending` says which of these it was.
        """
        if episodes is not None and episodes < 0:
            raise InputError(f"The number of episodes cannot be negative, but it is {episodes}.")
        world, spare = self._world(env), np.random.default_rng(0)
        see(world, step(world, draw_start(world, spare), 0, spare).state)  # compiles, outside the timing
        scale = self.settings.reward_scale / float(np.median(world.cost))
        self.ending, finished, taken, reported = None, 0, 0, time.perf_counter()
        while self.ending is None:
            if finished == episodes:
                self.ending = "episodes"
            elif taken >= most_steps:
                self.ending = "steps"
            else:
                with self._lock:
                    started = time.thread_time()
                    finished, taken = finished + self._step(world, scale), taken + 1
                    self.train_seconds += time.thread_time() - started
                if progress and time.perf_counter() - reported > _PROGRESS_S:
                    reported = time.perf_counter()
                    self.ending = "stopped" if progress(self) is False else None
        return self

    def act(self, sight: Sight, *, first: bool = False) -> int:
        """The greedy action. It does not depend on the past, so ``first`` changes nothing."""
        with self._lock:
            return self.learner.greedy(_features(sight))

    def score(self, env: Environment, starts: NDArray[np.int64]) -> NDArray[np.void]:
        """A `PLAYED` record of the greedy policy for each (taxi, passenger, destination)."""
        world, rng, greedy = (
            self._world(env),
            np.random.default_rng([self.seed, 3]),
            cache(self.learner.greedy),
        )

        def move(state: State) -> Outcome:
            return step(world, state, greedy(_features(see(world, state))), rng)

        advance, played = move if self.task.random else cache(move), []
        with self._lock:
            for start in np.asarray(starts).tolist():
                state, total, leg, steps, terminated = State(*start), 0.0, 0.0, 0, False
                while not terminated and steps < world.step_limit:
                    state, reward, achieved, terminated = advance(state)
                    total, steps = total + reward, steps + 1
                    leg = 0.0 if achieved >= 0 and not terminated else leg + reward
                played.append((total, leg, steps, terminated))
        return np.array(played, PLAYED)

    def _step(self, world: World, scale: float) -> bool:
        """Take one step and learn from it. Returns whether the episode ended."""
        if self._state is None:
            self._state = draw_start(world, self._start_rng)
            self._log.append((0.0, 0, False))
        before = _features(see(world, self._state))
        action = self.learner.choose(before)
        state, reward, _, terminated = step(world, self._state, action, self._rng)
        total, steps, _ = self._log[-1]
        self._log[-1] = total + reward, steps + 1, terminated
        ended = terminated or steps + 1 == world.step_limit
        self.learner.update(before, action, reward * scale, _features(see(world, state)), terminated, ended)
        self._state = None if ended else state
        return ended

    def _world(self, env: Environment) -> World:
        if isinstance(env, Described):
            raise InputError(
                f"{DEEP_AGENTS[self.kind]} runs in the taxi environments only, not {env.task.title}."
            )
        if (env.task.places, env.task.actions) != (self.task.places, self.task.actions):
            raise InputError(
                f"This agent was made for {self.task.title}, and cannot act in {env.task.title}."
            )
        return env.world


def _features(sight: Sight) -> tuple[int, ...]:
    return sight.place, sight.target, sight.goal, sight.context
