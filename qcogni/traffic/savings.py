"""The agent's expected driving time beside the baselines', in simulation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from qcogni.city.streets import Floats, StreetMap
from qcogni.routing.baselines import BASELINES, Junctions, shortest_routes
from qcogni.traffic.conditions import Conditions
from qcogni.traffic.driver import Driver
from qcogni.traffic.intervals import Interval, bootstrap
from qcogni.traffic.model import TravelTimes
from qcogni.traffic.records import route_matrix

RIVALS = {
    "dijkstra": BASELINES["dijkstra"],
    "all-day": "Dijkstra by all-day mean time",
    "oracle": "Oracle",
}
METHODS = {"qcogni": "Q-Cogni"} | RIVALS


@dataclass(frozen=True, eq=False)
class Savings:
    """``seconds`` has a row per trip and a column for each of `METHODS`: its route's expected time by the model.

    Q-Cogni's is NaN where it did not deliver. Means and savings are over the trips that it delivered.
    """

    seconds: pd.DataFrame

    @classmethod
    def pooled(cls, parts: Sequence["Savings"]) -> "Savings":
        return cls(pd.concat([part.seconds for part in parts], ignore_index=True))

    @property
    def delivered(self) -> int:
        return int(self.seconds["qcogni"].count())

    def mean_seconds(self, method: str) -> float:
        return float(self.seconds.dropna()[method].mean())

    def saved_seconds(self, rival: str, seed: int = 0) -> Interval:
        """Per trip. The interval resamples trips, and takes the travel-time model as true."""
        table = self.seconds.dropna()
        saved = (table[rival] - table["qcogni"]).to_numpy()
        return bootstrap(saved, np.ones(len(saved)), np.arange(len(saved)), seed=seed)

    @property
    def above_oracle(self) -> float:
        """The share by which Q-Cogni's mean time exceeds the oracle's."""
        return max(0.0, self.mean_seconds("qcogni") / self.mean_seconds("oracle") - 1)


def fastest_routes(
    streets: StreetMap, seconds: Floats, origins: Junctions, destinations: Junctions
) -> list[Junctions]:
    return shortest_routes(replace(streets, length_m=seconds), origins, destinations)


def rival_routes(
    times: TravelTimes, conditions: Conditions, origins: Junctions, destinations: Junctions
) -> dict[str, list[Junctions]]:
    """The oracle knows each street's true expected time in these conditions."""
    streets = times.records.streets
    weights = streets.length_m, times.all_day_seconds, times.street_seconds(conditions)
    return {
        rival: fastest_routes(streets, weight, origins, destinations)
        for rival, weight in zip(RIVALS, weights, strict=True)
    }


def compare(times: TravelTimes, driver: Driver, origins: Junctions, destinations: Junctions) -> Savings:
    """In the conditions that ``driver`` learnt in."""
    conditions = driver.env.conditions
    seconds = times.street_seconds(conditions)
    own = [seconds[d.streets].sum() if d.delivered else np.nan for d in driver.drives(origins, destinations)]
    others = {
        rival: route_matrix(times.records.streets, routes) @ seconds
        for rival, routes in rival_routes(times, conditions, origins, destinations).items()
    }
    return Savings(pd.DataFrame({"qcogni": own} | others))
