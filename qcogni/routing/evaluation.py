"""How a greedy policy compares with the best possible one. Nothing here feeds back into training."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from qcogni.agents.agent import Agent
from qcogni.agents.deep import DeepAgent
from qcogni.envs.base import Exported
from qcogni.envs.world import draw_start
from qcogni.errors import InputError
from qcogni.routing.baselines import search_from

TIE_M = 0.1  #: two lengths, or two returns, within this of each other are equal
_MOST_STARTS = 3000
_DRAWN_STARTS = 500


@dataclass(frozen=True, eq=False)
class Exam:
    """Starts to play from, and the best possible return from each."""

    starts: NDArray[np.int64]
    optimum: NDArray[np.float64]
    sampled: bool  #: False if these are all the starts that the environment has

    @classmethod
    def of(cls, env: Exported, *, seed: int = 0) -> "Exam":
        starts, rng = env.world.starts, np.random.default_rng([seed, 4])
        sampled = not 0 < len(starts) <= _MOST_STARTS
        if sampled:
            starts = np.array([draw_start(env.world, rng) for _ in range(_DRAWN_STARTS)])
        return cls(starts, optimal_returns(env, starts), sampled)

    @property
    def best_mean(self) -> float | None:
        """The best possible mean return, or None if it is not known."""
        return None if np.isnan(self.optimum).any() else float(self.optimum.mean())


@dataclass(frozen=True)
class Score:
    mean_return: float
    optimal_share: float
    delivered_share: float


def evaluate(agent: Agent | DeepAgent, env: Exported, exam: Exam) -> Score:
    """Play the greedy policy once from each of the exam's starts."""
    played = agent.score(env, exam.starts)
    optimal = played["delivered"] & (played["return"] >= exam.optimum - TIE_M)
    return Score(float(played["return"].mean()), float(optimal.mean()), float(played["delivered"].mean()))


def optimal_returns(env: Exported, starts: NDArray[np.int64]) -> NDArray[np.float64]:
    """The return of the shortest way to the passenger and on to the destination, by Dijkstra on the true map."""
    world = env.world
    places, moves, outcomes = world.next_place.shape
    if outcomes > 1:
        raise InputError(f"Moves in {env.task.title} are random, so shortest paths do not give its optimum.")
    tail, head = np.repeat(np.arange(places), moves), world.next_place.ravel()
    real = tail != head
    graph = csr_array((world.cost.ravel()[real], (tail[real], head[real])), shape=(places, places))
    origins, destinations = starts[:, :2].ravel(), starts[:, 1:].ravel()
    cost = np.empty(len(origins))
    for legs, rows, distances, _ in search_from(graph, origins):
        cost[legs] = distances[rows, destinations[legs]]
    returns: NDArray[np.float64] = (
        world.boarding_reward + world.delivery_reward - cost.reshape(-1, 2).sum(axis=1)
    )
    return returns
