"""What the travel-time model says of speeds and of each condition, and how many trips stand behind it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qcogni.city.streets import Floats
from qcogni.traffic.conditions import LEVELS, UNKNOWN, WEATHER, Conditions
from qcogni.traffic.model import TravelTimes

THIN_STREET_TRIPS, THIN_ZONE_TRIPS = 5, 30
_WORTH_A_LOOK = 0.002  # the p-value at which a condition outside the graph is pointed out


class Effect(NamedTuple):
    role: str  #: a few words on what the condition does in the model
    detail: str


def street_km_h(times: TravelTimes, conditions: Conditions) -> Floats:
    return np.asarray(3.6 / times.pace_in(conditions)[: times.records.streets.streets])


def mean_km_h(times: TravelTimes, conditions: Conditions) -> float:
    """Over the streets that the trips drove, in proportion to their use. Stops are left out."""
    metres = times.records.usage.sum(axis=0)
    return float(3.6 * metres.sum() / (metres @ times.pace_in(conditions)[: len(metres)]))


def trips_behind(times: TravelTimes, conditions: Conditions) -> NDArray[np.int64]:
    """Per street, the trips along it (or, if they give only zones, with a quarter of their way in its zone).

    A condition whose effect differs by place must match. Any other leaves all the trips informative.
    """
    records, streets = times.records, times.records.streets
    alike = np.ones(len(records), bool)
    for name in times.by_place:
        alike &= records.table[name].to_numpy() == getattr(conditions, name)
    if records.zones_only:
        counts = (records.shares(records.districts)[alike] >= 0.25).sum(axis=0)
        return np.asarray(counts[records.districts.of_junction[streets.tail]])
    return np.bincount(records.usage[alike].indices, minlength=streets.streets)[: streets.streets]


def thin_below(times: TravelTimes) -> int:
    return THIN_ZONE_TRIPS if times.records.zones_only else THIN_STREET_TRIPS


def effect(times: TravelTimes, name: str) -> Effect:
    table, p = times.records.table, times.place_p.get(name)
    days = table.groupby(name)["day"].nunique()
    behind = ""
    if name != "time_of_day":
        behind = f"Days: {', '.join(f'{count} {LEVELS[name][level]}' for level, count in days.items())}."
    if name in WEATHER and list(days.index) == [UNKNOWN]:
        return Effect("Unknown on these dates", behind)
    if len(days) == 1:
        return Effect("Never varies in these trips", behind)
    if name not in times.causes.conditions:
        hint = ""
        if p is not None and p < _WORTH_A_LOOK:
            hint = (
                f"Yet the trips suggest an effect in some places (p = {p:.2g}). Require its edge to use it."
            )
        return Effect("Not a cause in the graph", f"{behind} {hint}".strip())
    levels = [level for level in days.index if name not in WEATHER or level != UNKNOWN]
    speeds = ", ".join(
        f"{LEVELS[name][level]} {mean_km_h(times, Conditions(**{name: level})):.1f}" for level in levels
    )
    test = "" if p is None else f"Test of “the same everywhere”: p = {p:.2g}."
    role = "Differs by place" if name in times.by_place else "Affects all streets alike"
    return Effect(role, " ".join(filter(None, [f"Km/h: {speeds}.", behind, test])))
