"""The dynamics of every taxi environment, as arrays and compiled functions.

Gymnasium's ``step`` and the compiled training loop both run on these. A learner is never handed a `World`.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qcogni.compiled import compiled
from qcogni.envs.task import Sight, SubGoal, Task

ABOARD = -1  #: `State.passenger` while the passenger rides


class State(NamedTuple):
    taxi: int
    passenger: int
    destination: int


class Outcome(NamedTuple):
    state: State
    reward: float
    achieved: int  #: index of the sub-goal that this step achieved, or -1
    terminated: bool


class World(NamedTuple):
    """Actions are the moves, then ``pickup``, then ``dropoff``."""

    next_place: NDArray[np.int64]  #: [place, move, outcome]; a move that does not exist stays put
    chance: NDArray[np.float64]  #: [place, move, outcome]
    cost: NDArray[np.float64]  #: [place, move]; the reward is minus this, on average
    exits: NDArray[np.int64]  #: [place] how many of the moves exist there
    stand: NDArray[np.bool_]  #: [place] a passenger may be let out here, short of the destination
    starts: NDArray[np.int64]  #: [start, 3] episodes begin in one of these states; anywhere if empty
    boarding_reward: float  #: for taking a passenger in, or letting one out at a stand
    delivery_reward: float
    misuse_reward: float  #: for a pickup or dropoff that does nothing
    step_limit: int
    #: [place, move] a cost's standard deviation over its mean, for gamma-distributed costs; empty if fixed
    spread: NDArray[np.float64] = np.zeros((0, 0))


def taxi_task(
    title: str, moves: dict[str, str], places: int, *, reward_unit: str, discount: float, random: bool = False
) -> Task:
    """The variables that all taxi environments share, around their own ``moves`` (name: label)."""
    return Task(
        title=title,
        state=("at_pickup", "at_destination", "carrying"),
        actions=(*moves, "pickup", "dropoff"),
        goals=(SubGoal("picked_up", "at_pickup"), SubGoal("delivered", "at_destination")),
        labels={
            "at_pickup": "A passenger waits here",
            "at_destination": "At the destination",
            "carrying": "Passenger on board",
            **moves,
            "pickup": "Try to pick up",
            "dropoff": "Try to drop off",
            "picked_up": "Passenger picked up",
            "delivered": "Passenger delivered",
        },
        places=places,
        reward_unit=reward_unit,
        discount=discount,
        random=random,
    )


@compiled
def draw_below(rng: np.random.Generator, bound: int) -> int:
    return int(rng.random() * bound)


@compiled
def draw_start(world: World, rng: np.random.Generator) -> State:
    if len(world.starts):
        row = draw_below(rng, len(world.starts))
        return State(world.starts[row, 0], world.starts[row, 1], world.starts[row, 2])
    places = len(world.exits)
    taxi, passenger = draw_below(rng, places), draw_below(rng, places)
    return State(taxi, passenger, (passenger + 1 + draw_below(rng, places - 1)) % places)


@compiled
def see(world: World, state: State) -> Sight:
    taxi, passenger, destination = state
    places, moves = world.cost.shape
    carrying = int(passenger == ABOARD)
    return Sight(
        (taxi * (places + 1) + passenger + 1) * places + destination,
        int(passenger == taxi) | int(taxi == destination) << 1 | carrying << 2,
        (1 << world.exits[taxi]) - 1 | 3 << moves,
        carrying,
        taxi,
        destination if carrying else passenger,
    )


@compiled
def step(world: World, state: State, action: int, rng: np.random.Generator) -> Outcome:
    taxi, passenger, destination = state
    _, moves, outcomes = world.next_place.shape
    if action < moves:
        outcome = 0
        if outcomes > 1:
            draw = rng.random() - world.chance[taxi, action, 0]
            while draw >= 0 and outcome < outcomes - 1:
                outcome += 1
                draw -= world.chance[taxi, action, outcome]
        moved = State(world.next_place[taxi, action, outcome], passenger, destination)
        cost = world.cost[taxi, action]
        if len(world.spread) and world.spread[taxi, action] > 0:
            variance = world.spread[taxi, action] ** 2
            cost *= rng.gamma(1 / variance, variance)
        return Outcome(moved, -cost, -1, False)
    if action == moves and passenger == taxi:
        return Outcome(State(taxi, ABOARD, destination), world.boarding_reward, 0, False)
    if action == moves + 1 and passenger == ABOARD:
        if taxi == destination:
            return Outcome(State(taxi, taxi, destination), world.delivery_reward, 1, True)
        if world.stand[taxi]:
            return Outcome(State(taxi, taxi, destination), world.boarding_reward, -1, False)
    return Outcome(state, world.misuse_reward, -1, False)
