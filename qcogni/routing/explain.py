"""The reason for each step, from the numbers that the agent compared when it decided."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from qcogni.agents.learner import Rule
from qcogni.agents.shortcuts import Shortcuts
from qcogni.causal.network import Estimate
from qcogni.envs.base import Exported
from qcogni.envs.streets import StreetTaxiEnv
from qcogni.envs.task import Task
from qcogni.routing.evaluation import TIE_M
from qcogni.routing.names import exit_names
from qcogni.words import amount, listed, share

RULES = {
    Rule.INFERRED: "Causal inference",
    Rule.NEAREST: "Lowest cost to go",
    Rule.WORKED: "Worked before",
    Rule.BEST_Q: "Highest Q-value",
    Rule.GUESS: "A guess",
    Rule.EXPLORING: "Exploring",
    Rule.NO_WAY: "No way known",
}
_TAXI_GOALS = {"picked_up": "the passenger", "delivered": "the destination"}


def temperature(task: Task) -> float:
    """The extra cost that makes an option e times less preferred."""
    return {"metres": 50.0, "seconds": 10.0}.get(task.reward_unit, 1.0)


@dataclass(frozen=True)
class Option:
    """One action that the agent could have taken."""

    action: int
    label: str
    street: int | None  #: the street that it takes, on a street map
    effect: Estimate  #: P(sub-goal | state, do(action)), and the steps of the walk behind it
    cost: float | None  #: to go until the sub-goal: minus the value that the agent compared
    extra: float | None  #: against the best option
    preference: float | None  #: a softmax of the values. It is not a causal probability.
    chosen: bool
    remark: str  #: the rule that chose it, or why it has no cost


@dataclass(frozen=True)
class Step:
    task: Task
    place: int
    goal: int
    context: int
    rule: Rule
    options: tuple[Option, ...]
    idle: tuple[str, ...]  #: for each action that brings about a sub-goal elsewhere, why it is not taken here
    estimated: bool = False  #: the costs are Q-values, which can be far too low for an option seldom tried
    road: str | None = None  #: consecutive steps with one road and sub-goal fold into one line
    metres: float = 0.0  #: the length of the street taken
    blocked: bool = False  #: the street turned out to be closed

    @cached_property
    def chosen(self) -> Option:
        return next(option for option in self.options if option.chosen)

    @property
    def runner_up(self) -> Option | None:
        others = [option for option in self.options if not option.chosen and option.cost is not None]
        return min(others, key=lambda option: option.cost or 0.0, default=None)

    @property
    def goal_label(self) -> str:
        return self.task.labels[self.task.goal_names[self.goal]]

    @property
    def target(self) -> str:
        return _TAXI_GOALS.get(self.task.goal_names[self.goal], f"“{self.goal_label}”")

    @property
    def sentence(self) -> str:
        chosen, second, unit = self.chosen, self.runner_up, self.task.reward_unit
        on_street = chosen.street is not None
        takes = f"takes {_in_a_sentence(chosen)}" if on_street else f"chooses {_in_a_sentence(chosen)}"
        if self.rule == Rule.NO_WAY:
            return f"It has tried every way that it can reach, and none leads to {self.target}."
        if self.blocked:
            return f"Heading for {self.target}, it {takes}, finds it closed, and turns back."
        if self.rule == Rule.INFERRED:
            return (
                f"It {takes}, because the causal model makes “{self.goal_label}” {share(chosen.effect.p or 0)} "
                f"likely here, from {chosen.effect.count:,} such steps in the random walk."
            )
        if self.rule == Rule.WORKED:
            return f"It has reached {self.target}, and {takes} because that has worked before."
        if self.rule == Rule.EXPLORING:
            why = "at random, to explore" if self.estimated else "heading for a way that it has no memory of"
            return f"It {takes}, {why}."
        if chosen.cost is None:
            return f"It knows no way to {self.target} yet, so it {takes} as a guess."
        to_go = amount(chosen.cost, unit)
        first = f"Heading for {self.target}, it {takes}, " + (
            f"estimating {to_go} to go by its Q-values" if self.estimated else f"with {to_go} to go"
        )
        if second is None:
            return f"{first}; it knows no other way from here."
        extra, worse = second.extra or 0.0, "longer" if on_street else "worse"
        verdict = "just as good" if extra <= TIE_M else f"{amount(extra, unit)} {worse}"
        return f"{first}; the runner-up, {_in_a_sentence(second)}, {'looks' if self.estimated else 'is'} {verdict}."


def explain(
    shortcuts: Shortcuts, env: Exported, decisions: NDArray[np.void], worth: NDArray[np.float64]
) -> list[Step]:
    """A `Step` for each of the ``decisions`` of one episode, given the ``worth`` that the agent compared."""
    idle = {int(c): tuple(_why_idle(shortcuts, env.task, int(c))) for c in np.unique(decisions["context"])}
    steps = []
    for decision, values in zip(decisions, worth, strict=True):
        place, goal, context = (int(decision[name]) for name in ("place", "goal", "context"))
        options = tuple(_options(shortcuts, env, decision, values))
        step = Step(
            env.task,
            place,
            goal,
            context,
            Rule(decision["rule"]),
            options,
            idle[context],
            not shortcuts.rules.share[goal],
        )
        street = step.chosen.street
        if isinstance(env, StreetTaxiEnv) and street is not None and step.rule != Rule.NO_WAY:
            blocked = street in env.closed
            road = None if blocked else env.streets.names[street] or step.chosen.label
            step = replace(step, road=road, metres=float(env.streets.length_m[street]), blocked=blocked)
        elif step.rule == Rule.NEAREST:
            step = replace(step, road=step.chosen.label)
        steps.append(step)
    return steps


def fold(steps: Sequence[Step]) -> list[range]:
    """The steps in runs along one street. A step that drives along none stands alone."""
    runs = groupby(range(len(steps)), lambda at: (steps[at].goal, steps[at].road or at))
    return [range(members[0], members[-1] + 1) for members in (list(run) for _, run in runs)]


def _in_a_sentence(option: Option) -> str:
    if option.street is None:
        return f"“{option.label}”"
    return option.label.replace("Unnamed street", "the street")


def _options(
    shortcuts: Shortcuts, env: Exported, decision: np.void, worth: NDArray[np.float64]
) -> Iterator[Option]:
    task, place, context = env.task, int(decision["place"]), int(decision["context"])
    exits = exit_names(env.streets, place) if isinstance(env, StreetTaxiEnv) else []
    extra = np.nanmax(worth, initial=-np.inf) - worth
    weight = np.exp(-extra / temperature(task))
    for action, name in enumerate(task.actions):
        if not decision["actions"] >> action & 1:
            continue
        known, chosen = not np.isnan(worth[action]), action == decision["action"]
        if chosen:
            remark = RULES[Rule(decision["rule"])]
        elif known or decision["rule"] == Rule.EXPLORING:
            remark = ""
        else:
            remark = "Ruled out" if shortcuts.rules.pruned[context] >> action & 1 else "No way known"
        yield Option(
            action,
            exits[action] if action < len(exits) else task.labels[name],
            env.street(place, action) if isinstance(env, StreetTaxiEnv) else None,
            shortcuts.effects[decision["goal"]][context][action],
            0.0 - float(worth[action]) if known else None,
            float(extra[action]) if known else None,
            float(weight[action] / np.nansum(weight)) if known else None,
            bool(chosen),
            remark,
        )


def _why_idle(shortcuts: Shortcuts, task: Task, context: int) -> Iterator[str]:
    """Sets this state beside the nearest one in which the network is sure of the action."""
    for goal, name in enumerate(task.goal_names):
        inferred = shortcuts.rules.infer[goal]
        if inferred[context] >= 0:
            continue
        if not (sure := np.flatnonzero(inferred >= 0).tolist()):
            yield f"The graph cannot tell what brings about “{task.labels[name]}”, so the agent finds out by trial."
            continue
        nearest = min(sure, key=lambda other: (other ^ context).bit_count())
        here, there = task.state_values(context), task.state_values(nearest)
        effect = shortcuts.effects[goal][context][inferred[nearest]]
        needs = listed(
            f"{'' if there[flag] else 'not '}“{task.labels[flag]}”"
            for flag in task.state
            if here[flag] != there[flag]
        )
        chance = "not observed" if effect.p is None else share(effect.p)
        yield f"“{task.labels[task.actions[inferred[nearest]]]}” is {chance} here: it needs {needs}."
