"""The random walk in a described environment, and what it shows beyond its rows."""

import copy
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qcogni.envs.described import Described
from qcogni.envs.walk import check_steps
from qcogni.errors import InputError


@dataclass
class Findings:
    """What kind of task the walk met. Nothing here says where any action leads."""

    movers: int = 0  #: a bit per action that was seen to do more than achieve or undo a sub-goal
    random: bool = False  #: one move had different outcomes or rewards
    widest: int = 1  #: the most places that one move led to
    costs: bool = False  #: some reward was negative
    pays_on_the_way: bool = False  #: a step that achieved no sub-goal had a positive reward
    goes_on: bool = False  #: an episode went on after its success
    successes: int = 0
    failures: int = 0  #: episodes that terminated without success

    @property
    def why_no_journey(self) -> str | None:
        """Why the cheapest way through the sub-goals may not be the best policy, or None if it is."""
        if self.pays_on_the_way:
            return "steps that achieve no sub-goal can be rewarded"
        if self.goes_on:
            return "an episode goes on after the last sub-goal"
        if self.failures and not self.successes:
            return "the walk saw episodes end, but none in success"
        if self.failures and self.random:
            return "chance can end an episode in failure"
        return None


def walk_described(env: Described, steps: int, seed: int) -> tuple[NDArray[np.uint8], Findings]:
    """Take ``steps`` uniformly random actions. Returns a row per step, a column per ``env.task.variables``."""
    check_steps(steps)
    task, rng, found = env.task, np.random.default_rng(seed), Findings()
    walker = copy.copy(env)
    walker.env = env.walk_env
    actions = rng.integers(len(task.actions), size=steps)
    contexts, events = np.zeros((2, steps), np.int64)
    led_to, paid = defaultdict[tuple[int, int], set[int]](set), dict[tuple[int, int], float]()
    ended = True
    with env.in_use:
        for row, action in enumerate(actions.tolist()):
            if ended:
                sight = walker.reset(seed=int(rng.integers(2**31)))[1]["sight"]
            _, reward, terminated, truncated, info = walker.step(action)
            after, ended = info["sight"], terminated or truncated
            contexts[row], events[row] = sight.context, info["events"]
            if info["events"] >> sight.goal and after.goal < sight.goal and not info["success"]:
                raise InputError(
                    f"Achieving `{task.goal_names[sight.goal]}` made `{task.goal_names[after.goal]}` false. A "
                    "sub-goal's test must stay true while the later ones are worked on: add `or` the later test."
                )
            found.costs |= reward < 0
            found.goes_on |= info["success"] and not terminated
            found.successes += info["success"] and terminated
            found.failures += terminated and not info["success"]
            if not (info["events"] or info["undone"]):
                found.pays_on_the_way |= reward > 0
                found.movers |= (after.state != sight.state or reward > 0 or terminated) << action
                move = sight.place, action
                led_to[move].add(after.place)
                found.random |= paid.setdefault(move, reward) != reward
            sight = after
    found.widest = max(map(len, led_to.values()), default=1)
    found.random |= task.random or found.widest > 1
    flags = [contexts[:, None] >> np.arange(len(task.state)), events[:, None] >> np.arange(len(task.goals))]
    chosen = np.eye(len(task.actions), dtype=np.uint8)[actions]
    return np.hstack([flags[0] & 1, chosen, flags[1] & 1], dtype=np.uint8, casting="unsafe"), found
