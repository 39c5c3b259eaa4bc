"""Algorithm 1, and the three shortcuts that the fitted network has to earn for the agent.

infer  Take the best action if it is a parent of the sub-goal, raises its probability, and is nearly sure to work.
prune  Do not explore an action that raises some sub-goal elsewhere, but was tried often here and did nothing.
share  If being at the target is a parent of the sub-goal, the task splits into getting there and acting, so one
       memory of moves serves every target. With no target places, any state variable as a parent marks out where
       to get to, and the memory is of whole states.

In a described environment, the walk's `Findings` can withhold a shortcut that the graph alone would allow.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qcogni.causal.network import Estimate, Network
from qcogni.envs.findings import Findings
from qcogni.envs.task import SubGoal, Task

SURE = 0.9  #: the probability from which an action is inferred
OFTEN = 30  #: how many fruitless tries in the walk it takes to prune an action
_MOST_REMEMBERED = 4_000_000  # places times actions times outcomes of one move
_RAISED = 1e-9  # a difference in probability that is not rounding


class Rules(NamedTuple):
    """Shortcuts in the form that the compiled learner reads."""

    infer: NDArray[np.int64]  #: [goal, context] the action to take, or -1
    p: NDArray[np.float64]  #: [goal, context] Algorithm 1's probability
    pruned: NDArray[np.int64]  #: [context] a bit per action
    share: NDArray[np.bool_]  #: [goal]

    @classmethod
    def none(cls, task: Task) -> "Rules":
        shape = len(task.goals), task.contexts
        return cls(
            np.full(shape, -1), np.zeros(shape), np.zeros(shape[1], np.int64), np.zeros(shape[0], bool)
        )


class Shortcut(NamedTuple):
    """One shortcut for one sub-goal, and whether the network earned it."""

    kind: str
    goal: str
    earned: bool
    reason: str


def action_effects(network: Network, task: Task, context: int, goal: str) -> list[Estimate]:
    """P(goal | state, do(action)) for each action: its flag is set, and all the others cleared."""
    state = task.state_values(context)
    return [
        network.probability(goal, evidence=state, do={flag: int(flag == action) for flag in task.actions})
        for action in task.actions
    ]


def infer_max_prob(effects: list[Estimate]) -> tuple[int | None, float]:
    """Algorithm 1: the action most likely to achieve the sub-goal, and that probability.

    As printed, it returns no action when none has any chance.
    """
    best, p = None, 0.0
    for action, effect in enumerate(effects):
        if effect.p is not None and effect.p > p:
            best, p = action, effect.p
    return best, p


@dataclass(frozen=True, eq=False)
class Shortcuts:
    """What one network allows in one task."""

    effects: list[list[list[Estimate]]]  #: [goal][context][action]
    rules: Rules
    printed_rules: Rules  #: Algorithm 2's own test: the best action is a parent of the sub-goal
    summary: tuple[Shortcut, ...]
    findings: Findings | None = None  #: of the walk, in a described environment

    @property
    def earned(self) -> set[tuple[str, str]]:
        """The (kind, sub-goal) pairs that hold."""
        return {(shortcut.kind, shortcut.goal) for shortcut in self.summary if shortcut.earned}


def earn_shortcuts(network: Network, task: Task, findings: Findings | None = None) -> Shortcuts:
    """Ask the network about every state and action once, so that training never has to."""
    contexts = range(task.contexts)
    effects = [[action_effects(network, task, c, goal) for c in contexts] for goal in task.goal_names]
    rules, printed = Rules.none(task), Rules.none(task)
    summary = []
    withheld = _withheld(task, findings) if findings else {}
    movers = findings.movers if findings else 0
    for g, goal in enumerate(task.goals):
        parents = network.structure.parents(goal.name)
        causes = [a for a, name in enumerate(task.actions) if name in parents]
        raisers = [a for a in causes if any(_raises(effects[g][c], a) for c in contexts)]
        for c in contexts:
            best, p = infer_max_prob(effects[g][c])
            rules.p[g, c] = printed.p[g, c] = p
            if best in causes:
                printed.infer[g, c] = best
                if p >= SURE and _raises(effects[g][c], best) and "infer" not in withheld:
                    rules.infer[g, c] = best
        still = [a for a in raisers if not movers >> a & 1]
        idle = [(c, a) for a in still for c in contexts if _did_nothing(network, task, c, task.actions[a])]
        for c, a in idle:
            rules.pruned[c] |= 1 << a
        where = [name for name in ([goal.at_target] if goal.at_target else task.state) if name in parents]
        rules.share[g] = bool(where) and "share" not in withheld
        reasons = {
            **_acting_in_words(task, rules, g, raisers, still, pruned=bool(idle)),
            "share": _sharing_in_words(goal, where, "move made" if findings else "street driven"),
        }
        if findings and not network.patterns.count({goal.name: 1}):
            reasons = dict.fromkeys(
                reasons, f"The walk never saw `{goal.name}`, so the graph says nothing of it."
            )
        earned = {"infer": (rules.infer[g] >= 0).any(), "prune": idle, "share": rules.share[g]}
        summary += [
            Shortcut(kind, goal.name, bool(earned[kind]), why) for kind, why in (reasons | withheld).items()
        ]
    return Shortcuts(effects, rules, printed, tuple(summary), findings)


def _withheld(task: Task, findings: Findings) -> dict[str, str]:
    """The kinds of shortcut that would be unsound in this task, with the reason."""
    if why := findings.why_no_journey:
        reason = (
            f"The quickest way through the sub-goals may not be the best, because {why}. It uses Q-learning."
        )
        return {"infer": reason, "share": reason}
    if task.places * len(task.actions) * findings.widest > _MOST_REMEMBERED:
        return {"share": "There are too many possible moves to remember them all, so it uses Q-learning."}
    return {}


def _raises(effects: list[Estimate], action: int) -> bool:
    """Whether ``action`` makes the sub-goal likelier than another action does, in one state."""
    p = effects[action].p
    return p is not None and any(other.p is not None and p > other.p + _RAISED for other in effects)


def _did_nothing(network: Network, task: Task, context: int, action: str) -> bool:
    """Whether ``action`` was tried often, and achieved no sub-goal, in states that the graph treats alike."""
    state = task.state_values(context)
    for goal in task.goal_names:
        parents = network.structure.parents(goal)
        alike = {name: value for name, value in state.items() if name in parents} | {action: 1}
        if network.patterns.count(alike) < OFTEN or network.patterns.count(alike | {goal: 1}):
            return False
    return True


def _acting_in_words(
    task: Task, rules: Rules, g: int, raisers: list[int], still: list[int], *, pruned: bool
) -> dict[str, str]:
    goal = task.goals[g].name
    actions = " or ".join(f"`{task.actions[a]}`" for a in raisers)
    inferred = bool((rules.infer[g] >= 0).any())
    if not raisers:
        infer = f"No action in the graph brings about `{goal}`, so the agent must find one by trial."
        prune = f"No action in the graph brings about `{goal}`, so none can be ruled out for it."
    else:
        infer = (
            f"It takes {actions} at once wherever that is at least {SURE:.0%} sure to bring about `{goal}`."
            if inferred
            else f"The graph cannot tell where {actions} works: it is never {SURE:.0%} sure of `{goal}`."
        )
        prune = (
            f"It does not try {' or '.join(f'`{task.actions[a]}`' for a in still)} where the random walk "
            "showed it to do nothing."
            if pruned
            else f"The graph singles out no state in which {actions} does nothing."
            if still
            else f"The walk saw {actions} change the state without any sub-goal, so it is never ruled out."
        )
    return {"infer": infer, "prune": prune}


def _sharing_in_words(goal: SubGoal, where: list[str], move: str) -> str:
    causes = " and ".join(f"`{name}`" for name in where)
    if goal.at_target and where:
        return f"{causes} causes `{goal.name}`, so every {move} teaches it the way to every target."
    if goal.at_target:
        return (
            f"`{goal.at_target}` is not a cause of `{goal.name}`, "
            "so it must learn the way to each target separately."
        )
    if where:
        return f"`{goal.name}` depends on {causes}, so it plans its way to such a state over the moves it remembers."
    return f"No state variable is a cause of `{goal.name}`, so it learns the way there by Q-learning."
