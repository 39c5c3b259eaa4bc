"""Taxi trips, placed on the junctions of a street map."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial import KDTree

from qcogni.city.streets import StreetMap
from qcogni.city.trip_scan import ONE_JUNCTION, TOO_FAR, scan
from qcogni.city.zones import REACH_M, Zones
from qcogni.errors import InputError
from qcogni.files import existing_file

METRES_PER_MILE = 1609.344

COLUMNS = {
    "origin": "int32",
    "destination": "int32",
    "pickup_time": "datetime64[us]",
    "dropoff_time": "datetime64[us]",
    "metered_m": "float64",
    "drawn": "bool",
    "origin_zone": "int32",
    "destination_zone": "int32",
}

Junctions = NDArray[np.int32]


@dataclass(frozen=True, eq=False)
class Trips:
    """The trips that lie on a map, and an account of the rows that do not.

    ``table`` has a row per trip, in order of pickup time, with these columns:

    - ``origin``, ``destination``: two different junctions.
    - ``pickup_time``, ``dropoff_time``: New York local time. The drop-off time may be NaT.
    - ``metered_m``: the distance by the taximeter, or NaN.
    - ``drawn``: whether the junctions were drawn at random, because the file gives only zones.
    - ``origin_zone``, ``destination_zone``: TLC zone IDs, 0 when unknown.

    ``rows == kept + sum(dropped.values())``.
    """

    table: pd.DataFrame
    rows: int
    dropped: dict[str, int]  #: reason in plain words -> rows, commonest first
    source: str

    @property
    def kept(self) -> int:
        return len(self.table)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the kept trips."""
        digest = hashlib.sha256()
        for column in COLUMNS:
            digest.update(self.table[column].to_numpy().tobytes())
        return digest.hexdigest()[:16]


def load_trips(
    paths: str | Path | Sequence[str | Path], streets: StreetMap, *, zones: Zones | None = None, seed: int = 0
) -> Trips:
    """Read TLC trip files (Parquet, CSV or gzipped CSV), and keep the trips with both ends on the map.

    Coordinates go to the nearest junction within ``REACH_M``. Zone IDs need ``zones``, and each end is drawn
    among its zone's junctions. The result depends on ``seed``, but not on the order of rows or files.
    """
    files = [existing_file(path, "trips") for path in ([paths] if isinstance(paths, str | Path) else paths)]
    if not files:
        raise InputError("No trips file was given.")
    if twice := [file for number, file in enumerate(files) if any(map(file.samefile, files[:number]))]:
        raise InputError(f"{twice[0].name} was given twice, so each of its trips would count twice.")
    rng = _generator(seed)
    by_zone = None if zones is None else zones.junctions_by_zone(streets)
    found = scan(files, streets, by_zone)
    near = found.near

    drawn = near["pickup_lon"].isna().to_numpy()
    zone_ids = near[["pickup_zone", "dropoff_zone"]].to_numpy(copy=True)
    ends = np.empty((len(near), 2), np.int32)
    if by_zone:
        ends[drawn] = _draw_ends(zone_ids[drawn], by_zone, rng)
    if not drawn.all():
        tree = KDTree(streets.xy_m)
        zone_of = np.zeros(streets.junctions + 1, np.int32)  # the tree answers "none" with the last index
        if zones is not None:
            zone_of[:-1] = zones.zone_of_junctions(streets)
        for side, end in enumerate(("pickup", "dropoff")):
            points = streets.to_metres(near[f"{end}_lon"][~drawn], near[f"{end}_lat"][~drawn])
            ends[~drawn, side] = tree.query(points, distance_upper_bound=REACH_M)[1]
        zone_ids[~drawn] = zone_of[ends[~drawn]]

    too_far = (ends == streets.junctions).any(axis=1)
    one_junction = ~too_far & (ends[:, 0] == ends[:, 1])
    miles = near["miles"].to_numpy()
    metered_m = np.where(np.isfinite(miles) & (miles >= 0), miles * METRES_PER_MILE, np.nan)
    table = _table(*ends.T, near["pickup_time"], near["dropoff_time"], metered_m, drawn, *zone_ids.T)
    dropped = found.dropped.copy()
    dropped.update({TOO_FAR: int(too_far.sum()), ONE_JUNCTION: int(one_junction.sum())})
    return Trips(
        table[~too_far & ~one_junction].reset_index(drop=True),
        rows=len(near) + found.dropped.total(),
        dropped={
            reason: n for reason, n in sorted(dropped.items(), key=lambda item: (-item[1], item[0])) if n
        },
        source=", ".join(file.name for file in files),
    )


def random_trips(streets: StreetMap, count: int, *, seed: int) -> Trips:
    """Trips between two different junctions, drawn uniformly. They have no times."""
    if count < 0:
        raise InputError(f"The number of random trips cannot be negative, and {count} is.")
    rng = _generator(seed)
    origin = rng.integers(streets.junctions, size=count)
    destination = (origin + rng.integers(1, streets.junctions, size=count)) % streets.junctions
    table = _table(origin, destination, pd.NaT, pd.NaT, np.nan, True, 0, 0)
    return Trips(table, rows=count, dropped={}, source="random pairs")


def _generator(seed: int) -> np.random.Generator:
    if seed < 0:
        raise InputError(f"A seed cannot be negative, and {seed} is.")
    return np.random.default_rng(seed)


def _table(*columns: object) -> pd.DataFrame:
    return pd.DataFrame(dict(zip(COLUMNS, columns, strict=True))).astype(COLUMNS)


def _draw_ends(
    zone_ids: NDArray[np.int32], by_zone: dict[int, Junctions], rng: np.random.Generator
) -> Junctions:
    """For each pair of zones, a junction in each: two different ones if the zones are one and it has two."""
    sizes = np.array([len(junctions) for junctions in by_zone.values()])
    zone = np.searchsorted(list(by_zone), zone_ids)
    size, same = sizes[zone], zone[:, 0] == zone[:, 1]
    first = rng.integers(size[:, 0])
    second = rng.integers(np.maximum(size[:, 1] - same, 1))
    second = np.where(same, (first + 1 + second) % size[:, 1], second)
    pool = np.concatenate(list(by_zone.values()))
    return np.asarray(pool[(sizes.cumsum() - sizes)[zone] + np.column_stack([first, second])])
