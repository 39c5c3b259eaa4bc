"""What to download: a month of TLC trips, and the streets of an area."""

import datetime as dt
import hashlib
import re
from dataclasses import dataclass
from typing import NamedTuple

from qcogni.city.zones import ASTORIA_ZONES
from qcogni.errors import InputError

#: The day whose trips the Q-Cogni paper routes.
PAPER_DAY = dt.date(2022, 10, 15)

#: TLC's kinds of trip record, each with its first published month.
FIRST_MONTH = {"yellow": "2009-01", "green": "2014-01", "fhv": "2015-01", "fhvhv": "2019-02"}
KIND_LABELS = {
    "yellow": "yellow taxi",
    "green": "green taxi",
    "fhv": "for-hire vehicle",
    "fhvhv": "high-volume for-hire vehicle",
}


class Box(NamedTuple):
    """An area between two longitudes and two latitudes."""

    west: float
    south: float
    east: float
    north: float


#: TLC zone IDs, the name of a place, or a box.
Area = tuple[int, ...] | str | Box


@dataclass(frozen=True)
class Request:
    """One download. The default is the paper's: Astoria / Long Island City, yellow taxis, October 2022."""

    kind: str = "yellow"  #: a key of ``FIRST_MONTH``
    month: str = f"{PAPER_DAY:%Y-%m}"
    area: Area = ASTORIA_ZONES
    paper_day: bool = False  #: whether the dashboard starts with the trips narrowed to `PAPER_DAY`

    def __post_init__(self) -> None:
        if self.kind not in FIRST_MONTH:
            raise InputError(
                f"TLC has no trips of the kind {self.kind!r}. Choose from {', '.join(FIRST_MONTH)}."
            )
        if not re.fullmatch(r"[0-9]{4}-(0[1-9]|1[0-2])", self.month):
            raise InputError(f"The month {self.month!r} is not written as YYYY-MM, such as 2022-10.")
        if self.month < FIRST_MONTH[self.kind]:
            raise InputError(
                f"TLC's {self.kind} trips begin in {FIRST_MONTH[self.kind]}, after {self.month}."
            )
        if self.month > f"{dt.date.today():%Y-%m}":
            raise InputError(f"The month {self.month} is in the future.")
        if self.paper_day and self.month != f"{PAPER_DAY:%Y-%m}":
            raise InputError(f"The paper's day, {PAPER_DAY}, is not in the month {self.month}.")
        object.__setattr__(self, "area", _checked(self.area))

    @property
    def trips_label(self) -> str:
        """Such as "NYC TLC yellow taxi trips, October 2022"."""
        return f"NYC TLC {KIND_LABELS[self.kind]} trips, {dt.date.fromisoformat(f'{self.month}-01'):%B %Y}"

    @property
    def area_label(self) -> str:
        if isinstance(self.area, str):
            return self.area
        if isinstance(self.area, Box):
            west, south, east, north = self.area
            return f"Longitude {west} to {east}, latitude {south} to {north}"
        if self.area == ASTORIA_ZONES:
            return "Astoria / Long Island City"
        if len(self.area) > 8:
            return f"{len(self.area)} taxi zones"
        return f"Taxi zone{'s' * (len(self.area) > 1)} {', '.join(map(str, self.area))}"

    @property
    def trips_file(self) -> str:
        """TLC's own name for the month's file."""
        return f"{self.kind}_tripdata_{self.month}.parquet"

    @property
    def map_file(self) -> str:
        """A file name that is the same for the same area."""
        words = "-".join(re.findall("[a-z0-9]+", self.area_label.lower()))[:40].strip("-") or "map"
        return f"{words}-{hashlib.sha256(repr(self.area).lower().encode()).hexdigest()[:8]}.graphml"


def _checked(area: Area) -> Area:
    if isinstance(area, str):
        if not area.strip():
            raise InputError("The place name is empty.")
        return " ".join(area.split())
    if isinstance(area, Box):
        if not (-180 <= area.west < area.east <= 180 and -90 <= area.south < area.north <= 90):
            raise InputError(
                f"{tuple(area)} is not a box. Give west, south, east and north in degrees, "
                "with west less than east and south less than north."
            )
        return Box(*map(float, area))
    if not len(area):
        raise InputError("No taxi zone was chosen.")
    for zone in area:
        if zone not in range(1, 264):
            raise InputError(f"{zone!r} is not a taxi zone. The city's zones are 1 to 263.")
    return tuple(sorted(set(map(int, area))))
