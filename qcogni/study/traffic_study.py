"""What follows from the trips' causal graph: travel times, their score, and the agents that drive in them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd

from qcogni.city.streets import Floats, StreetMap
from qcogni.pipeline import CausalModel
from qcogni.routing.baselines import Junctions
from qcogni.study.knowledge import Knowledge
from qcogni.study.study import Basis, Study
from qcogni.study.traffic import districts_of, source_of, trip_records
from qcogni.traffic.conditions import LEVELS, Conditions
from qcogni.traffic.driver import Driver
from qcogni.traffic.env import TrafficEnv
from qcogni.traffic.generate import SLOWER, central_district, generate
from qcogni.traffic.model import Causes, TravelTimes, fit_travel_times
from qcogni.traffic.records import Records, build_records, route_matrix
from qcogni.traffic.savings import Savings, compare, fastest_routes
from qcogni.traffic.scoring import HeldOut, fold_count, score, split

_MOST_DRIVEN = 1000
_MOST_SEARCHED = 3_000_000  # trips driven times junctions


@dataclass(frozen=True)
class Traffic:
    """Each result is computed when first asked for, and shared between equal instances."""

    records: Records
    knowledge: Knowledge  #: about the trips' graph
    taxi: CausalModel  #: the street taxi's, from which the agents have their shortcuts
    seed: int = 0

    @classmethod
    def of(cls, study: Study, *, generated: bool = False) -> "Traffic":
        """``generated`` puts made-up trips with a planted cause in place of the study's own."""
        choices = study.choices
        if generated:
            records = _generated(study.streets, choices.seed)
        else:
            records = trip_records(study.streets, study.all_trips, choices.weather, choices.data.load_zones())
        return cls(records, study.knowledge("trips"), study.model("streets"), choices.seed)

    @cached_property
    def times(self) -> TravelTimes:
        return _times(self.records, _causes(self.records, self.knowledge))

    @property
    def basis(self) -> Basis:
        table = self.records.table
        return {
            "map": self.records.streets.fingerprint,
            "trips": str(pd.util.hash_pandas_object(table[["origin", "seconds"]]).sum()),
            "weather": str(pd.util.hash_pandas_object(self.records.weather.days).sum()),
            "causal graph": repr((self.times.causes, sorted(self.taxi.network.structure.pairs))),
        }

    def held_out(self, progress: Callable[[int, int], object] = lambda _done, _of: None) -> HeldOut:
        """Each fold discovers its own graph under the analyst's constraints, and fits its own model."""
        count, folds = fold_count(self.records), []
        for fold in range(count):
            progress(fold, count)
            folds.append(_score_fold(self.records, self.knowledge, fold))
        return HeldOut.pooled(folds)

    def driver(self, conditions: Conditions) -> Driver:
        """One agent serves all conditions that differ only in what the graph does not make a cause."""
        return _driver(self.times, conditions.only(self.times.causes.conditions), self.taxi, self.seed)

    def savings(self, conditions: Conditions) -> Savings:
        """The trips of `sample`, all driven in ``conditions``."""
        return _savings(self.times, self.driver(conditions))

    def savings_as_made(self) -> Savings:
        """The trips of `sample`, each driven in the conditions that it was made in."""
        table = sample(self.records)
        keys = [Conditions(*row).only(self.times.causes.conditions) for row in table[list(LEVELS)].to_numpy()]
        parts = [
            compare(self.times, self.driver(conditions), *ends(table[[key == conditions for key in keys]]))
            for conditions in dict.fromkeys(keys)
        ]
        return Savings.pooled(parts)

    def calibration(self, conditions: Conditions) -> pd.DataFrame:
        """See `Driver.calibration`."""
        return _calibration(self.records, self.driver(conditions), self.seed)

    @property
    def telling_trips(self) -> pd.DataFrame:
        """The trips of `sample`, beginning with those whose fastest route depends most on the conditions."""
        return _telling_trips(self.times)


def sample(records: Records) -> pd.DataFrame:
    """The trips that are simulated: all, or a sample spread evenly in time."""
    count = min(len(records), _MOST_DRIVEN, max(100, _MOST_SEARCHED // records.streets.junctions))
    return records.table.iloc[np.linspace(0, len(records) - 1, count).round().astype(int)]


def ends(trips: pd.DataFrame) -> tuple[Junctions, Junctions]:
    return trips["origin"].to_numpy(np.int64), trips["destination"].to_numpy(np.int64)


def alternatives(times: TravelTimes, now: Conditions) -> list[Conditions]:
    """Conditions that differ from ``now`` in one cause, those that can change a route first."""
    names = dict.fromkeys([*reversed(times.by_place), *times.causes.conditions])
    return [
        now._replace(**{name: level})
        for name in names
        for level, words in enumerate(LEVELS[name])
        if level != getattr(now, name) and words != "unknown"
    ]


def _causes(records: Records, knowledge: Knowledge) -> Causes:
    source = source_of(records)
    return Causes.of(knowledge.structure(source), knowledge.constraints_for(source))


_times = lru_cache(maxsize=8)(fit_travel_times)


@lru_cache(maxsize=30)
def _score_fold(records: Records, knowledge: Knowledge, fold: int) -> HeldOut:
    training, held = split(records, fold)
    return score(fit_travel_times(training, _causes(training, knowledge)), held)


@lru_cache(maxsize=2)
def _generated(streets: StreetMap, seed: int) -> Records:
    districts = districts_of(streets, None)
    slowed = central_district(streets, districts)
    trips, weather = generate(streets, districts.of_junction[streets.tail] == slowed, seed=seed)
    planted = f"rain makes one district, {districts.names[slowed]}, {SLOWER:.0%} slower"
    return replace(build_records(streets, trips, weather, districts), made_up=planted)


@lru_cache(maxsize=10)
def _driver(times: TravelTimes, conditions: Conditions, taxi: CausalModel, seed: int) -> Driver:
    return Driver.trained(TrafficEnv(times, conditions), taxi, seed=seed)


@lru_cache(maxsize=10)
def _savings(times: TravelTimes, driver: Driver) -> Savings:
    return compare(times, driver, *ends(sample(times.records)))


@lru_cache(maxsize=4)
def _calibration(records: Records, driver: Driver, seed: int) -> pd.DataFrame:
    return driver.calibration(ends(sample(records))[1][:100], seed=seed)


@lru_cache(maxsize=8)
def _telling_trips(times: TravelTimes) -> pd.DataFrame:
    streets, trips = times.records.streets, sample(times.records)

    def fastest(weights: Floats) -> Any:
        return route_matrix(streets, fastest_routes(streets, weights, *ends(trips)))

    usual = times.street_seconds(Conditions())
    first = fastest(usual)
    regret = (fastest(streets.length_m) - first) @ usual
    if times.by_place:  # each route should also be clearly the better one in its own conditions
        other = times.street_seconds(alternatives(times, Conditions())[0])
        apart = fastest(other) - first
        regret = (1 + regret) * np.abs((apart @ usual) * (apart @ other))
    return trips.iloc[np.argsort(-regret, kind="stable")]
