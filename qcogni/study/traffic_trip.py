"""One trip in one set of conditions: every method's route, and the outlook at each of the agent's steps."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from qcogni.routing.baselines import Junctions, streets_between
from qcogni.routing.drives import Drive
from qcogni.routing.explain import Step, explain
from qcogni.traffic.driver import Driver, Outlook
from qcogni.traffic.model import TravelTimes
from qcogni.traffic.savings import rival_routes


@dataclass(frozen=True)
class TrafficTrip:
    times: TravelTimes
    driver: Driver
    origin: int
    destination: int

    @cached_property
    def drive(self) -> Drive:
        return self.driver.drives(np.array([self.origin]), np.array([self.destination]))[0]

    @cached_property
    def routes(self) -> dict[str, Junctions]:
        """By method. Q-Cogni's is there only if it delivered."""
        ends = np.array([self.origin]), np.array([self.destination])
        rivals = rival_routes(self.times, self.driver.env.conditions, *ends)
        own = {"qcogni": self.drive.route} if self.drive.delivered else {}
        return own | {rival: routes[0] for rival, routes in rivals.items()}

    @cached_property
    def steps(self) -> list[Step]:
        return explain(self.driver.model.shortcuts, self.driver.env, self.drive.decisions, self.drive.worth)

    def seconds(self, route: Junctions) -> float:
        """The expected driving time, by the model."""
        taken = streets_between(self.times.records.streets, route[:-1], route[1:])
        return float(self.times.street_seconds(self.driver.env.conditions)[taken].sum())

    def whole_trip_seconds(self, share: float) -> tuple[float, float]:
        """The central interval that holds this share of Q-Cogni's trips, with the stops at both ends."""
        stops = self.times.stop_seconds(self.driver.env.conditions, self.origin, self.destination)
        expected = self.seconds(self.drive.route) + stops
        low, high = (float(self.times.quantile(0.5 + side * share / 2, expected)) for side in (-1, 1))
        return low, high

    def elapsed_seconds(self, step: int) -> float:
        """The time before ``step`` if the drive has gone as the agent expected."""
        to_go = [past.chosen.cost or 0.0 for past in self.steps[: step + 1] if past.goal == 1]
        return max(0.0, to_go[0] - to_go[-1]) if to_go else 0.0

    def outlook(self, step: int) -> Outlook:
        """For each option of ``step``. It is NaN for one that takes no street with the passenger aboard."""
        here = self.steps[step]
        first = np.array([-1 if o.street is None or here.goal == 0 else o.street for o in here.options])
        found = self.driver.outlook(first[first >= 0], np.full((first >= 0).sum(), self.destination))
        moments = np.full((2, len(first)), np.nan)
        moments[:, first >= 0] = found
        return Outlook(*moments)


traffic_trip = lru_cache(maxsize=16)(TrafficTrip)
