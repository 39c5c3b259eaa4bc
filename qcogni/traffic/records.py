"""The trips whose durations can be learnt from, each with its conditions and the streets that it likely took."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from qcogni.city.streets import StreetMap
from qcogni.city.trips import Trips
from qcogni.errors import InputError
from qcogni.routing.baselines import Junctions, shortest_routes, streets_between
from qcogni.traffic.conditions import PERIOD_STARTS, WEATHER
from qcogni.traffic.districts import Districts
from qcogni.traffic.weather import Weather

SECONDS, KM_H = (30, 7200), (3, 100)
RULE = (
    f"A trip is left out if it lasts under {SECONDS[0]} seconds or over {SECONDS[1] // 3600} hours, or if its "
    f"shortest path would mean under {KM_H[0]} or over {KM_H[1]} km/h. Trips that give only zones are judged by "
    "their duration alone."
)
_MOST_TRIPS = 50_000
_MOST_SEARCHED = 100_000_000  # origins times junctions, which bounds the time spent on shortest paths


@dataclass(frozen=True, eq=False)
class Records:
    """``table`` has ``origin``, ``destination``, ``pickup_time``, ``drawn``, ``one_zone``, ``day``, ``seconds``,
    ``metres`` and a column per condition. The metered distance is never used.

    TLC does not record routes, so a trip is taken to follow its shortest path. A trip that gives only zones
    is spread over districts, as the mean of all the paths drawn between its two zones.
    """

    streets: StreetMap
    districts: Districts
    weather: Weather
    table: pd.DataFrame
    usage: sparse.csr_array  #: [trip, street] metres, followed by [trip, district] for zone-only trips
    dropped: dict[str, int]
    made_up: str = ""  #: if the trips are generated, the cause that was planted in them

    def __len__(self) -> int:
        return len(self.table)

    @property
    def days(self) -> NDArray[np.intp]:
        """Each trip's day, numbered from 0 in order of date."""
        return np.unique(self.table["day"], return_inverse=True)[1]

    @property
    def zones_only(self) -> bool:
        return bool(self.table["drawn"].all())

    def where(self, keep: NDArray[np.bool_]) -> "Records":
        return replace(self, table=self.table[keep].reset_index(drop=True), usage=self.usage[keep])

    def shares(self, districts: Districts) -> NDArray[np.float64]:
        """[trip, district] the share of each trip's metres in each of ``districts``."""
        own, count = self.districts.of_junction, len(districts.names)
        overlap = pd.crosstab(own, districts.of_junction, normalize="index")
        overlap = overlap.reindex(range(len(self.districts.names)), columns=range(count), fill_value=0)
        streets = indicator(districts.of_junction[self.streets.tail], count)
        metres = (self.usage @ sparse.vstack([streets, sparse.csr_array(overlap.to_numpy())])).toarray()
        return np.asarray(metres / self.table[["metres"]].to_numpy())


def build_records(streets: StreetMap, trips: Trips, weather: Weather, districts: Districts) -> Records:
    """Apply `RULE`. Beyond `most_trips`, an even sample is kept."""
    table, dropped = trips.table, Counter[str]()

    def keep(wanted: pd.Series, otherwise: str) -> pd.DataFrame:
        dropped[otherwise] += int((~wanted).sum())
        return table[wanted]

    table = table.assign(seconds=(table["dropoff_time"] - table["pickup_time"]).dt.total_seconds())
    table = keep(table["seconds"].notna(), "no duration")
    table = keep(table["seconds"] >= SECONDS[0], f"under {SECONDS[0]} seconds")
    table = keep(table["seconds"] <= SECONDS[1], f"over {SECONDS[1] // 3600} hours")
    if len(table) > (most := most_trips(streets)):
        dropped[f"beyond an even sample of {most:,}"] = len(table) - most
        table = table.iloc[np.linspace(0, len(table) - 1, most).round().astype(int)]
    if len(table):
        usage = _usage(streets, districts, table)
        table = table.assign(metres=usage.sum(axis=1), row=np.arange(len(table)))
        table = keep(table["metres"] > 0, "no distance")
        km_h = 3.6 * table["metres"] / table["seconds"]
        table = keep(km_h.between(*KM_H) | table["drawn"], f"under {KM_H[0]} or over {KM_H[1]} km/h")
    if not len(table):
        reasons = "; ".join(f"{n:,}: {reason}" for reason, n in (dropped + Counter(trips.dropped)).items())
        raise InputError(
            f"None of the trips ({trips.source}) has a usable duration on {streets.name}, so there are no travel "
            f"times to learn ({reasons or 'no rows'}). Use TLC trips with pickup and drop-off times."
        )

    times = table["pickup_time"].dt
    day = times.normalize()
    kept = table[["origin", "destination", "pickup_time", "drawn", "seconds", "metres"]].assign(
        one_zone=table["drawn"] & (table["origin_zone"] == table["destination_zone"]),
        day=day,
        time_of_day=np.searchsorted(PERIOD_STARTS, times.hour, side="right") - 1,
        weekend=(times.day_of_week >= 5).astype(int),
        **{name: weather.on(day, name) for name in WEATHER},
    )
    rows = table["row"].to_numpy()
    return Records(streets, districts, weather, kept.reset_index(drop=True), usage[rows], dict(+dropped))


def most_trips(streets: StreetMap) -> int:
    return _MOST_TRIPS if streets.junctions**2 <= _MOST_SEARCHED else _MOST_SEARCHED // streets.junctions


def route_matrix(streets: StreetMap, routes: Sequence[Junctions]) -> sparse.csr_array:
    """[route, street] how often each route takes each street."""
    tails, heads = (np.concatenate([route[part] for route in routes]) for part in (np.s_[:-1], np.s_[1:]))
    rows = np.repeat(np.arange(len(routes)), [max(len(route) - 1, 0) for route in routes])
    cells = rows, streets_between(streets, tails, heads)
    return sparse.csr_array((np.ones(len(rows)), cells), shape=(len(routes), streets.streets))


def indicator(codes: NDArray[np.integer], count: int | None = None) -> sparse.csr_array:
    """A row per code, with 1 in that column. A negative code gives an empty row."""
    rows = np.flatnonzero(codes >= 0)
    shape = len(codes), count or int(codes.max(initial=0)) + 1
    return sparse.csr_array((np.ones(len(rows)), (rows, codes[rows])), shape=shape)


def _usage(streets: StreetMap, districts: Districts, table: pd.DataFrame) -> sparse.csr_array:
    origins, destinations = table[["origin", "destination"]].to_numpy(np.int64).T
    metres = route_matrix(streets, shortest_routes(streets, origins, destinations)) * streets.length_m
    drawn = table["drawn"].to_numpy()
    pairs = indicator(np.where(drawn, table.groupby(["origin_zone", "destination_zone"]).ngroup(), -1))
    by_district = metres @ indicator(districts.of_junction[streets.tail], len(districts.names))
    means = (pairs.T @ by_district) / np.maximum(pairs.sum(axis=0), 1)[:, None]
    usage = sparse.hstack([metres * ~drawn[:, None], pairs @ means], format="csr")
    usage.eliminate_zeros()
    return usage
