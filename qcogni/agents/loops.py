"""The compiled loops that put a `Learner` in a `World`. Only sights and rewards pass between them."""

import numpy as np
from numpy.typing import NDArray

from qcogni.agents.learner import Learner, Rule, begin, choose, update
from qcogni.agents.q_table import has_room
from qcogni.compiled import compiled
from qcogni.envs.world import State, World, draw_start, see, step

#: One finished episode. ``steps`` and ``return`` are the environment's own.
EPISODE = np.dtype([("return", "f8"), ("steps", "i8"), ("delivered", "?")], align=True)
#: The same for the greedy policy, with the part of the return that came after the last change of sub-goal.
PLAYED = np.dtype([("return", "f8"), ("last_leg", "f8"), ("steps", "i8"), ("delivered", "?")], align=True)
#: One decision of the greedy policy.
DECISION = np.dtype([(name, "i8") for name in ("place", "goal", "context", "actions", "action", "rule")])


@compiled
def has_settled(learner: Learner, patience: int) -> bool:
    """Whether the agent has nothing left to learn, judged by what it knows itself.

    That is so after ``patience`` episodes that taught it nothing. If all moves are shared it is so sooner:
    when no place that it has seen has anything untried, and it has achieved each sub-goal.
    """
    known = learner.memory.tally[0]["open"] == 0
    for goal in range(len(learner.rules.share)):
        known = known and learner.rules.share[goal] and learner.worked[goal].sum() > 0
    return bool(known or learner.status[0]["quiet"] >= patience)


@compiled
def train_episodes(
    world: World,
    learner: Learner,
    episodes: NDArray[np.void],
    pause_after: int,
    most_steps: int,
    patience: int,
    start_rng: np.random.Generator,
    rng: np.random.Generator,
) -> int:
    """Fill ``episodes``, and return how many were played. An episode ends early if the agent knows no way.

    Returns between episodes after ``pause_after`` steps, when the Q-table needs to grow, or, if ``patience``
    is above 0, when the agent has settled. Returns at once after ``most_steps``.
    """
    taken = 0
    for played in range(len(episodes)):
        if taken >= min(pause_after, most_steps) or not has_room(learner.q, world.step_limit):
            return played
        if patience and has_settled(learner, patience):
            return played
        state = draw_start(world, start_rng)
        sight = see(world, state)
        begin(learner, sight, True)
        total, steps, terminated = 0.0, 0, False
        while not terminated and steps < min(world.step_limit, most_steps - taken):
            action, rule = choose(learner, sight, True, rng)
            if rule == Rule.NO_WAY:
                break
            state, reward, achieved, terminated = step(world, state, action, rng)
            after = see(world, state)
            update(learner, sight, action, rule, reward, after, achieved == sight.goal, terminated)
            sight, total, steps = after, total + reward, steps + 1
        episode = episodes[played]
        episode["return"], episode["steps"], episode["delivered"] = total, steps, terminated
        taken += steps
    return len(episodes)


@compiled
def play_episodes(
    world: World,
    learner: Learner,
    starts: NDArray[np.int64],
    episodes: NDArray[np.void],
    decisions: NDArray[np.void],
    worth: NDArray[np.float64],
    rng: np.random.Generator,
) -> int:
    """Play the greedy policy from each start, without learning, and return how many were played.

    If ``decisions`` is not empty it receives every step, and ``worth`` what was compared. An episode then ends
    where the agent knows no way or has begun to repeat itself, and play stops when another might not fit.
    """
    logged, logging = 0, len(decisions) > 0
    for played in range(len(starts)):
        if logging and len(decisions) < logged + world.step_limit:
            return played
        state = landmark = State(starts[played, 0], starts[played, 1], starts[played, 2])
        begin(learner, see(world, state), False)
        total, leg, steps, terminated = 0.0, 0.0, 0, False
        while not terminated and steps < world.step_limit:
            sight = see(world, state)
            action, rule = choose(learner, sight, False, rng)
            state, reward, achieved, terminated = step(world, state, action, rng)
            total, steps = total + reward, steps + 1
            leg = 0.0 if achieved >= 0 and not terminated else leg + reward
            if logging:
                entry = decisions[logged]
                entry["place"], entry["goal"], entry["context"] = sight.place, sight.goal, sight.context
                entry["actions"], entry["action"], entry["rule"] = sight.actions, action, rule.value
                for option in range(len(learner.worth)):
                    worth[logged, option] = learner.worth[option]
                logged += 1
                if rule == Rule.NO_WAY or (state == landmark and world.next_place.shape[2] == 1):
                    break
                if steps & (steps - 1) == 0:  # Brent's way to notice a loop
                    landmark = state
        episode = episodes[played]
        episode["return"], episode["last_leg"] = total, leg
        episode["steps"], episode["delivered"] = steps, terminated
    return len(starts)
