"""The agent's drives on a street map, and how they compare with the baselines' routes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from qcogni.agents.agent import Agent
from qcogni.envs.streets import StreetTaxiEnv
from qcogni.routing.baselines import Route, route_metres, shortest_routes
from qcogni.routing.evaluation import TIE_M


@dataclass(frozen=True, eq=False)
class Drive:
    """One trip as the greedy policy drove it. A drive that failed ends where it began to repeat itself."""

    origin: int
    destination: int
    delivered: bool
    decisions: NDArray[np.void]
    worth: NDArray[np.float64]
    approach: Route  #: from where the taxi began, towards the passenger
    route: Route  #: with the passenger aboard; empty if it never got them
    metres: float  #: the length of ``route``; NaN unless delivered

    @property
    def failure(self) -> str | None:
        if self.delivered:
            return None
        return f"went in a loop before {'the drop-off' if len(self.route) else 'the pickup'}"


def drive(agent: Agent, env: StreetTaxiEnv, starts: NDArray[np.int64]) -> Iterator[Drive]:
    """Drive each (taxi, passenger, destination) with what the agent knows now."""
    for (_, origin, destination), played in zip(starts.tolist(), agent.play(env, starts), strict=True):
        decisions = played.decisions
        if not played.delivered:
            _, first = np.unique(decisions["place"] * 2 + decisions["goal"], return_index=True)
            decisions = decisions[: len(first) + 1]  # the policy is fixed, so all that follows repeats
        decisions = decisions.copy()
        approach, route = (_without_pauses(decisions["place"][decisions["goal"] == leg]) for leg in (0, 1))
        metres = route_metres(env.streets, route) if played.delivered else np.nan
        worth = played.worth[: len(decisions)].copy()
        yield Drive(origin, destination, played.delivered, decisions, worth, approach, route, metres)


def _without_pauses(places: Route) -> Route:
    return places[np.diff(places, prepend=-1) != 0]


class Verdict(NamedTuple):
    """How many of the agent's routes are shorter than a baseline's, as long, longer, or never arrived."""

    shorter: int
    equal: int
    longer: int
    failed: int


def baseline_metres(env: StreetTaxiEnv, starts: NDArray[np.int64], method: str) -> NDArray[np.float64]:
    """The length of a baseline's route from each start's passenger to its destination."""
    routes = shortest_routes(env.streets, starts[:, 1], starts[:, 2], method)
    return np.array([route_metres(env.streets, route) for route in routes])


def compare(metres: Iterable[float], baseline: Iterable[float]) -> Verdict:
    """``metres`` is NaN for a failed drive."""
    extra = pd.Series(list(metres), dtype=float) - list(baseline)
    tests = extra < -TIE_M, extra.abs() <= TIE_M, extra > TIE_M, extra.isna()
    return Verdict(*(int(test.sum()) for test in tests))
