"""Which map and trips are in use, and the filter on the trips."""

import datetime as dt
from dataclasses import dataclass, replace
from functools import lru_cache

from qcogni.city.map_files import load_map
from qcogni.city.streets import StreetMap
from qcogni.city.trips import Trips, load_trips, random_trips
from qcogni.city.zones import load_zones
from qcogni.files import SAMPLE, existing_file

SAMPLE_MAP = SAMPLE / "astoria_skeleton.graphml"
SAMPLE_TRIPS = SAMPLE / "trips_2015-01.csv"
_SAMPLE_DESCRIPTION = "the bundled sample of NYC TLC yellow-cab records for January 2015"


@dataclass(frozen=True)
class Data:
    """Paths to files. With none given, this is the bundled sample."""

    map: str | None = None
    trips: tuple[str, ...] = ()
    zones: str | None = None
    random_trips: int = 0  #: if above 0, this many pairs of junctions are drawn in place of real trips

    def load_streets(self) -> StreetMap:
        return _streets(_stamped(self.map or str(SAMPLE_MAP), "map"))

    def load_trips(self, seed: int) -> Trips:
        if self.random_trips:
            return _random_trips(self.load_streets(), self.random_trips, seed=seed)
        files = tuple(_stamped(path, "trips") for path in self.trips or [str(SAMPLE_TRIPS)])
        return _trips(self.load_streets(), files, _stamped(self.zones, "zones") if self.zones else None, seed)

    def describe_trips(self, trips: Trips) -> str:
        """Where the trips come from, as a phrase."""
        if self.random_trips:
            return "random pairs of junctions, not real trips"
        return f"NYC TLC records in {trips.source}" if self.trips else _SAMPLE_DESCRIPTION


@dataclass(frozen=True)
class TripFilter:
    """Keeps trips by their pickup time."""

    dates: tuple[dt.date, dt.date] | None = None  #: first and last day
    hours: tuple[int, int] = (0, 24)  #: from the first hour, up to but not including the second

    def apply(self, trips: Trips) -> Trips:
        return trips if self == TripFilter() else _filtered(trips, self)


_Stamped = tuple[str, int, int]


def _stamped(path: str, kind: str) -> _Stamped:
    """A cache key that changes when the file does."""
    file = existing_file(path, kind)
    return str(file), file.stat().st_mtime_ns, file.stat().st_size


@lru_cache(maxsize=6)
def _streets(file: _Stamped) -> StreetMap:
    return load_map(file[0])


@lru_cache(maxsize=6)
def _trips(streets: StreetMap, files: tuple[_Stamped, ...], zones: _Stamped | None, seed: int) -> Trips:
    return load_trips(
        [file[0] for file in files], streets, zones=load_zones(zones[0]) if zones else None, seed=seed
    )


_random_trips = lru_cache(maxsize=6)(random_trips)


@lru_cache(maxsize=6)
def _filtered(trips: Trips, wanted: TripFilter) -> Trips:
    times = trips.table["pickup_time"].dt
    keep = times.hour.between(*wanted.hours, inclusive="left")
    if wanted.dates:
        keep &= times.normalize().between(*map(str, wanted.dates))
    dropped = trips.dropped | {"outside the chosen dates and hours": int((~keep).sum())}
    return replace(trips, table=trips.table[keep].reset_index(drop=True), dropped=dropped)
