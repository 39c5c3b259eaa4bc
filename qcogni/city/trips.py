"""Taxi trips, placed on the junctions of a street map."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from qcogni.city.streets import StreetMap
from qcogni.city.zones import REACH_M, Zones
from qcogni.errors import InputError
from qcogni.files import existing_file


@dataclass(frozen=True, eq=False)
class Trips:
    """The trips that lie on a map, and an account of the rows that do not."""

    table: pd.DataFrame
    rows: int
    dropped: dict[str, int]
    source: str

    @property
    def kept(self) -> int:
        return len(self.table)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the kept trips."""
        return hashlib.sha256(pd.util.hash_pandas_object(self.table).to_numpy().tobytes()).hexdigest()[:16]


def _table(origin: Any, destination: Any, **known: Any) -> pd.DataFrame:
    defaults = {"pickup_time": pd.NaT, "dropoff_time": pd.NaT, "metered_m": np.nan, "drawn": True}
    table = pd.DataFrame(
        {"origin": origin, "destination": destination, **defaults, "origin_zone": 0, "destination_zone": 0}
        | known
    )
    kinds = ("int32", "int32", "datetime64[us]", "datetime64[us]", "float64", "bool", "int32", "int32")
    return table.astype(dict(zip(table, kinds, strict=True)))


def random_trips(streets: StreetMap, count: int, *, seed: int) -> Trips:
    """Trips between two different junctions, drawn uniformly."""
    rng = np.random.default_rng(seed)
    origin = rng.integers(streets.junctions, size=count)
    destination = (origin + rng.integers(1, streets.junctions, size=count)) % streets.junctions
    return Trips(_table(origin, destination), rows=count, dropped={}, source="random pairs")


def load_trips(
    paths: str | Path | Sequence[str | Path], streets: StreetMap, *, zones: Zones | None = None, seed: int = 0
) -> Trips:
    """Read TLC trip files, and keep the trips with both ends on the map."""
    files = [existing_file(p, "trips") for p in ([paths] if isinstance(paths, str | Path) else paths)]
    db = duckdb.connect(config={"autoinstall_known_extensions": False, "autoload_known_extensions": False})
    raw = pd.concat([db.execute("FROM query_table(?)", [str(f)]).df() for f in files]).rename(
        columns=str.lower
    )
    raw = raw.rename(columns=lambda name: name.replace("tpep_", "").replace("lpep_", ""))
    rows, drawn = len(raw), "pickup_longitude" not in raw
    raw = raw.sort_values("pickup_datetime", kind="stable")
    if drawn:
        if zones is None:
            raise InputError(
                f"{files[0].name} gives zones, not coordinates: pass taxi_zones.zip as the zones."
            )
        inside, rng = zones.junctions_by_zone(streets), np.random.default_rng(seed)
        raw = raw[raw.pulocationid.isin(inside) & raw.dolocationid.isin(inside)]
        pairs = [
            rng.choice(inside[a], 2, replace=False)
            if a == b
            else (rng.choice(inside[a]), rng.choice(inside[b]))
            for a, b in zip(raw.pulocationid, raw.dolocationid, strict=True)
        ]
        raw[["origin", "destination"]] = np.reshape(pairs, (-1, 2))
    else:
        tree = KDTree(streets.xy_m)
        for end, prefix in (("origin", "pickup"), ("destination", "dropoff")):
            points = streets.to_metres(raw[f"{prefix}_longitude"], raw[f"{prefix}_latitude"])
            raw[end] = tree.query(points, distance_upper_bound=REACH_M)[1]
        raw = raw[(raw.origin < streets.junctions) & (raw.destination < streets.junctions)]
    dropped = {"an end is off the map": rows - len(raw)}
    dropped["both ends are at one junction"] = int((raw.origin == raw.destination).sum())
    raw = raw[raw.origin != raw.destination].reset_index()
    table = _table(
        raw.origin,
        raw.destination,
        pickup_time=raw.pickup_datetime,
        dropoff_time=raw.dropoff_datetime,
        metered_m=raw.get("trip_distance", np.nan) * 1609.344,
        drawn=drawn,
        origin_zone=raw.get("pulocationid", 0),
        destination_zone=raw.get("dolocationid", 0),
    )
    return Trips(table, rows, {k: n for k, n in dropped.items() if n}, ", ".join(f.name for f in files))
