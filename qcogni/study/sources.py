"""Tables that a causal graph can be discovered from."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache

from qcogni.causal.constraints import Constraints
from qcogni.causal.notears import L1
from qcogni.causal.patterns import Patterns
from qcogni.envs.described import Environment
from qcogni.envs.task import Task
from qcogni.pipeline import default_constraints, observe


@dataclass(frozen=True, eq=False)
class Source:
    description: str  #: one sentence on where the rows come from
    patterns: Patterns
    defaults: Constraints  #: the time-order preset, with the default threshold for the logistic loss
    labels: Mapping[str, str]  #: each variable in plain language
    outcomes: tuple[str, ...]  #: the variables to highlight
    task: Task | None = None  #: set if an agent can act on the graph
    level_names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  #: "no" and "yes" if left out
    #: If rows are not independent: the same rows by day, to be resampled and held out as wholes.
    days: tuple[Patterns, ...] = ()
    remarks: tuple[str, ...] = ()  #: what a reader must know about this data
    l1: float = L1  #: the logistic loss's penalty
    unit: str = "row"  #: what one row is
    held_out: Callable[[], Patterns] | None = None  #: gives a second sample, if one can be had

    def label(self, name: str) -> str:
        return self.labels.get(name, name)

    def quoted(self, name: str) -> str:
        return f"“{self.label(name)}”"

    def spoken(self, text: str) -> str:
        """``text`` with each name in backticks replaced by its quoted label."""
        return re.sub("`([^`]+)`", lambda name: self.quoted(name[1]), text)

    def levels(self, name: str) -> tuple[str, ...]:
        """What each level of a variable is called."""
        size = self.patterns.levels[self.patterns.column(name)]
        return self.level_names.get(name) or (("no", "yes") if size == 2 else tuple(map(str, range(size))))


@lru_cache(maxsize=16)
def walk_source(env: Environment, steps: int, seed: int) -> Source:
    task = env.task
    return Source(
        f"{steps:,} simulated random steps in {task.title}.",
        observe(env, steps, seed=seed),
        default_constraints(task),
        task.labels,
        task.goal_names,
        task,
        unit="step",
        held_out=cache(lambda: observe(env, steps, seed=seed + 1)),
    )
