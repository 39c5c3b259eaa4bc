"""The learning algorithm: `begin`, `choose` and `update`, which see nothing but `Sight`s and rewards.

One piece of code is all three agents.

Q-Cogni        Applies the `Rules` that the network earned. For a sub-goal with *share*, it tries each move
               once, remembers it, and plans over that memory. For any other it is epsilon-decay Q-learning
               over (sub-goal, place, target), with p multiplying the reward of an inferred action.
Q-learning     No rules, and a row per whole state.
As printed     Algorithm 2 to the letter: a row per whole state, every reward multiplied by p, and the next
               sub-goal taken up as soon as an action is inferred, whether or not it worked.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qcogni.agents.cost_to_go import CostToGo, action_cost
from qcogni.agents.memory import Memory, arrive, remember, towards_untried
from qcogni.agents.q_table import QTable, claim_row, find_row
from qcogni.agents.shortcuts import Rules
from qcogni.compiled import compiled
from qcogni.envs.task import Sight
from qcogni.envs.world import draw_below

_DOUBT_AFTER = 5  # tries after which an inferred action that mostly fails is no longer trusted
_NO_CHANGE = 1e-3


class Rule(IntEnum):
    """Why an action was chosen."""

    INFERRED = 0  #: the network says that it achieves the sub-goal here
    NEAREST = 1  #: it has the lowest cost to go over remembered moves
    WORKED = 2  #: it has achieved the sub-goal at other targets
    BEST_Q = 3  #: it has the highest Q-value
    GUESS = 4  #: nothing is known
    EXPLORING = 5
    NO_WAY = 6  #: it has tried every move within reach, and none leads to the target


STATUS = np.dtype(
    [
        *((name, "f8") for name in ("alpha", "gamma", "epsilon", "epsilon_min", "epsilon_decay")),
        ("initial_value", "f8"),
        ("tries", "i8"),
        ("places", "i8"),  # 0 when Q-values are kept per whole state
        (
            "no_targets",
            "?",
        ),  # a place is a whole state, and achieving a sub-goal counts as a move to the target
        ("as_printed", "?"),
        ("j", "i8"),  # Algorithm 2's index of the sub-goal
        ("quiet", "i8"),  # episodes since the memory, or a Q-value on the greedy path, last changed
        ("strayed", "?"),  # this episode has had a random action
        ("tried_before", "i8"),  # the memory's tally when this episode began
        ("explore_first", "?"),
    ],
    align=True,
)


class Learner(NamedTuple):
    status: NDArray[np.void]  #: one `STATUS` record
    rules: Rules
    q: QTable
    memory: Memory
    values: CostToGo
    tried: NDArray[np.int64]  #: [goal, context, action] times taken in this context
    worked: NDArray[np.int64]  #: [goal, context, action] times that achieved the sub-goal
    worth: NDArray[np.float64]  #: [action] what the last choice compared; NaN where unknown or ruled out


@compiled
def begin(learner: Learner, sight: Sight, learning: bool) -> None:
    """Start an episode."""
    status, tally = learner.status[0], learner.memory.tally[0]
    status["j"] = 0
    if learning:
        status["quiet"] += 1
        status["strayed"] = False
        # If the only way to something untried runs through the targets, deliveries would always end the
        # episode first. So after an episode that explored nothing, exploring comes before acting.
        status["explore_first"] = tally["tried"] == status["tried_before"]
        status["tried_before"] = tally["tried"]
        _notice(learner, sight)


@compiled
def choose(learner: Learner, sight: Sight, learning: bool, rng: np.random.Generator) -> tuple[int, Rule]:
    """Pick an action. When not ``learning`` this is the greedy policy, and ``rng`` is not used."""
    status, goal = learner.status[0], _goal(learner, sight)
    inferred, shared = _inferred(learner, sight), learner.rules.share[goal]
    acting = inferred >= 0 or sight.place == sight.target
    if learning and shared and (not acting or status["explore_first"]):
        untried = learner.memory.untried[sight.place]
        action = _draw_bit(untried, rng) if untried else towards_untried(learner.memory, sight.place)
        if action >= 0:
            return action, Rule.EXPLORING

    allowed = _allowed(learner, sight)
    if shared:
        _recall(learner, sight, allowed)
    else:
        row = find_row(learner.q, _key(learner, sight))
        for action in range(len(learner.worth)):
            learner.worth[action] = learner.q.q[row, action] if allowed >> action & 1 else np.nan
    if inferred >= 0:
        if status["as_printed"]:
            status["j"] += 1
        return inferred, Rule.INFERRED
    if shared:
        return _choose_shared(learner, sight, allowed)

    if not learning:
        return _greedy(learner.worth, allowed, Rule.BEST_Q)
    epsilon = status["epsilon"]
    status["epsilon"] = max(status["epsilon_min"], epsilon * status["epsilon_decay"])
    if rng.random() < epsilon:
        status["strayed"] = True
        return _draw_bit(allowed, rng), Rule.EXPLORING
    return _draw_bit(_best_bits(learner.worth, allowed, status["initial_value"]), rng), Rule.BEST_Q


@compiled
def update(
    learner: Learner,
    sight: Sight,
    action: int,
    rule: Rule,
    reward: float,
    after: Sight,
    achieved: bool,
    terminated: bool,
) -> None:
    """Learn from one step. ``achieved`` says whether it achieved ``sight``'s sub-goal."""
    status = learner.status[0]
    goal = _goal(learner, sight)
    if status["as_printed"]:
        goal = min(status["j"] - int(rule == Rule.INFERRED), len(learner.rules.share) - 1)
    elif status["places"]:
        learner.tried[goal, sight.context, action] += 1
        learner.worked[goal, sight.context, action] += int(achieved)
    if len(learner.memory.untried):
        tally = learner.memory.tally[0]
        before = tally["version"] + tally["tried"]
        if status["no_targets"]:
            # A move that undoes an earlier sub-goal has led nowhere, so neither plans nor exploring go that way.
            there = sight.target if achieved else sight.place if after.goal < sight.goal else after.place
            remember(learner.memory, sight.place, action, -reward, there, status["tries"])
        elif achieved:  # that was acting, not moving: its reward says nothing about the way to other targets
            arrive(learner.memory, sight.place, ~(1 << action))
        else:
            remember(learner.memory, sight.place, action, -reward, after.place, status["tries"])
        if not terminated:
            _notice(learner, after)
        if tally["version"] + tally["tried"] != before:
            status["quiet"] = 0
    if learner.rules.share[goal]:
        return

    if status["as_printed"] or rule == Rule.INFERRED:
        reward *= learner.rules.p[goal, sight.context]
    if not (terminated or (status["places"] and achieved)):
        if status["places"] and after.goal != sight.goal:
            after = sight  # an earlier sub-goal came undone: count that as a step that led nowhere
        inferred = -1 if status["as_printed"] else _inferred(learner, after)
        options = 1 << inferred if inferred >= 0 else _allowed(learner, after)
        reward += status["gamma"] * _best(
            learner.q.q[find_row(learner.q, _key(learner, after))], options, status["initial_value"]
        )
    q = learner.q.q[claim_row(learner.q, _key(learner, sight))]
    old = q[action]
    q[action] = (1 - status["alpha"]) * (status["initial_value"] if np.isnan(old) else old) + status[
        "alpha"
    ] * reward
    if not status["strayed"] and not abs(q[action] - old) <= _NO_CHANGE:
        status["quiet"] = 0


@compiled
def _goal(learner: Learner, sight: Sight) -> int:
    status = learner.status[0]
    return min(int(status["j"]), len(learner.rules.share) - 1) if status["as_printed"] else sight.goal


@compiled
def _key(learner: Learner, sight: Sight) -> int:
    places = int(learner.status[0]["places"])
    return (sight.goal * places + sight.target) * places + sight.place if places else sight.state


@compiled
def _allowed(learner: Learner, sight: Sight) -> int:
    return sight.actions & ~int(learner.rules.pruned[sight.context])


@compiled
def _inferred(learner: Learner, sight: Sight) -> int:
    """The action that the network names here, unless the agent's own tries have refuted it; else -1."""
    goal = _goal(learner, sight)
    action = int(learner.rules.infer[goal, sight.context])
    if action < 0 or not sight.actions >> action & 1:
        return -1
    tried = learner.tried[goal, sight.context, action]
    return -1 if tried >= _DOUBT_AFTER and 2 * learner.worked[goal, sight.context, action] < tried else action


@compiled
def _notice(learner: Learner, sight: Sight) -> None:
    if len(learner.memory.untried):
        arrive(learner.memory, sight.place, _allowed(learner, sight))


@compiled
def _recall(learner: Learner, sight: Sight, allowed: int) -> None:
    """Set ``worth`` to minus each action's cost to go."""
    inferred = _inferred(learner, sight)
    for action in range(len(learner.worth)):
        worked = sight.place == sight.target and learner.worked[sight.goal, sight.context, action] > 0
        if action == inferred or worked:
            learner.worth[action] = 0.0
        elif allowed >> action & 1:
            learner.worth[action] = -action_cost(
                learner.values, learner.memory, sight.place, action, sight.target
            )
        else:
            learner.worth[action] = np.nan


@compiled
def _choose_shared(learner: Learner, sight: Sight, allowed: int) -> tuple[int, Rule]:
    """Get to the target; there, do what has worked at targets, or try what has been tried least."""
    tried, worked = learner.tried[sight.goal, sight.context], learner.worked[sight.goal, sight.context]
    if sight.place != sight.target:
        action, rule = _greedy(learner.worth, allowed, Rule.NEAREST)
        explored = rule == Rule.GUESS and learner.memory.untried[sight.place] == 0
        return action, Rule.NO_WAY if explored and towards_untried(learner.memory, sight.place) < 0 else rule
    best = -1
    for action in range(len(tried)):
        if allowed >> action & 1 and (
            best < 0 or (worked[action], -tried[action]) > (worked[best], -tried[best])
        ):
            best = action
    return best, Rule.WORKED if worked[best] else Rule.GUESS


@compiled
def _greedy(worth: NDArray[np.float64], allowed: int, rule: Rule) -> tuple[int, Rule]:
    """The first of the best known actions."""
    bits = _best_bits(worth, allowed, -np.inf)
    action = 0
    while not bits >> action & 1:
        action += 1
    return action, Rule.GUESS if np.isnan(worth[action]) else rule


@compiled
def _best(worth: NDArray[np.floating], allowed: int, untried: float) -> float:
    """The highest worth among the ``allowed`` actions, where one that is NaN counts as ``untried``."""
    best = -np.inf
    for action in range(len(worth)):
        if allowed >> action & 1:
            best = max(best, untried if np.isnan(worth[action]) else worth[action])
    return best


@compiled
def _best_bits(worth: NDArray[np.float64], allowed: int, untried: float) -> int:
    best, bits = _best(worth, allowed, untried), 0
    for action in range(len(worth)):
        bits |= int((untried if np.isnan(worth[action]) else worth[action]) == best) << action
    return bits & allowed


@compiled
def _draw_bit(bits: int, rng: np.random.Generator) -> int:
    """The position of one of the set bits, each as likely as the others."""
    count, rest = 0, bits
    while rest:
        count, rest = count + 1, rest & (rest - 1)
    if count > 1:
        for _ in range(draw_below(rng, count)):
            bits &= bits - 1
    position = 0
    while not bits >> position & 1:
        position += 1
    return position
