"""The agent's drives on a street map, decision by decision."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from qcogni.agents.agent import Agent
from qcogni.agents.learner import Rule
from qcogni.envs.streets import StreetTaxiEnv
from qcogni.envs.world import ABOARD
from qcogni.routing.baselines import Junctions


@dataclass(frozen=True, eq=False)
class Drive:
    """One trip as the agent drove it. A drive that failed is never completed by other means."""

    env: StreetTaxiEnv
    origin: int
    destination: int
    delivered: bool
    decisions: NDArray[np.void]
    worth: NDArray[np.float64]

    @cached_property
    def approach(self) -> Junctions:
        """From where the taxi began, towards the passenger."""
        return self._leg(0)

    @cached_property
    def route(self) -> Junctions:
        """With the passenger aboard. It is empty if the taxi never got them."""
        return self._leg(1)

    @cached_property
    def streets(self) -> NDArray[np.int64]:
        """Those taken with the passenger aboard, closed ones that it turned back from included."""
        place, action = (self.decisions[name][self.decisions["goal"] == 1] for name in ("place", "action"))
        moved = action < self.env.world.exits[place]
        return np.asarray(self.env.streets.first_exit[place[moved]] + action[moved])

    @cached_property
    def metres(self) -> float:
        """The length of `streets`. It is NaN unless the passenger was delivered."""
        return float(self.env.streets.length_m[self.streets].sum()) if self.delivered else np.nan

    @property
    def unreachable(self) -> bool:
        """Whether the agent has tried every street within its reach, and found no way."""
        return bool(self.decisions["rule"][-1] == Rule.NO_WAY)

    @property
    def failure(self) -> str | None:
        """Why it did not deliver, to follow "The taxi"."""
        if self.delivered:
            return None
        target = "the destination" if len(self.route) else "the passenger"
        return f"found {target} unreachable" if self.unreachable else f"went in a loop on the way to {target}"

    def _leg(self, goal: int) -> Junctions:
        places: Junctions = self.decisions["place"][self.decisions["goal"] == goal]
        moved = np.ones(len(places), bool)
        moved[1:] = places[1:] != places[:-1]
        return places[moved]


def drive(agent: Agent, env: StreetTaxiEnv, starts: ArrayLike) -> Iterator[Drive]:
    """Drive each (taxi, passenger, destination) with what the agent knows now."""
    rows = np.reshape(np.asarray(starts, np.int64), (-1, 3))
    for (_, origin, destination), played in zip(rows.tolist(), agent.play(env, rows), strict=True):
        yield Drive(env, origin, destination, played.delivered, played.decisions, played.worth)


def routes(agent: Agent, env: StreetTaxiEnv, origins: Junctions, destinations: Junctions) -> list[Junctions]:
    """The agent's route for each pair, with the passenger already aboard. One that failed is empty."""
    found = []
    starts = np.column_stack([origins, np.full(len(origins), ABOARD), destinations])
    for episodes, decisions, _ in agent.play_batches(env, starts):
        # A fixed policy that wastes a step never delivers, so a delivery has one decision at each junction.
        places, ends = decisions["place"].copy(), np.cumsum(episodes["steps"])
        firsts = ends - episodes["steps"] * episodes["delivered"]
        found += [places[first:end] for first, end in zip(firsts.tolist(), ends.tolist(), strict=True)]
    return found
