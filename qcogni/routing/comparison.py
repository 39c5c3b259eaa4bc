"""All the trips of an environment, as the agent drives them and as the baselines would."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qcogni.agents.agent import Agent
from qcogni.envs.streets import StreetTaxiEnv
from qcogni.routing.baselines import shortest_metres
from qcogni.routing.evaluation import TIE_M


class Verdict(NamedTuple):
    """How many of the agent's routes are shorter than a baseline's, as long, longer, or never arrived."""

    shorter: int
    equal: int
    longer: int
    failed: int


class Comparison:
    """Lengths are from pickup to destination. The taxi's approach must succeed, but does not count.

    With more than ``most_trips`` trips, it covers that many, drawn at random.
    """

    def __init__(self, agent: Agent, env: StreetTaxiEnv, most_trips: int | None = None) -> None:
        self.agent, self.env, total = agent, env, len(env.world.starts)
        self.trips = np.arange(total)  #: which of the environment's trips
        if most_trips is not None and most_trips < total:
            self.trips = np.sort(np.random.default_rng(agent.seed).choice(total, most_trips, replace=False))
        self.starts, self.sampled = env.world.starts[self.trips], len(self.trips) < total
        played = agent.score(env, self.starts)
        self.delivered: NDArray[np.bool_] = played["delivered"]
        # A fixed policy that wastes a step repeats it for ever, so a delivery's reward is all distance.
        self.metres: NDArray[np.float64] = np.where(self.delivered, -played["last_leg"], np.nan)
        self.approach_metres: NDArray[np.float64] = played["last_leg"] - played["return"]
        self._baselines: dict[str, NDArray[np.float64]] = {}

    def baseline_metres(self, method: str) -> NDArray[np.float64]:
        if method not in self._baselines:
            _, origins, destinations = self.starts.T
            self._baselines[method] = shortest_metres(
                self.env.streets, origins, destinations, method, closed=self.env.closed
            )
        return self._baselines[method]

    def extra_metres(self) -> dict[str, NDArray[np.float64]]:
        """For the agent and for fewest hops: each route's length over the shortest, and NaN if it failed."""
        shortest = self.baseline_metres("dijkstra")
        extras = {
            "qcogni": self.metres - shortest,
            "fewest-hops": self.baseline_metres("fewest-hops") - shortest,
        }
        return {method: np.where(np.abs(extra) <= TIE_M, 0.0, extra) for method, extra in extras.items()}

    def verdict(self, method: str) -> Verdict:
        extra = self.metres - self.baseline_metres(method)
        tests = extra < -TIE_M, np.abs(extra) <= TIE_M, extra > TIE_M, ~self.delivered
        return Verdict(*(int(test.sum()) for test in tests))
