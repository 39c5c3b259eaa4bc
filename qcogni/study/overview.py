"""All the trips at a glance, for the pages and the report."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from qcogni.agents.agent import Agent
from qcogni.city.trips import Trips
from qcogni.envs.streets import StreetTaxiEnv
from qcogni.routing.baselines import BASELINES
from qcogni.routing.comparison import Comparison
from qcogni.routing.drives import drive
from qcogni.routing.names import junction_name
from qcogni.words import counted

METHODS = {"qcogni": "Q-Cogni", "fewest-hops": BASELINES["fewest-hops"]}
_BANDS = {"None": 0, "Up to 50 m": 50, "50–200 m": 200, "200–500 m": 500, "Over 500 m": np.inf}
# Each different pickup costs the baselines a search of the whole map, so a large study is sampled.
_MOST_TRIPS, _SMALL_MAP, _JUNCTIONS_SEARCHED = 20_000, 5_000, 6_000_000


@dataclass(frozen=True, eq=False)
class Overview:
    comparison: Comparison

    @property
    def scope(self) -> str:
        """As in "185 trips", or "200 trips sampled from 10,000"."""
        total = len(self.comparison.env.world.starts)
        return (
            counted(len(self.comparison.trips), "trip") + f" sampled from {total:,}" * self.comparison.sampled
        )

    @property
    def headline(self) -> str:
        return f"Q-Cogni matches the shortest route on {self.comparison.verdict('dijkstra').equal:,} of {self.scope}"

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """How many of the agent's routes are shorter, equal, longer or failed, by baseline."""
        rows = {method: self.comparison.verdict(method) for method in ("dijkstra", "fewest-hops")}
        # A* returns a shortest route too, so its lengths are Dijkstra's.
        names = [f"{BASELINES['dijkstra']}, or A*", BASELINES["fewest-hops"]]
        return pd.DataFrame(rows.values(), names).rename(columns=str.capitalize)

    @cached_property
    def extra_distance(self) -> pd.DataFrame:
        """Trips by band of distance over the shortest route (rows) and by method (columns)."""
        table = pd.DataFrame(index=[*_BANDS, "Failed"])
        for method, extra in self.comparison.extra_metres().items():
            table[method] = np.bincount(np.searchsorted(list(_BANDS.values()), extra), minlength=len(table))
        return table if table.loc["Failed"].any() else table.drop("Failed")

    @cached_property
    def taken(self) -> list[NDArray[np.int64]]:
        """The streets of each route that delivered."""
        comparison = self.comparison
        drives = drive(comparison.agent, comparison.env, comparison.starts[comparison.delivered])
        return [driven.streets for driven in drives]

    @cached_property
    def street_use(self) -> NDArray[np.intp]:
        """How many routes take each street."""
        return np.bincount(
            np.concatenate([np.zeros(0, int), *self.taken]), minlength=self.comparison.env.streets.streets
        )

    @cached_property
    def busiest(self) -> pd.Series:
        """The ten streets that most routes use, with the number of routes. Streets of one name count as one."""
        streets = self.comparison.env.streets
        names = np.array(streets.names, object)
        for street in np.flatnonzero((names == "") & (self.street_use > 0)):
            ends = sorted(streets.node_ids[[streets.tail[street], streets.head[street]]])
            names[street] = f"Unnamed, junctions {ends[0]}–{ends[1]}"
        return (
            pd.Series([name for taken in self.taken for name in dict.fromkeys(names[taken])], dtype=str)
            .value_counts()
            .head(10)
        )

    def table(self, trips: Trips) -> pd.DataFrame:
        """A row per trip, with lengths in metres."""
        comparison, streets = self.comparison, self.comparison.env.streets
        rows, extra = trips.table.iloc[comparison.trips], comparison.extra_metres()
        names = {end: junction_name(streets, end) for end in np.unique(comparison.starts[:, 1:]).tolist()}
        table = pd.DataFrame(
            {
                "Trip": comparison.trips + 1,
                "Picked up": rows["pickup_time"],
                "From": rows["origin"].map(names),
                "To": rows["destination"].map(names),
                "Q-Cogni": comparison.metres,
                "Dijkstra": comparison.baseline_metres("dijkstra"),
                "Q-Cogni's extra": extra["qcogni"],
                "Fewest hops' extra": extra["fewest-hops"],
                "Real meter": rows["metered_m"].where(rows["metered_m"] > 0),
            }
        )
        return table.drop(columns=[name for name in ("Picked up", "Real meter") if table[name].isna().all()])


@lru_cache(maxsize=6)
def overview(agent: Agent, env: StreetTaxiEnv) -> Overview:
    """For an ``agent`` that will not be trained further."""
    junctions = env.streets.junctions
    most = _MOST_TRIPS if junctions <= _SMALL_MAP else max(50, _JUNCTIONS_SEARCHED // junctions // 50 * 50)
    return Overview(Comparison(agent, env, most))
