"""Which map and trips are in use, and the filter on the trips."""

import datetime as dt
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from qcogni.city import snapshots
from qcogni.city.download import PAPER_DAY, Fetched, fetched_zones
from qcogni.city.map_files import load_map
from qcogni.city.streets import StreetMap
from qcogni.city.trip_scan import NeedsZones
from qcogni.city.trips import Trips, load_trips, random_trips
from qcogni.city.zones import Zones, load_zones
from qcogni.errors import InputError
from qcogni.files import SAMPLE, existing_file

SAMPLE_MAP = SAMPLE / "astoria_skeleton.graphml"
SAMPLE_TRIPS = SAMPLE / "trips_2015-01.csv"
SECOND_MAP = SAMPLE / "nootdorp.graphml"
RANDOM_TRIPS = 200  #: how many stand in on a map that no real trip lies on
MOST_RANDOM_TRIPS = 10_000_000
_SAMPLE_DESCRIPTION = "the bundled sample of NYC TLC yellow-cab records for January 2015"


@dataclass(frozen=True)
class Data:
    """Paths to files. With none given, this is the bundled sample. A project file can be the map or the trips."""

    map: str | None = None
    trips: tuple[str, ...] = ()
    zones: str | None = None  #: None stands for the downloaded ones, if the trips need zones
    random_trips: int = 0  #: if above 0, this many pairs of junctions are drawn in place of real trips
    label: str = ""  #: what the trips are, if more is known than their files' names

    def __post_init__(self) -> None:
        if not 0 <= self.random_trips <= MOST_RANDOM_TRIPS:
            raise InputError(
                f"There can be up to {MOST_RANDOM_TRIPS:,} random trips, not {self.random_trips}."
            )

    @classmethod
    def downloaded(cls, fetched: Fetched) -> "Data":
        """Random trips stand in if none of the month's lies on the map."""
        if not fetched.kept:
            return cls(str(fetched.map), random_trips=RANDOM_TRIPS)
        label = fetched.request.trips_label.replace(",", " of")
        return cls(str(fetched.map), (str(fetched.trips),), str(fetched.zones), label=label)

    def load_streets(self) -> StreetMap:
        return _streets(stamped(self.map or str(SAMPLE_MAP), "map"))

    def load_zones(self) -> Zones | None:
        return _zones(stamped(self.zones, "zones")) if self.zones else None

    def load_trips(self, seed: int) -> Trips:
        if self.random_trips:
            return _random_trips(self.load_streets(), self.random_trips, seed=seed)
        files = tuple(stamped(path, "trips") for path in self.trips or [str(SAMPLE_TRIPS)])
        return _trips(self.load_streets(), files, self.load_zones(), seed)

    def describe_trips(self, trips: Trips) -> str:
        """Where the trips come from, as a phrase."""
        if self.random_trips:
            return "random pairs of junctions, not real trips"
        return self.label or (f"NYC TLC records in {trips.source}" if self.trips else _SAMPLE_DESCRIPTION)


@dataclass(frozen=True)
class TripFilter:
    """Keeps trips by their pickup time."""

    dates: tuple[dt.date, dt.date] | None = None  #: first and last day
    hours: tuple[int, int] = (0, 24)  #: from the first hour, up to but not including the second

    def __post_init__(self) -> None:
        if not 0 <= self.hours[0] <= self.hours[1] <= 24:
            raise InputError(f"The hours go from 0 to 24, the earlier first, unlike {self.hours}.")
        if self.dates and self.dates[0] > self.dates[1]:
            raise InputError(f"The first date, {self.dates[0]}, is after the last.")

    @classmethod
    def for_download(cls, fetched: Fetched) -> "TripFilter":
        return PAPER_DAY_ONLY if fetched.request.paper_day and fetched.kept else cls()

    @property
    def words(self) -> str:
        """As in "picked up on 15 Oct 2022 from 6:00 to 9:00". It is empty if all trips pass."""
        days = [f"{day.day} {day:%b %Y}" for day in dict.fromkeys(self.dates or ())]
        parts = [f"on {days[0]}" if len(days) == 1 else f"between {' and '.join(days)}"] if days else []
        if self.hours != TripFilter().hours:
            parts.append(f"from {self.hours[0]}:00 to {self.hours[1]}:00")
        return " ".join(["picked up", *parts]) if parts else ""

    def apply(self, trips: Trips) -> Trips:
        return trips if self == TripFilter() else _filtered(trips, self)


PAPER_DAY_ONLY = TripFilter((PAPER_DAY, PAPER_DAY))
Stamped = tuple[str, int, int]


def stamped(path: str, kind: str) -> Stamped:
    """A cache key that changes when the file does."""
    file = existing_file(path, kind)
    return str(file), file.stat().st_mtime_ns, file.stat().st_size


def _is_project(path: str) -> bool:
    return Path(path).suffix == snapshots.SUFFIX


@lru_cache(maxsize=6)
def _streets(file: Stamped) -> StreetMap:
    if _is_project(file[0]):
        with snapshots.reading(file[0]) as archive:
            return snapshots.read_map(archive)
    return load_map(file[0])


@lru_cache(maxsize=2)
def _zones(file: Stamped) -> Zones:
    return load_zones(file[0])


@lru_cache(maxsize=6)
def _trips(streets: StreetMap, files: tuple[Stamped, ...], zones: Zones | None, seed: int) -> Trips:
    paths = [file[0] for file in files]
    if len(paths) == 1 and _is_project(paths[0]):
        with snapshots.reading(paths[0]) as archive:
            return snapshots.read_trips(archive, streets)
    try:
        return load_trips(paths, streets, zones=zones, seed=seed)
    except NeedsZones:
        if not (downloaded := fetched_zones()):
            raise
        return load_trips(paths, streets, zones=load_zones(downloaded), seed=seed)


_random_trips = lru_cache(maxsize=6)(random_trips)


@lru_cache(maxsize=4)
def _filtered(trips: Trips, wanted: TripFilter) -> Trips:
    times = trips.table["pickup_time"].dt
    keep = times.hour.between(*wanted.hours, inclusive="left")
    if wanted.dates:
        keep &= times.normalize().between(*map(str, wanted.dates))
    if keep.all():
        return trips
    dropped = trips.dropped | {"outside the chosen dates and hours": int((~keep).sum())}
    return replace(trips, table=trips.table[keep].reset_index(drop=True), dropped=dropped)
