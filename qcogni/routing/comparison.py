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
    """Lengths are from pickup to destination. The taxi's approach must succeed, but does not count."""

    def __init__(self, agent: Agent, env: StreetTaxiEnv) -> None:
        self.agent, self.env, self.starts = agent, env, env.world.starts
        played = agent.score(env, self.starts)
        self.delivered: NDArray[np.bool_] = played["delivered"]
        # A fixed policy that wastes a step repeats it for ever, so a delivery's reward is all distance.
        self.metres: NDArray[np.float64] = np.where(self.delivered, -played["last_leg"], np.nan)
        self._baselines: dict[str, NDArray[np.float64]] = {}

    def baseline_metres(self, method: str) -> NDArray[np.float64]:
        if method not in self._baselines:
            _, origins, destinations = self.starts.T
            self._baselines[method] = shortest_metres(self.env.streets, origins, destinations, method)
        return self._baselines[method]

    def verdict(self, method: str) -> Verdict:
        extra = self.metres - self.baseline_metres(method)
        tests = extra < -TIE_M, np.abs(extra) <= TIE_M, extra > TIE_M, ~self.delivered
        return Verdict(*(int(test.sum()) for test in tests))
