"""Trips and routes as CSV and GeoJSON. Each export yields its bytes in pieces, so its size is not limited."""

import codecs
import csv
import io
import json
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from qcogni.agents.agent import Agent
from qcogni.errors import InputError
from qcogni.files import saving
from qcogni.routing.drives import drive
from qcogni.routing.lines import route_line
from qcogni.study.study import Study

#: Each format's file suffix, with its media type.
FORMATS = {"csv": "text/csv", "geojson": "application/geo+json"}
OSM_CREDIT = "© OpenStreetMap contributors, https://www.openstreetmap.org/copyright"

Row = Mapping[str, Any]
#: A row, and its line as (longitude, latitude) points if it has one.
Feature = tuple[Row, Any]


def csv_chunks(rows: Iterable[Row], columns: Iterable[str] | None = None) -> Iterator[bytes]:
    """CSV in which no text can run as a formula. ``columns`` defaults to the first row's keys.

    The byte-order mark makes Excel read it as UTF-8.
    """
    line = io.StringIO()
    writer = csv.writer(line)

    def written(cells: Iterable[Any]) -> bytes:
        line.seek(0)
        line.truncate()
        writer.writerow(map(_cell, cells))
        return line.getvalue().encode()

    yield codecs.BOM_UTF8
    if names := list(columns or ()):
        yield written(names)
    for row in rows:
        if not names:
            yield written(names := list(row))
        yield written(row[name] for name in names)


def csv_bytes(table: pd.DataFrame) -> bytes:
    """A table by `csv_chunks`, without its index."""
    return b"".join(csv_chunks(table.to_dict("records"), list(table.columns)))


def export_trips(study: Study, kind: str) -> Iterator[bytes]:
    """The trips that pass the filter. In GeoJSON each is a straight line. ``kind`` is one of `FORMATS`."""
    ends = (("origin_lon", "origin_lat"), ("destination_lon", "destination_lat"))
    features = ((row, [[row[axis] for axis in end] for end in ends]) for row in _trip_rows(study))
    return _export(features, kind, study)


def export_routes(study: Study, kind: str, agent: Agent | None = None) -> Iterator[bytes]:
    """Each trip from pickup to destination as ``agent`` drives it. A failed drive has no route and no line."""
    streets, comparison = study.streets, study.comparison(agent)
    shortest, fewest = (comparison.baseline_metres(method) for method in ("dijkstra", "fewest-hops"))

    def features() -> Iterator[Feature]:
        drives = drive(comparison.agent, comparison.env, comparison.starts)
        for trip, (row, driven) in enumerate(zip(_trip_rows(study), drives, strict=True)):
            route = driven.route if driven.delivered else driven.route[:0]
            taken = driven.streets.tolist() if driven.delivered else []
            names = (name for name, _ in groupby(filter(None, (streets.names[street] for street in taken))))
            result = {
                "delivered": driven.delivered,
                "failure": driven.failure and f"The taxi {driven.failure}.",
                "metres": round(driven.metres, 2),
                "dijkstra_metres": round(float(shortest[trip]), 2),
                "fewest_hops_metres": round(float(fewest[trip]), 2),
                "streets": " > ".join(names),
                "route": streets.node_ids[route].tolist(),
            }
            drawn = kind == "geojson" and driven.delivered
            yield {**row, **result}, route_line(streets, route).round(7).tolist() if drawn else None

    return _export(features(), kind, study)


def format_of(path: str | Path) -> str:
    """The key of `FORMATS` that the file's name asks for."""
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in FORMATS:
        raise InputError(f"The name of an export ends in .csv or .geojson, and {Path(path).name} does not.")
    return kind


def write_export(path: str | Path, export: Callable[[Study, str], Iterable[bytes]], study: Study) -> None:
    """Write `export_trips` or `export_routes` to a file, in the format that its name asks for."""
    chunks = export(study, format_of(path))
    with saving(path) as scratch, scratch.open("wb") as file:
        file.writelines(chunks)


def _cell(value: Any) -> Any:
    if isinstance(value, list):
        return _cell(" ".join(map(str, value)))
    if isinstance(value, str):
        is_formula = value.startswith(("\t", "\r")) or value.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{value}" if is_formula else value
    return _or_null(value)


def _or_null(value: Any) -> Any:
    return None if isinstance(value, float) and math.isnan(value) else value


def _trip_rows(study: Study) -> Iterator[Row]:
    streets, table = study.streets, study.trips.table
    drawn = "drawn at random" if study.choices.data.random_trips else "drawn inside the recorded zones"
    for first in range(0, len(table), 10_000):
        part = table.iloc[first : first + 10_000]
        columns: dict[str, Any] = {"trip": np.arange(len(part)) + first + 1}
        for time in ("pickup_time", "dropoff_time"):
            columns[time] = part[time].dt.strftime("%Y-%m-%d %H:%M:%S").to_numpy()
        for end in ("origin", "destination"):
            at, zone = part[end].to_numpy(), part[f"{end}_zone"].to_numpy()
            columns[end] = streets.node_ids[at]
            columns[f"{end}_lon"], columns[f"{end}_lat"] = streets.lon[at].round(7), streets.lat[at].round(7)
            columns[f"{end}_zone"] = np.where(zone > 0, zone.astype(object), np.nan)
        columns["ends"] = np.where(part["drawn"], drawn, "nearest to the recorded coordinates")
        columns["metered_metres"] = part["metered_m"].to_numpy().round(1)
        for values in zip(*(column.tolist() for column in columns.values()), strict=True):
            yield dict(zip(columns, values, strict=True))


def _export(features: Iterable[Feature], kind: str, study: Study) -> Iterator[bytes]:
    if not study.trips.kept:
        raise InputError("There are no trips to export.")
    source = OSM_CREDIT if study.streets.from_osm else study.streets.name
    credit = f"Trips: {study.choices.data.describe_trips(study.trips)}. Streets: {source}"
    if kind == "csv":
        return csv_chunks({**row, "credit": credit} for row, _ in features)
    return _geojson_chunks(features, credit)


def _geojson_chunks(features: Iterable[Feature], credit: str) -> Iterator[bytes]:
    yield f'{{"type": "FeatureCollection", "attribution": {json.dumps(credit)}, "features": ['.encode()
    for number, (row, line) in enumerate(features):
        feature = {
            "type": "Feature",
            "properties": {name: _or_null(value) for name, value in row.items()},
            "geometry": line and {"type": "LineString", "coordinates": line},
        }
        yield f"{',' if number else ''}\n{json.dumps(feature, allow_nan=False)}".encode()
    yield b"\n]}\n"
