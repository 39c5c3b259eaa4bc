"""Gymnasium's Taxi in the rain, described through the public API alone."""

from typing import Any

import gymnasium as gym
import numpy as np

from qcogni.envs.described import Described, Places
from qcogni.envs.table import Transitions
from qcogni.envs.taxi import MOVES
from qcogni.envs.world import taxi_task


def rainy_taxi() -> Described:
    """One move in five slips to a side. Rewards and starts are those of the dry Taxi-v4."""
    env = gym.make("Taxi-v4", is_rainy=True)
    taxi: Any = env.unwrapped
    stands = [5 * row + column for row, column in taxi.locs] + [None]  # the fifth is "in the taxi"
    dry = taxi_task("", MOVES, 25, reward_unit="points", discount=0.99)

    def passenger(state: int) -> int | None:
        return stands[taxi.decode(state)[2]]  # type: ignore[no-any-return]

    def destination(state: int) -> int | None:
        return stands[taxi.decode(state)[3]]  # type: ignore[no-any-return]

    # From Taxi's own starts, one walk in ten delivers nobody. So some of the walk's short episodes begin aboard.
    walk_env = gym.make("Taxi-v4", is_rainy=True, max_episode_steps=20)
    waiting_or_aboard = np.array([passenger(state) != destination(state) for state in taxi.P])
    walk_env.set_wrapper_attr("initial_state_distrib", waiting_or_aboard / waiting_or_aboard.sum())

    return Described(
        env,
        variables={"carrying": lambda state: passenger(state) is None},
        goals={
            "picked_up": lambda state: passenger(state) is None,
            "delivered": lambda state: passenger(state) == destination(state),
        },
        actions=dry.actions,
        places=Places(25, lambda state: state // 20, {"at_pickup": passenger, "at_destination": destination}),
        labels=dry.labels,
        title="Taxi-v4 in the rain",
        random=True,
        walk_env=walk_env,
        transitions=Transitions.of_toy_text(env),
    )
