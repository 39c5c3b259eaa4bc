"""The agent's drives on a street map, decision by decision."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qcogni.agents.agent import Agent
from qcogni.agents.learner import Rule
from qcogni.envs.streets import StreetTaxiEnv
from qcogni.routing.baselines import Junctions, route_metres


@dataclass(frozen=True, eq=False)
class Drive:
    """One trip as the greedy policy drove it. A drive that failed is never completed by other means."""

    origin: int
    destination: int
    delivered: bool
    decisions: NDArray[np.void]
    worth: NDArray[np.float64]
    approach: Junctions  #: from where the taxi began, towards the passenger
    route: Junctions  #: with the passenger aboard; empty if it never got them
    metres: float  #: the length of ``route``; NaN unless delivered

    @property
    def failure(self) -> str | None:
        """Why it did not deliver, to follow "The taxi"."""
        if self.delivered:
            return None
        target = "the destination" if len(self.route) else "the passenger"
        if self.decisions["rule"][-1] == Rule.NO_WAY:
            return f"found {target} unreachable"
        return f"went in a loop on the way to {target}"


def drive(agent: Agent, env: StreetTaxiEnv, starts: NDArray[np.int64]) -> Iterator[Drive]:
    """Drive each (taxi, passenger, destination) with what the agent knows now."""
    for (_, origin, destination), played in zip(starts.tolist(), agent.play(env, starts), strict=True):
        decisions = played.decisions
        approach, route = (_without_pauses(decisions["place"][decisions["goal"] == leg]) for leg in (0, 1))
        metres = route_metres(env.streets, route) if played.delivered else np.nan
        yield Drive(origin, destination, played.delivered, decisions, played.worth, approach, route, metres)


def _without_pauses(places: Junctions) -> Junctions:
    return places[np.flatnonzero(np.diff(places, prepend=-1))]
