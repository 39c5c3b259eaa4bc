"""A taxi on a street map whose travel times are random."""

from dataclasses import replace

import numpy as np

from qcogni.envs.streets import StreetTaxiEnv
from qcogni.traffic.conditions import Conditions
from qcogni.traffic.model import TravelTimes

MISUSE_S = 120.0  #: what an action that does nothing costs


class TrafficEnv(StreetTaxiEnv):
    """`StreetTaxiEnv` in one set of ``conditions``, which the agent may see. Trips join any two junctions.

    Rewards, in seconds: minus the time that a move took, which is a fresh draw from the street's gamma
    distribution in ``times``; 0 for a pickup or dropoff that works, and minus `MISUSE_S` for one that does not.
    """

    def __init__(self, times: TravelTimes, conditions: Conditions) -> None:
        super().__init__(streets := times.records.streets)
        self.conditions = conditions
        seconds = np.maximum(times.street_seconds(conditions), 1e-3)
        cost, spread = np.full(self.world.cost.shape, MISUSE_S), np.zeros(self.world.cost.shape)
        moves = streets.tail, np.arange(streets.streets) - streets.first_exit[streets.tail]
        cost[moves], spread[moves] = seconds, np.sqrt(times.scale_s / seconds)
        self.world = self.world._replace(cost=cost, spread=spread, misuse_reward=-MISUSE_S)
        self.task = replace(self.task, reward_unit="seconds", random=True)
