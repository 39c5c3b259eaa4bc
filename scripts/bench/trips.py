"""Time ``load_trips`` beside pandas on a generated month of high-volume trips.

    python -m scripts.bench.trips [--rows 20000000] [--repeats 3]

Every measurement runs in a fresh process, so that its peak memory is its own. Imports and loading the map
are not timed. pandas needs about 8 GB for 20 million rows. Runs on Linux and macOS. Exits with status 1 if
the answers differ or a target is missed.
"""

import argparse
import hashlib
import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import shapely

from qcogni.city.map_files import load_map
from qcogni.city.streets import StreetMap
from qcogni.city.trips import METRES_PER_MILE, load_trips
from qcogni.city.zones import ASTORIA_ZONES, Zones
from qcogni.files import SAMPLE

T = TypeVar("T")

MIN_SPEED_UP, MAX_PEAK_MB = 5, 1000
#: Four times the rows may take this many times as long: 4, and a margin for timing noise.
MAX_GROWTH = 4.4
GROUP_ROWS = 1 << 20
NEEDED = ["pickup_datetime", "dropoff_datetime", "trip_miles", "PULocationID", "DOLocationID"]
MONEY = ["base_passenger_fare", "tolls", "bcf", "sales_tax", "congestion_surcharge", "airport_fee", "tips"]
FLAGS = [
    "shared_request_flag",
    "shared_match_flag",
    "access_a_ride_flag",
    "wav_request_flag",
    "wav_match_flag",
]


class Result(NamedTuple):
    seconds: float
    peak_mb: float
    kept: int
    digest: str


def write_month(path: Path, rows: int) -> None:
    """TLC's 24 fhvhv columns. About 1% of trips stay within Astoria, scattered through the whole file."""
    rng = np.random.default_rng(0)
    with pq.ParquetWriter(path, _row_group(rng, 1, 0, 1).schema, compression="zstd") as writer:
        for start in range(0, rows, GROUP_ROWS):
            writer.write_table(_row_group(rng, min(GROUP_ROWS, rows - start), start, rows))


def _row_group(rng: np.random.Generator, n: int, start: int, rows: int) -> Any:
    def seconds(low: int, high: int) -> Any:
        return rng.integers(low, high, n).astype("timedelta64[s]")

    def words(*choices: str) -> Any:
        return pa.array(choices).take(rng.integers(len(choices), size=n))

    hour = (np.arange(start, start + n) * (31 * 24) // rows).astype("timedelta64[h]")
    pickup = np.datetime64("2022-10-01", "us") + hour + seconds(0, 3600)
    duration = seconds(120, 3000)
    zones = np.where(rng.random(n) < 0.01, rng.choice(ASTORIA_ZONES, (2, n)), rng.integers(1, 266, (2, n)))
    return pa.table(
        {
            "hvfhs_license_num": words("HV0003", "HV0005"),
            "dispatching_base_num": words("B03404", "B03406", "B02764"),
            "originating_base_num": words("B03404", "B03406"),
            "request_datetime": pickup - seconds(120, 600),
            "on_scene_datetime": pickup - seconds(0, 120),
            "pickup_datetime": pickup,
            "dropoff_datetime": pickup + duration,
            "PULocationID": zones[0],
            "DOLocationID": zones[1],
            "trip_miles": rng.gamma(1.5, 3, n).round(2),
            "trip_time": duration.astype(np.int64),
            **{name: (rng.exponential(5, n) * (rng.random(n) < 0.5)).round(2) for name in MONEY},
            "driver_pay": rng.gamma(2, 9, n).round(2),
            **{name: words(*"NNNNNNNNNY") for name in FLAGS},
        }
    )


def stand_in_zones(streets: StreetMap) -> Zones:
    """Seven small discs on the bundled map, so that the benchmark needs no download."""
    centres = np.argsort(streets.lon + streets.lat)[np.linspace(30, streets.junctions - 30, 7).astype(int)]
    discs = shapely.buffer(shapely.points(streets.lon[centres], streets.lat[centres]), 0.0025)
    return Zones(ASTORIA_ZONES, tuple(map(str, ASTORIA_ZONES)), tuple(discs))


def with_qcogni(path: Path) -> Result:
    streets = load_map(SAMPLE / "astoria_skeleton.graphml")
    zones = stand_in_zones(streets)
    start = time.perf_counter()
    trips = load_trips(path, streets, zones=zones).table
    columns = ["pickup_time", "dropoff_time", "metered_m", "origin_zone", "destination_zone"]
    return _result(time.perf_counter() - start, trips[columns])


def with_pandas(path: Path, columns: list[str] | None) -> Result:
    start = time.perf_counter()
    month = pd.read_parquet(path, columns=columns)
    trips = month[month["PULocationID"].isin(ASTORIA_ZONES) & month["DOLocationID"].isin(ASTORIA_ZONES)]
    seconds = time.perf_counter() - start
    return _result(seconds, trips[NEEDED].assign(trip_miles=trips["trip_miles"] * METRES_PER_MILE))


def _result(seconds: float, trips: pd.DataFrame) -> Result:
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e6 / 1024
    )
    ordered = trips.sort_values(list(trips.columns))
    values = np.column_stack([ordered[column].to_numpy().astype(float) for column in ordered])
    return Result(seconds, peak_mb, len(trips), hashlib.sha256(values.tobytes()).hexdigest())


def in_fresh_process(function: Callable[..., T], *arguments: object) -> T:
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> int:
    parser = argparse.ArgumentParser(description="Time load_trips beside pandas on a generated month.")
    parser.add_argument("--rows", type=int, default=20_000_000)
    parser.add_argument("--repeats", type=int, default=3, help="the fastest run of each method counts")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        month, quarter = Path(folder) / "month.parquet", Path(folder) / "quarter.parquet"
        in_fresh_process(write_month, month, options.rows)
        in_fresh_process(write_month, quarter, options.rows // 4)
        print(f"{options.rows:,} rows, {month.stat().st_size / 1e6:,.0f} MB")
        methods: dict[str, tuple[Any, ...]] = {
            "load_trips": (with_qcogni, month),
            "pandas": (with_pandas, month, None),
            "pandas, five columns": (with_pandas, month, NEEDED),
            "load_trips, a quarter of the rows": (with_qcogni, quarter),
        }
        rounds = [[in_fresh_process(*call) for call in methods.values()] for _ in range(options.repeats)]

    best = [
        min(runs)._replace(peak_mb=max(run.peak_mb for run in runs)) for runs in zip(*rounds, strict=True)
    ]
    for name, result in zip(methods, best, strict=True):
        print(f"{name:<36}{result.seconds:7.2f} s{result.peak_mb:8,.0f} MB{result.kept:10,} trips")
    ours, pandas, pruned, small = best
    speed_up, growth = pandas.seconds / ours.seconds, ours.seconds / small.seconds
    checks = {
        "the same trips as pandas": ours.kept > 0 and ours.digest == pandas.digest == pruned.digest,
        f"{speed_up:.1f}x as fast as pandas (target {MIN_SPEED_UP}x)": speed_up >= MIN_SPEED_UP,
        f"peak memory {ours.peak_mb:,.0f} MB (target under {MAX_PEAK_MB:,})": ours.peak_mb < MAX_PEAK_MB,
        f"4x the rows take {growth:.1f}x the time (target at most {MAX_GROWTH})": growth <= MAX_GROWTH,
    }
    for text, met in checks.items():
        print(f"{'ok' if met else 'MISSED':<8}{text}")
    print(
        f"{'':<8}{pruned.seconds / ours.seconds:.1f}x as fast as pandas reading only the five columns needed"
    )
    return 0 if all(checks.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
