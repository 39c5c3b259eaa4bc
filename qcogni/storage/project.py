"""The project file: everything that an analyst has chosen, with the data itself and the trained agent.

It holds no path. Opening one reads no other file than itself, and writes only among the kept uploads.
"""

import io
import json
import zipfile
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

import msgspec
import shapely
from numpy.typing import NDArray

from qcogni.agents.agent import Agent
from qcogni.city import snapshots
from qcogni.city.snapshots import SUFFIX, Members
from qcogni.city.zones import Zones
from qcogni.errors import InputError
from qcogni.files import existing_file, saving
from qcogni.storage import uploads
from qcogni.storage.archives import members_of, read_value, write_archive
from qcogni.study.choices import Choices
from qcogni.study.data import Data, TripFilter
from qcogni.study.environments import ENVIRONMENTS
from qcogni.study.runs import Run
from qcogni.study.study import Basis, Study

FORMAT, VERSION = "qcogni project", 1
MOST_RUNS = 8
#: What a project may ask for, so that opening one cannot tie up the computer.
_RANGES = {"walk_steps": (1, 10_000_000), "grid_size": (2, 128), "seed": (0, 2**31 - 1)}
_ZONES, _WEATHER = "zones.geojson", "weather.csv"


@dataclass(frozen=True)
class Work:
    """What a project file or the autosave brings back."""

    choices: Choices
    runs: tuple[Run, ...] = ()
    project: str | None = None  #: the kept copy of the project file that it was opened from
    remarks: tuple[str, ...] = ()  #: what could not be brought back

    def study(self) -> Study:
        """It uses the project's agent for as long as nothing that the agent rests on has changed."""
        if self.project:
            with suppress(InputError):  # the copy is gone, and training gives an agent all the same
                return Study(self.choices, _opened(self.project)[1])
        return Study(self.choices)


class _Stamp(msgspec.Struct):
    format: str
    version: int


class _Manifest(_Stamp):
    choices: Choices
    sample_trips: bool


class _SavedAgent(msgspec.Struct):
    edges: list[tuple[str, str]]  #: the graph that it was trained with
    values: dict[str, Any]
    arrays: dict[str, NDArray[Any]]


def project_bytes(study: Study, runs: tuple[Run, ...] = ()) -> bytes:
    """The file's content. The agent is trained first, if it has not been."""
    content = io.BytesIO()
    write_archive(content, _members(study, runs))
    return content.getvalue()


def save_project(path: str | Path, study: Study, runs: tuple[Run, ...] = ()) -> None:
    """A file that is already at ``path`` stays whole until the new one is."""
    members = _members(study, runs)
    with saving(path) as scratch, scratch.open("wb") as file:
        write_archive(file, members)


def open_project(path: str | Path) -> Work:
    file = existing_file(path, "project")
    with snapshots.reading(file) as archive:  # before a wrong file, which may be huge, is copied
        _manifest(archive, file.name)
    with file.open("rb") as content:
        return open_uploaded(file.name, content)


def open_uploaded(name: str, content: IO[bytes]) -> Work:
    """The result reads its data from a copy, so the original may be moved or overwritten."""
    return _opened(uploads.keep(name if name.endswith(SUFFIX) else name + SUFFIX, content))[0]


def _members(study: Study, runs: tuple[Run, ...]) -> Members:
    """Data that cannot be read is left out, so that the constraints can always be saved."""
    choices, data = study.choices, study.choices.data
    members: Members = {}
    label = ""
    with suppress(InputError):
        members |= snapshots.map_members(study.streets)
        if not data.random_trips:
            members |= snapshots.trip_members(study.all_trips, study.streets)
            label = data.describe_trips(study.all_trips)
        agent = _SavedAgent(_edges(study), *study.agent().export())
        members |= members_of("agent", agent)
    with suppress(InputError):
        if zones := data.load_zones():
            members[_ZONES] = _geojson(zones)
    with suppress(InputError):
        if choices.weather:
            members[_WEATHER] = existing_file(choices.weather, "weather").read_bytes()
    pathless = replace(choices, data=Data(random_trips=data.random_trips, label=label), weather=None)
    manifest = _Manifest(FORMAT, VERSION, pathless, not data.trips and not data.random_trips)
    return members_of("project", manifest) | members_of("runs", runs) | members


def _edges(study: Study) -> list[tuple[str, str]]:
    return sorted(study.structure(study.graph_source("streets")).pairs)


def _geojson(zones: Zones) -> bytes:
    features = [
        {
            "type": "Feature",
            "properties": {"LocationID": zone, "zone": name},
            "geometry": shapely.geometry.mapping(shape),
        }
        for zone, name, shape in zip(zones.ids, zones.names, zones.geometries, strict=True)
    ]
    return json.dumps({"type": "FeatureCollection", "features": features}).encode()


def _manifest(archive: zipfile.ZipFile, name: str) -> _Manifest:
    stamp = read_value(archive, "project", _Stamp) if "project.json" in archive.namelist() else None
    if not stamp or stamp.format != FORMAT:
        raise InputError(f"{name} is a zip archive, but not a Q-Cogni project file.")
    if stamp.version > VERSION:
        raise InputError(
            f"{name} was saved by a newer Q-Cogni, in format version {stamp.version}. This one reads version "
            f"{VERSION}. Update Q-Cogni to open it."
        )
    if stamp.version != VERSION:
        raise ValueError(f"there is no format version {stamp.version}")
    manifest = read_value(archive, "project", _Manifest)
    choices = manifest.choices
    if choices.data.map or choices.data.trips or choices.data.zones or choices.weather:
        raise ValueError("it names files outside itself")
    if choices.graph_from not in ENVIRONMENTS:
        raise ValueError(f"its graph comes from the unknown source {choices.graph_from!r}")
    for field, (least, most) in _RANGES.items():
        if not least <= getattr(choices, field) <= most:
            raise ValueError(f"its {field} is not between {least:,} and {most:,}")
    return manifest


@lru_cache(maxsize=4)
def _opened(path: str) -> tuple[Work, tuple[Basis, Agent] | None]:
    """``path`` is a kept copy, and so never changes."""
    with snapshots.reading(path) as archive:
        manifest, held = _manifest(archive, Path(path).name), set(archive.namelist())
        if archive.testzip():
            raise zipfile.BadZipFile
        runs = read_value(archive, "runs", tuple[Run, ...])[-MOST_RUNS:]
        if "trips.json" in held and not snapshots.trips_fit(archive, Data(path).load_streets()):
            raise ValueError("its trips are not on its map")
        saved = read_value(archive, "agent", _SavedAgent) if "agent.json" in held else None
        zones, weather = (
            uploads.keep(member, io.BytesIO(archive.read(member))) if member in held else None
            for member in (_ZONES, _WEATHER)
        )
    choices = replace(manifest.choices, weather=weather)
    if "map.json" not in held or not (choices.data.random_trips or "trips.json" in held):
        remark = "Its map or trips could not be read when it was saved, so the bundled sample is in use."
        return Work(replace(choices, data=Data(), trip_filter=TripFilter()), runs, remarks=(remark,)), None
    data = replace(choices.data, map=path, trips=() if choices.data.random_trips else (path,), zones=zones)
    study = Study(replace(choices, data=_as_sample(data, choices.seed, manifest.sample_trips)))
    data.load_zones()
    work = Work(study.choices, runs, path)
    if saved is None:
        return work, None
    try:
        basis, model = study.basis("streets"), study.model("streets")
    except InputError as error:
        return replace(work, remarks=(f"Its agent cannot be used here. {error}",)), None
    if _edges(study) != saved.edges:
        remark = (
            "Its constraints give another graph here than where it was saved, so the agent is trained anew."
        )
        return replace(work, remarks=(remark,)), None
    agent = model.agent("qcogni", choices.settings, seed=choices.seed).restore(saved.values, saved.arrays)
    return work, (basis, agent)


def _as_sample(data: Data, seed: int, sample_trips: bool) -> Data:
    """Use the bundled files in place of the stored ones, where they give the same."""
    streets, trips = data.load_streets(), data.load_trips(seed)
    if streets.fingerprint == Data().load_streets().fingerprint:
        data = replace(data, map=None)
    sample = replace(data, trips=(), label="")
    return sample if sample_trips and sample.load_trips(seed).fingerprint == trips.fingerprint else data
