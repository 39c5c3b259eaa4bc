"""How a greedy policy compares with the best possible one. Nothing here feeds back into training."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from qcogni.agents.agent import Agent
from qcogni.agents.deep import DeepAgent
from qcogni.envs.base import Exported
from qcogni.envs.described import Described, Environment
from qcogni.envs.world import World, draw_start
from qcogni.routing.baselines import batches

TIE_M = 0.1  #: two lengths, or two returns, within this of each other are equal
_MOST_STARTS = 3000
_DRAWN_STARTS = 500
PLAYED_EPISODES = 100  #: in a described environment, where a score cannot be worked out exactly


@dataclass(frozen=True, eq=False)
class Exam:
    """Starts to play from, and the best possible expected return from each; NaN where that is not known."""

    #: (taxi, passenger, destination). In a described environment: states, or if ``sampled``, seeds for ``reset``.
    starts: NDArray[np.int64]
    optimum: NDArray[np.float64]
    sampled: bool  #: False if these are all the starts that the environment has
    chance: NDArray[np.float64] | None = None  #: of each start, if they are not all equally likely

    @classmethod
    def of(cls, env: Environment, *, seed: int = 0) -> "Exam":
        rng = np.random.default_rng([seed, 4])
        if isinstance(env, Described):
            if (table := env.table) is None:
                return cls(rng.integers(2**31, size=PLAYED_EPISODES), np.full(PLAYED_EPISODES, np.nan), True)
            states = [sight.state for sight in table.sights[: len(table.start_chance)]]
            return cls(np.array(states), table.best_returns(), False, table.start_chance)
        starts = env.world.starts
        sampled = not 0 < len(starts) <= _MOST_STARTS
        if sampled:
            starts = np.array([draw_start(env.world, rng) for _ in range(_DRAWN_STARTS)])
        return cls(starts, optimal_returns(env, starts), sampled)

    @property
    def best_mean(self) -> float | None:
        """The best possible mean return, or None if it is not known."""
        return None if np.isnan(self.optimum).any() else self.mean(self.optimum)

    def mean(self, per_start: NDArray[Any]) -> float:
        if np.all(per_start == per_start[0]):  # so that rounding never turns "all" into "nearly all"
            return float(per_start[0])
        return float(np.average(per_start, weights=self.chance))


@dataclass(frozen=True)
class Score:
    mean_return: float
    optimal_share: float  #: NaN if the optimum is not known, or the episodes were sampled and involve chance
    delivered_share: float


def evaluate(agent: Agent | DeepAgent, env: Environment, exam: Exam) -> Score:
    """Play the greedy policy once from each of the exam's starts or, given `Transitions`, work out its mean exactly."""
    if not isinstance(env, Described):
        played = agent.score(env, exam.starts)
        optimal = played["delivered"] & (played["return"] >= exam.optimum - TIE_M)
        share = exam.mean(optimal) if env.world.next_place.shape[2] == 1 else np.nan
        return Score(exam.mean(played["return"]), share, exam.mean(played["delivered"]))
    assert isinstance(agent, Agent)
    if env.table and agent.kind != "qcogni-printed":  # whose action also depends on what it did before
        returns, successes = env.table.follow(agent.act)
        return Score(
            exam.mean(returns), exam.mean(returns >= exam.optimum - 1e-9), exam.mean(successes.round(12))
        )
    seeds = exam.starts.tolist() if exam.sampled else range(PLAYED_EPISODES)
    total, _, success = np.mean([agent.show(env, seed=seed)[1] for seed in seeds], axis=0).tolist()
    return Score(total, np.nan, success)


def optimal_returns(env: Exported, starts: NDArray[np.int64]) -> NDArray[np.float64]:
    """The return of the best way to the passenger and on to the destination, on the true map."""
    world = env.world
    origins, destinations = starts[:, :2].ravel(), starts[:, 1:].ravel()
    cost = (_shortest if world.next_place.shape[2] == 1 else _expected)(world, origins, destinations)
    returns: NDArray[np.float64] = (
        world.boarding_reward + world.delivery_reward - cost.reshape(-1, 2).sum(axis=1)
    )
    return returns


def _shortest(
    world: World, origins: NDArray[np.int64], destinations: NDArray[np.int64]
) -> NDArray[np.float64]:
    places, moves = world.cost.shape
    tail, head = np.repeat(np.arange(places), moves), world.next_place.ravel()
    real = tail != head
    graph = csr_array((world.cost.ravel()[real], (tail[real], head[real])), shape=(places, places))
    cost = np.empty(len(origins))
    for sources, legs, rows in batches(origins, places):
        cost[legs] = dijkstra(graph, indices=sources)[rows, destinations[legs]]
    return cost


def _expected(
    world: World, origins: NDArray[np.int64], destinations: NDArray[np.int64]
) -> NDArray[np.float64]:
    """Value iteration, for moves that can slip."""
    targets, column = np.unique(destinations, return_inverse=True)
    cost = np.zeros((len(world.cost), len(targets)))
    for _ in range(world.step_limit):
        cost = (world.cost[..., None] + np.einsum("pmk,pmkt->pmt", world.chance, cost[world.next_place])).min(
            axis=1
        )
        cost[targets, np.arange(len(targets))] = 0
    return cost[origins, column]
