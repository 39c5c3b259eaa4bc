"""Any discrete Gymnasium environment, with its variables and sub-goals named."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import index
from typing import Any, NamedTuple

import gymnasium as gym

from qcogni.envs.base import Exported
from qcogni.envs.numbering import numbering
from qcogni.envs.table import Table, Transitions
from qcogni.envs.task import MOST_ACTIONS, Sight, SubGoal, Task
from qcogni.errors import InputError

Test = Callable[[Any], object]  #: a function of the observation alone, whose result is read as true or false

SUCCEEDED = "succeeded"  #: the one outcome of a task with no sub-goals
MOST_VARIABLES = 10  #: the network is asked about every combination of them
MOST_STATES = 100_000_000
_STEP_LIMIT = 1000


@dataclass(frozen=True)
class Places:
    """Says that moves depend only on where the agent is, so that what it learns serves every target."""

    count: int
    here: Callable[[Any], int]  #: the agent's place, from 0 up to ``count``
    #: For each sub-goal in order, where it can be achieved; None once that no longer applies. Each key
    #: becomes a variable, which is true at that place.
    targets: Mapping[str, Callable[[Any], int | None]]


class Reading(NamedTuple):
    """What one observation says."""

    sight: Sight
    holds: int  #: bit ``g`` is set if sub-goal ``g``'s test is true


class Described(gym.Wrapper[int, int, Any, int]):
    """``env`` as discovery and the agents need it. Its dynamics and rewards are untouched.

    ``variables`` are facts that may bear on the sub-goals. ``goals`` are tests that must come true in order;
    the agent works on the first that is false, and the episode is a success when the last is true. With no
    ``goals``, success is an episode that terminates with a positive reward.

    The observation becomes the state's number. ``info`` gains ``sight`` and, after a step, ``achieved`` (the
    index of the sub-goal that the agent was working on, if this step achieved it, else -1), ``events`` and
    ``undone`` (a bit per sub-goal that became true, or false), and ``success``.
    """

    spec = None  # Gymnasium cannot remake one from a spec

    def __init__(
        self,
        env: gym.Env[Any, Any],
        variables: Mapping[str, Test],
        goals: Mapping[str, Test] | None = None,
        *,
        actions: Sequence[str] | None = None,
        places: Places | None = None,
        labels: Mapping[str, str] | None = None,
        title: str | None = None,
        random: bool = False,
        discount: float = 0.99,
        step_limit: int | None = None,
        walk_env: gym.Env[Any, Any] | None = None,
        transitions: Transitions | None = None,
    ) -> None:
        """The options are set out in ``docs/environments.md``."""
        if not isinstance(env, gym.Env):
            raise InputError(f"Pass an environment, such as gymnasium.make(...) returns, not {env!r}.")
        super().__init__(env)
        space = env.action_space
        if not isinstance(space, gym.spaces.Discrete) or not 2 <= space.n <= MOST_ACTIONS:
            raise InputError(
                f"The action space must be Discrete with 2 to {MOST_ACTIONS} actions, not {space}."
            )
        self._first_action, count = int(space.start), int(space.n)
        actions = [f"action_{n}" for n in range(count)] if actions is None else actions
        if len(actions) != count:
            raise InputError(f"The environment has {count} actions, but {len(actions)} are named.")
        self._states, self._number = numbering(env.observation_space)
        if max(self._states, places.count if places else 0) > MOST_STATES:
            raise InputError(
                f"There are over {MOST_STATES:,} possible observations, too many for a table. "
                "Keep only what matters, in a Gymnasium ObservationWrapper."
            )
        if walk_env and (walk_env.observation_space, walk_env.action_space) != (env.observation_space, space):
            raise InputError("walk_env needs the same observation and action spaces as the environment.")
        self._variables, self._goals, self._places = dict(variables), dict(goals or {}), places
        self.step_limit = step_limit or (env.spec and env.spec.max_episode_steps) or _STEP_LIMIT
        if self.step_limit < 1 or not 0 <= discount <= 1:
            raise InputError("step_limit must be above 0, and discount between 0 and 1.")

        state, sub_goals = (*(places.targets if places else ()), *variables), self._sub_goals()
        names = [*state, *actions, *(goal.name for goal in sub_goals)]
        _check_names(names, len(state), labels or {})
        self.task = Task(
            title or (env.spec.id if env.spec else type(env.unwrapped).__name__),
            state,
            tuple(actions),
            sub_goals,
            {name: name.replace("_", " ").capitalize() for name in names} | dict(labels or {}),
            places.count if places else self._states + 1,
            "points",
            discount,
            random,
        )
        self.action_space = gym.spaces.Discrete(count)  # type: ignore[assignment]
        self.observation_space = gym.spaces.Discrete(self._states)  # type: ignore[assignment]
        self.walk_env, self._transitions = walk_env or env, transitions
        self.in_use = threading.RLock()  #: held for an episode, so that threads can share the environment
        self._readings: dict[int, Reading] = {}

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        self._now, self._steps = self.read(observation), 0
        return self._now.sight.state, info | {"sight": self._now.sight}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        observation, paid, terminated, truncated, info = self.env.step(action + self._first_action)
        before, reward = self._now, float(paid)
        if not abs(reward) <= 1e9:
            raise InputError(f"A reward must be a number within a billion of 0, not {reward}.")
        self._now = now = self.read(observation)
        self._steps += 1
        success = self.is_success(now, reward, terminated)
        won = (now.holds & ~before.holds) if self._goals else int(success)
        progressed = now.sight.goal > before.sight.goal or won >> len(self.task.goals) - 1
        more = {
            "sight": now.sight,
            "achieved": before.sight.goal if progressed else -1,
            "events": won,
            "undone": before.holds & ~now.holds,
            "success": success,
        }
        truncated = truncated or (not terminated and self._steps >= self.step_limit)
        return now.sight.state, reward, bool(terminated), bool(truncated), info | more

    def is_success(self, after: Reading, reward: float, terminated: bool) -> bool:
        return bool(after.holds >> len(self._goals) - 1 if self._goals else terminated and reward > 0)

    def read(self, observation: Any) -> Reading:
        """Apply the tests to one of the wrapped environment's observations."""
        state = self._number(observation)
        if state not in self._readings:
            self._readings[state] = self._read(state, observation)
        return self._readings[state]

    @cached_property
    def table(self) -> Table | None:
        """The true dynamics, if ``transitions`` were given. They serve for scoring; no agent sees them."""
        if self._transitions is None:
            return None
        actions = range(self._first_action, self._first_action + len(self.task.actions))
        return Table.of(
            self._transitions,
            actions,
            self.step_limit,
            lambda observation: self.read(observation).sight,
            lambda observation, reward, ended: self.is_success(self.read(observation), reward, ended),
        )

    def _sub_goals(self) -> tuple[SubGoal, ...]:
        names = list(self._goals) or [SUCCEEDED]
        if len(names) > MOST_VARIABLES:
            raise InputError(f"Name up to {MOST_VARIABLES} sub-goals, not {len(names)}.")
        if self._places is None:
            return tuple(SubGoal(name) for name in names)
        if len(self._places.targets) != len(names):
            raise InputError(f"Places needs one target for each sub-goal, in order: {', '.join(names)}.")
        return tuple(map(SubGoal, names, self._places.targets))

    def _read(self, state: int, observation: Any) -> Reading:
        def ask(name: str, function: Callable[[Any], Any], kind: Callable[[Any], Any] = bool) -> Any:
            try:
                return kind(function(observation))
            except Exception as error:
                raise InputError(f"`{name}` failed on the observation {observation!r}: {error!r}") from error

        holds = [ask(*item) for item in self._goals.items()]
        goal = [*holds[:-1], False].index(False)
        facts = [ask(*item) for item in self._variables.items()]
        place, target = state, self._states  # with no places, achieving a sub-goal leads to this extra state
        if self._places:
            place = ask("here", self._places.here, index)
            targets = [
                ask(*item, lambda at: at if at is None else index(at))
                for item in self._places.targets.items()
            ]
            facts, target = [at == place for at in targets] + facts, targets[goal]
            if target is None or not 0 <= min(place, target) <= max(place, target) < self._places.count:
                raise InputError(
                    f"Places run from 0 to {self._places.count - 1}, but on the observation {observation!r} the "
                    f"agent is at {place} and the target of `{self.task.goal_names[goal]}` is {target}."
                )
        sight = Sight(state, _bits(facts), (1 << len(self.task.actions)) - 1, goal, place, target)
        return Reading(sight, _bits(holds))


Environment = Exported | Described


def _bits(flags: Sequence[bool]) -> int:
    return sum(flag << bit for bit, flag in enumerate(flags))


def _check_names(names: Sequence[str], variables: int, labels: Mapping[str, str]) -> None:
    if variables > MOST_VARIABLES:
        raise InputError(f"Name up to {MOST_VARIABLES} variables, not {variables}.")
    for name in names:
        if not (isinstance(name, str) and name.isidentifier()):
            raise InputError(
                f"A name is letters, digits and underscores, unlike {name!r}. Put prose in labels."
            )
        if names.count(name) > 1:
            raise InputError(
                f"Each variable, action and sub-goal needs its own name, but {name!r} is repeated."
            )
    if unknown := sorted(set(labels) - set(names)):
        raise InputError(
            f"There is a label for {unknown[0]!r}, but no variable, action or sub-goal of that name."
        )
