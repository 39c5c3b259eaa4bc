"""Fetch TLC's zones and trips and OpenStreetMap's streets, and remember the last complete set."""

import json
import os
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import shapely

from qcogni.city.download_job import Cancelled, DownloadError, Progress, Watch, run_job
from qcogni.city.map_files import load_map
from qcogni.city.request import FIRST_MONTH, KIND_LABELS, PAPER_DAY, Area, Box, Request
from qcogni.city.trip_files import MAX_TRIP_BYTES, database, opened
from qcogni.city.trips import load_trips
from qcogni.city.zones import MAX_ZONES_BYTES, load_zones
from qcogni.errors import InputError
from qcogni.files import existing_file, home, replacing

__all__ = [
    "DEADLINE_S",
    "FIRST_MONTH",
    "KIND_LABELS",
    "MAX_AREA_KM2",
    "PAPER_DAY",
    "Area",
    "Box",
    "Cancelled",
    "DownloadError",
    "Fetched",
    "Progress",
    "Request",
    "fetch",
    "fetch_zones",
    "fetched_default",
    "fetched_zones",
]

DEADLINE_S = 1800.0
#: How long a server may be silent. Overpass sends nothing until it has run the whole query.
TLC_STALL_S: float = 30
OVERPASS_STALL_S = 180
MAX_AREA_KM2 = 2_000

_URLS = {
    "QCOGNI_TLC_URL": "https://d37ci6vzurychx.cloudfront.net",
    "QCOGNI_OVERPASS_URL": "https://overpass-api.de/api",
    "QCOGNI_GEOCODER_URL": "https://nominatim.openstreetmap.org",
}
_ZONES_FILE, _DEFAULT_FILE = "taxi_zones.zip", "default.json"
#: About 20 m. Zone borders run down the middle of streets, and those streets belong on the map.
_BORDER_DEGREES = 0.0002
_overpass_turn = threading.Lock()  # Overpass asks for one request at a time, and browser tabs share a process


@dataclass(frozen=True)
class Fetched:
    """The files of one request, ready for ``load_map``, ``load_trips`` and ``load_zones``."""

    request: Request
    map: Path
    trips: Path
    zones: Path
    kept: int = 0  #: how many of the trips lie on the map
    finished: float = field(default=0.0, compare=False)  #: when it became the default, as `time.time`

    @property
    def description(self) -> str:
        return f"{self.request.area_label}: {self.request.trips_label}"


def fetch(
    request: Request | None = None,
    *,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
    deadline_s: float = DEADLINE_S,
    refresh: bool = False,
) -> Fetched:
    """Download what ``request`` needs and is not cached yet, and make it the default of later starts.

    ``progress`` is called in this thread, about ten times a second. ``refresh`` downloads everything anew.
    Raises ``DownloadError``, or its subclass ``Cancelled``; the default then stays as it was.
    """
    fetched = _files(request or Request())
    watch = Watch(progress, cancel, deadline_s)
    _get_zones(watch, refresh=refresh)
    if refresh or not _is_sound(fetched.map, load_map):
        _get_map(fetched, watch)
    if refresh or not _is_sound(fetched.trips, _check_trips):
        job = _tlc_job(f"trip-data/{fetched.trips.name}", MAX_TRIP_BYTES)
        _download(job, f"the {fetched.request.trips_label}", fetched.trips, _check_trips, watch)
    watch.check()
    watch.report("Reading the trips")
    kept = load_trips(fetched.trips, load_map(fetched.map), zones=load_zones(fetched.zones)).kept
    watch.check()
    fetched = replace(fetched, kept=kept, finished=time.time())
    saved = vars(fetched.request) | {"box": isinstance(fetched.request.area, Box)}
    saved |= {"kept": kept, "finished": fetched.finished}
    try:
        with replacing(_folder() / _DEFAULT_FILE) as scratch:
            scratch.write_text(json.dumps(saved), encoding="utf-8")
    except OSError as error:
        raise _unwritable(error) from None
    return fetched


def fetch_zones(
    *,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
    deadline_s: float = DEADLINE_S,
    refresh: bool = False,
) -> Path:
    """Download TLC's zones alone, unless they are cached. The default does not change."""
    return _get_zones(Watch(progress, cancel, deadline_s), refresh=refresh)


def fetched_zones() -> Path | None:
    """The zones file, if it has been downloaded. Makes no request."""
    zones = _folder() / _ZONES_FILE
    return zones if zones.is_file() else None


def fetched_default() -> Fetched | None:
    """The last complete fetch, if its files are still there. Makes no request."""
    try:
        saved = json.loads((_folder() / _DEFAULT_FILE).read_bytes())
        area = Box(*saved["area"]) if saved["box"] else saved["area"]
        fetched = _files(Request(saved["kind"], saved["month"], area, saved["paper_day"]))
        fetched = replace(fetched, kept=int(saved["kept"]), finished=float(saved["finished"]))
        for file in (fetched.map, fetched.trips, fetched.zones):
            existing_file(file, "downloaded")
    except (OSError, ValueError, KeyError, TypeError):
        return None
    return fetched


def _folder() -> Path:
    return home().absolute() / "downloads"


def _files(request: Request) -> Fetched:
    folder = _folder()
    return Fetched(request, folder / request.map_file, folder / request.trips_file, folder / _ZONES_FILE)


def _url(variable: str) -> str:
    return (os.environ.get(variable) or _URLS[variable]).rstrip("/")


def _tlc_job(path: str, max_bytes: int) -> dict[str, Any]:
    url = f"{_url('QCOGNI_TLC_URL')}/{path}"
    return {"service": "tlc", "url": url, "stall_s": TLC_STALL_S, "max_bytes": max_bytes}


def _get_zones(watch: Watch, *, refresh: bool) -> Path:
    zones = _folder() / _ZONES_FILE
    if refresh or not _is_sound(zones, load_zones):
        _download(
            _tlc_job(f"misc/{_ZONES_FILE}", MAX_ZONES_BYTES), "the taxi zones", zones, load_zones, watch
        )
    return zones


def _get_map(fetched: Fetched, watch: Watch) -> None:
    area = fetched.request.area
    place = outline = None
    if isinstance(area, str):
        place = area
    elif isinstance(area, Box):
        outline = shapely.box(*area).wkt
    else:
        zones = load_zones(fetched.zones).outline(area)
        outline = zones.buffer(_BORDER_DEGREES).simplify(_BORDER_DEGREES / 4).wkt
    job = {
        "service": "overpass",
        "overpass_url": _url("QCOGNI_OVERPASS_URL").removesuffix("/interpreter"),
        "geocoder_url": _url("QCOGNI_GEOCODER_URL"),
        "stall_s": OVERPASS_STALL_S,
        "max_km2": MAX_AREA_KM2,
        "name": fetched.request.area_label,
        "place": place,
        "outline": outline,
    }
    while not _overpass_turn.acquire(timeout=0.1):
        watch.check()
        watch.report("Waiting for another download of streets")
    try:
        _download(job, "the streets", fetched.map, load_map, watch)
    finally:
        _overpass_turn.release()


def _check_trips(file: Path) -> None:
    with database() as db, opened(db, existing_file(file, "trips")):
        pass


def _is_sound(file: Path, check: Callable[[Path], object]) -> bool:
    try:
        check(file)
    except InputError:
        return False
    return True


def _download(
    job: dict[str, Any], what: str, target: Path, check: Callable[[Path], object], watch: Watch
) -> None:
    """``target`` appears only once the file has arrived whole and ``check`` has read it."""
    try:
        with replacing(target) as scratch:
            run_job(job | {"target": str(scratch)}, what, watch)
            try:
                check(scratch)
            except InputError as error:
                raise DownloadError(f"What arrived for {what} cannot be used. {error}") from None
    except OSError as error:
        raise _unwritable(error) from None


def _unwritable(error: OSError) -> DownloadError:
    return DownloadError(
        f"Downloads cannot be saved in {_folder()}: {error.strerror}. Set QCOGNI_HOME to another folder."
    )
