"""Filter trip files down to the rows near a map inside DuckDB, and account for all the others."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from qcogni.city import trip_values as values
from qcogni.city.streets import METRES_PER_DEGREE, StreetMap
from qcogni.city.trip_columns import COORDINATES, ZONE_IDS
from qcogni.city.trip_files import Database, Fault, TripFile, database, opened
from qcogni.city.zones import REACH_M
from qcogni.errors import InputError

MAX_TRIPS = 30_000_000

TOO_FAR = f"an end is more than {REACH_M:.0f} m from any junction"
ZONE_OFF_MAP = "an end is in a zone that is not on the map"
ZONE_UNKNOWN = "a zone is unknown or outside the city"
NO_DROPOFF = "the drop-off place is missing"
NO_PICKUP = "the pickup place is missing"
NOT_DEGREES = "the coordinates are not a longitude and latitude"
SHORT_ROW = "the row is cut short"
LONG_ROW = "the row has more values than the header has names"
NO_TIME = "the pickup time is missing"
ONE_JUNCTION = "both ends are at one junction"

_NEAR, _EMPTY, _NEEDS_ZONES = "near", "empty", "needs zones"
_FAULTS = {Fault.EMPTY: _EMPTY, Fault.SHORT: SHORT_ROW, Fault.LONG: LONG_ROW}
_PLACES = (*COORDINATES, *ZONE_IDS)


class NeedsZones(InputError):
    """The trips give zone IDs, and no zones were given."""

    def __init__(self, file: TripFile) -> None:
        super().__init__(
            f"{file.name} gives taxi zones instead of coordinates, so it needs the zones' shapes. "
            "Give TLC's taxi_zones.zip as the zones file (--zones), or download it with `qcogni fetch --zones-only`."
        )


@dataclass(frozen=True)
class Scan:
    #: pickup_time, dropoff_time, miles, then either the four coordinates or the two zone IDs (else NaN and 0)
    near: pd.DataFrame
    dropped: Counter[str]


def scan(files: Sequence[Path], streets: StreetMap, zones_on_map: Collection[int] | None) -> Scan:
    """The rows with both ends in the map's box or zones, in an order that depends on their values alone."""
    dropped: Counter[str] = Counter()
    found = 0
    with database() as db:
        db.execute(
            "CREATE TEMP TABLE trips (pickup_time TIMESTAMP, dropoff_time TIMESTAMP, miles DOUBLE, "
            f"{', '.join(f'{field} DOUBLE' for field in COORDINATES)}, pickup_zone INT, dropoff_zone INT)"
        )
        for path in files:
            with opened(db, path) as file:
                verdict = _verdict(file, streets, zones_on_map)
                counts = _count(db, file, verdict)
                found += counts.pop(_NEAR, 0)
                if found > MAX_TRIPS:
                    raise InputError(f"More than {MAX_TRIPS:,} trips lie on the map. Load fewer months.")
                dropped += counts
                _collect(db, file, verdict, zones_on_map)
        near = db.execute("FROM trips WHERE isfinite(pickup_time) ORDER BY ALL").df()
    dropped[NO_TIME] = found - len(near)
    return Scan(near, dropped)


def _has(file: TripFile, fields: Sequence[str]) -> bool:
    return fields[0] in file.columns


def _with_numbers(file: TripFile, rows: str) -> str:
    """SQL for ``rows`` with each place also as a number, in the column ``n_<field>``."""
    numbers = (
        f"{values.place(file, field) if field in file.columns else 'NULL'} AS n_{field}" for field in _PLACES
    )
    return f"(SELECT *, {', '.join(numbers)} FROM {rows})"


def _has_point(end: str) -> str:
    return f"coalesce(n_{end}_lon <> 0 AND n_{end}_lat <> 0, false)"  # TLC writes 0 for "no GPS fix"


def _in_zones(column: str, zones: Collection[int]) -> str:
    return f"{column} IN ({', '.join(map(str, zones))})" if zones else "false"


def _in_box(end: str, streets: StreetMap) -> str:
    margin = 1.01 * REACH_M / METRES_PER_DEGREE
    wider = margin / math.cos(math.radians(streets.lat.mean()))
    return (
        f"n_{end}_lon BETWEEN {streets.lon.min() - wider} AND {streets.lon.max() + wider} AND "
        f"n_{end}_lat BETWEEN {streets.lat.min() - margin} AND {streets.lat.max() + margin}"
    )


def _is_unreadable(file: TripFile, field: str) -> str:
    if values.is_numeric(file.types[field]):
        return f"n_{field} % 1 <> 0" if field in ZONE_IDS else "false"
    fraction = f"n_{field} % 1 <> 0" if field in ZONE_IDS else f"isinf(n_{field})"
    return f"CASE WHEN n_{field} IS NULL THEN {values.is_given(field)} ELSE {fraction} END"


def _verdict(file: TripFile, streets: StreetMap, zones_on_map: Collection[int] | None) -> str:
    """SQL for a row's fate: a reason to drop it, ``_NEAR``, or the name of a field that cannot be read.

    Coordinates are used where a row has them, and zones otherwise.
    """
    if zones_on_map is None and not _has(file, COORDINATES):
        raise NeedsZones(file)
    rules = [(f"fault = {fault}", fate) for fault, fate in _FAULTS.items()]
    rules += [(_is_unreadable(file, field), field) for field in _PLACES if field in file.columns]
    points = f"{_has_point('pickup')} AND {_has_point('dropoff')}"
    beyond = " OR ".join(f"abs(n_{field}) > {180 if field.endswith('lon') else 90}" for field in COORDINATES)
    if _has(file, COORDINATES):
        rules += [
            (f"{points} AND {_in_box('pickup', streets)} AND {_in_box('dropoff', streets)}", _NEAR),
            (f"{points} AND ({beyond})", NOT_DEGREES),
            (points, TOO_FAR),
        ]
    if _has(file, ZONE_IDS):
        both = "n_pickup_zone IS NOT NULL AND n_dropoff_zone IS NOT NULL"
        rules += [
            (" AND ".join(_in_zones(f"n_{field}", zones_on_map or ()) for field in ZONE_IDS), _NEAR),
            (f"{both} AND (n_pickup_zone IN (0, 264, 265) OR n_dropoff_zone IN (0, 264, 265))", ZONE_UNKNOWN),
            (both, _NEEDS_ZONES if zones_on_map is None else ZONE_OFF_MAP),
        ]
    rules.append((f"n_dropoff_zone IS NULL AND NOT {_has_point('dropoff')}", NO_DROPOFF))
    return f"CASE {' '.join(f'WHEN {test} THEN {fate!r}' for test, fate in rules)} ELSE {NO_PICKUP!r} END"


def _count(db: Database, file: TripFile, verdict: str) -> Counter[str]:
    """Count the rows by fate. This reads the place columns only."""
    if _has(file, COORDINATES):
        rows = "(SELECT *, 1 AS n FROM file)"
    else:  # a month has at most 265² pairs of zones: judge each pair once
        rows = "(SELECT fault, pickup_zone, dropoff_zone, count(*) AS n FROM file GROUP BY ALL)"
    rows = _with_numbers(file, rows)
    counts = Counter(dict(db.execute(f"SELECT {verdict}, sum(n) FROM {rows} GROUP BY 1").fetchall()))
    del counts[_EMPTY]
    for field in _PLACES:
        if field in counts:
            query = f"SELECT min({field}::VARCHAR) FROM {rows} WHERE {verdict} = '{field}'"
            [(value,)] = db.execute(query).fetchall()
            raise values.unreadable(file, field, value, "a zone ID" if field in ZONE_IDS else "degrees")
    if _NEEDS_ZONES in counts:
        raise NeedsZones(file)
    if 2 * counts[LONG_ROW] > counts.total():
        raise InputError(
            f"Most rows of {file.name} have more values than the header has names, so the columns cannot be "
            "told apart. If the numbers have decimal commas, save the file with semicolons between values."
        )
    return counts


def _collect(db: Database, file: TripFile, verdict: str, zones_on_map: Collection[int] | None) -> None:
    """Add the rows near the map to the table ``trips``. Only their times and distances are parsed."""
    if _has(file, COORDINATES):
        keep = f"{verdict} = '{_NEAR}'"
    else:  # the same test, in a form that the Parquet reader applies before it decodes other columns
        keep = " AND ".join(
            [f"fault = {Fault.NONE}", *(_in_zones(f"n_{f}", zones_on_map or ()) for f in ZONE_IDS)]
        )
    db.execute(
        "CREATE OR REPLACE TEMP TABLE near AS SELECT pickup_time, dropoff_time, miles, COLUMNS('^n_'), "
        f"{_has_point('pickup')} AND {_has_point('dropoff')} AS located "
        f"FROM {_with_numbers(file, 'file')} WHERE {keep}"
    )
    columns = [
        *values.times(db, file),
        values.miles(db, file),
        *(f"if(located, n_{field}, NULL)" for field in COORDINATES),
        *(f"if(located, 0, n_{field})" for field in ZONE_IDS),
    ]
    db.execute(f"INSERT INTO trips SELECT {', '.join(columns)} FROM near; DROP TABLE near")
