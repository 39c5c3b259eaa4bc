"""A map and its trips as plain arrays, which is how a project file holds them.

The file may come from anyone, and compiled code indexes with these arrays unchecked, so reading trusts nothing.
"""

import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from lzma import LZMAError
from pathlib import Path
from tokenize import TokenError
from typing import Any

import msgspec
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from qcogni.city.streets import MAX_JUNCTIONS, StreetMap, largest_part
from qcogni.city.trips import COLUMNS, Trips
from qcogni.errors import InputError
from qcogni.files import existing_file

SUFFIX = ".qcogni"
MAX_PROJECT_BYTES = 4 * 10**9  #: once unpacked

#: A member of the zip archive: an array (stored as ``.npy``) or bytes.
Members = dict[str, NDArray[Any] | bytes]

_MAP_ARRAYS = {
    "node_ids": "int64",
    "lon": "float64",
    "lat": "float64",
    "tail": "int32",
    "head": "int32",
    "length_m": "float64",
}


class _MapFacts(msgspec.Struct):
    name: str
    from_osm: bool
    dropped_junctions: int
    names: tuple[str, ...]


class _TripFacts(msgspec.Struct):
    map: str  #: the fingerprint of the map whose junctions the trips use
    rows: int
    dropped: dict[str, int]
    source: str


@contextmanager
def reading(path: str | Path) -> Iterator[zipfile.ZipFile]:
    """Open a project file. A fault that the block finds in it is refused in plain words."""
    file = existing_file(path, "project")
    name = file.name
    with file.open("rb") as stream:
        if stream.read(2) != b"PK":
            raise InputError(f"{name} is not a Q-Cogni project file.")
    try:
        with zipfile.ZipFile(file) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_PROJECT_BYTES:
                raise InputError(
                    f"{name} holds more than {MAX_PROJECT_BYTES / 1e9:g} GB, the limit for a project."
                )
            yield archive
    except InputError:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        LZMAError,
        EOFError,
        OSError,
        RuntimeError,
        MemoryError,
        TokenError,
    ):
        raise InputError(f"The project file {name} is damaged or cut short.") from None
    except (ValueError, KeyError, TypeError, OverflowError, msgspec.DecodeError) as error:
        raise InputError(f"The project file {name} is damaged: {str(error).strip('.')[:200]}.") from None


def read_array(archive: zipfile.ZipFile, name: str) -> NDArray[Any]:
    with archive.open(f"{name}.npy") as member:
        return np.asarray(np.lib.format.read_array(member, allow_pickle=False), order="C")


def map_members(streets: StreetMap) -> Members:
    facts = _MapFacts(streets.name, streets.from_osm, streets.dropped_junctions, streets.names)
    return {
        "map.json": msgspec.json.encode(facts),
        **{f"map/{name}": getattr(streets, name) for name in _MAP_ARRAYS},
        "map/points": np.concatenate(streets.shapes).ravel(),
        "map/point_counts": np.array([len(shape) for shape in streets.shapes], np.int32),
    }


def read_map(archive: zipfile.ZipFile) -> StreetMap:
    facts = msgspec.json.decode(archive.read("map.json"), type=_MapFacts)
    arrays = _columns(archive, "map", _MAP_ARRAYS | {"points": "float64", "point_counts": "int32"})
    node_ids, lon, lat, tail, head, length_m, points, counts = arrays.values()
    junctions = len(node_ids)
    _require(2 <= junctions <= MAX_JUNCTIONS and junctions == len(lon) == len(lat), "junctions")
    _require(len(tail) == len(head) == len(length_m) == len(counts) == len(facts.names), "streets")
    _require(_within(tail, junctions) and _within(head, junctions) and (tail != head).all(), "street ends")
    _require((np.diff(tail) >= 0).all(), "order of streets")
    _require(len(np.unique(tail.astype(np.int64) * junctions + head)) == len(tail), "parallel streets")
    _require(largest_part(tail, head, junctions).all(), "connections")
    _require(((length_m >= 0) & (length_m < np.inf)).all(), "street lengths")
    _require((counts >= 2).all() and 2 * counts.sum(dtype=np.int64) == len(points), "street shapes")
    points = points.reshape(-1, 2)
    _require((np.abs(np.vstack([points, np.column_stack([lon, lat])])) <= (180, 90)).all(), "positions")
    fields: dict[str, Any] = msgspec.structs.asdict(facts) | {name: arrays[name] for name in _MAP_ARRAYS}
    return StreetMap(**fields, shapes=tuple(np.split(points, counts.cumsum()[:-1])))


def trip_members(trips: Trips, streets: StreetMap) -> Members:
    facts = _TripFacts(streets.fingerprint, trips.rows, trips.dropped, trips.source)
    columns = {f"trips/{name}": trips.table[name].to_numpy() for name in COLUMNS}
    return {"trips.json": msgspec.json.encode(facts), **columns}


def trips_fit(archive: zipfile.ZipFile, streets: StreetMap) -> bool:
    return msgspec.json.decode(archive.read("trips.json"), type=_TripFacts).map == streets.fingerprint


def read_trips(archive: zipfile.ZipFile, streets: StreetMap) -> Trips:
    """On any other map than their own, all the trips are dropped."""
    facts = msgspec.json.decode(archive.read("trips.json"), type=_TripFacts)
    table = pd.DataFrame(_columns(archive, "trips", COLUMNS))
    counts = [len(table), *facts.dropped.values()]
    _require(facts.rows == sum(counts) and min(counts) >= 0, "counts of rows")
    if facts.map != streets.fingerprint:
        return Trips(
            table[:0], facts.rows, {"a project's trips fit only its own map": facts.rows}, facts.source
        )
    _require(_within(table[["origin", "destination"]].to_numpy(), streets.junctions), "trip ends")
    _require((table["origin"] != table["destination"]).all(), "trip ends")
    _require(table["pickup_time"].dt.year.between(1, 9999).all(), "pickup times")
    return Trips(table, facts.rows, facts.dropped, facts.source)


def _columns(archive: zipfile.ZipFile, folder: str, types: Mapping[str, str]) -> dict[str, NDArray[Any]]:
    arrays = {name: read_array(archive, f"{folder}/{name}") for name in types}
    for name, array in arrays.items():
        _require(array.ndim == 1 and array.dtype == types[name], f"{folder}/{name}")
    return arrays


def _within(indices: NDArray[Any], count: int) -> bool:
    return bool(((indices >= 0) & (indices < count)).all())


def _require(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(f"its {what} cannot be right")
