"""Results with the facts of their run: those stored in the package, and the user's own."""

import datetime as dt
import os
import platform
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec

from qcogni.errors import InputError
from qcogni.experiments import results
from qcogni.files import home, replacing

STORED = Path(__file__).parent / "stored"
_PACKAGES = "qcogni numpy numba scipy networkx gymnasium minigrid torch stable-baselines3 optuna"

T = TypeVar("T")


class Experiment(NamedTuple):
    title: str
    result: type
    quick: bool = True  #: whether the quick mode runs it
    needs: tuple[str, ...] = ()  #: optional modules


_DEEP = ("torch", "stable_baselines3")
#: In the order in which they run: tuning comes before what it tunes.
EXPERIMENTS = {
    "discovery": Experiment("Discovery", results.Discovery),
    "tuning": Experiment("Tuning on Taxi", results.Tuning, False, (*_DEEP, "optuna")),
    "learning": Experiment("Learning, tabular agents", results.Contest),
    "deep": Experiment("Learning, deep agents", results.Contest, False, _DEEP),
    "ablations": Experiment("Ablations", results.Contest),
    "scale": Experiment("Scale", results.Scale),
    "new-york": Experiment("New York", results.NewYork),
    "conditions": Experiment("Traffic and weather", results.Conditions),
    "outside-tuning": Experiment(
        "Tuning in other environments", results.Tuning, False, ("minigrid", "optuna")
    ),
    "outside": Experiment("Other environments", results.Outside, needs=("minigrid",)),
}


class Record(msgspec.Struct, Generic[T], frozen=True):
    date: dt.date
    full: bool
    seeds: list[int]
    seconds: float
    cpu_seconds: float
    hardware: str
    versions: dict[str, str]
    result: T
    stored: bool = False  #: set on reading: it came with the package

    @property
    def origin(self) -> str:
        return f"{'stored' if self.stored else 'your'} {'full' if self.full else 'quick'} run"

    @property
    def seed_range(self) -> str:
        first, last = self.seeds[0], self.seeds[-1]
        return f"seed {first}" if first == last else f"seeds {first}–{last}"


Records = Mapping[str, Record[Any]]


def own_folder() -> Path:
    return home() / "evidence"


def stamp(result: T, *, full: bool, seeds: list[int], seconds: float, cpu_seconds: float) -> Record[T]:
    versions = {"python": platform.python_version()}
    versions |= {
        name: found.version for name in _PACKAGES.split() for found in metadata.distributions(name=name)
    }
    hardware = f"{_processor()}, {os.cpu_count()} cores, {platform.system()}"
    return Record(dt.date.today(), full, seeds, seconds, cpu_seconds, hardware, versions, result)


def save(folder: Path, name: str, record: Record[Any]) -> None:
    data = msgspec.to_builtins(record)
    del data["stored"]
    with writing_to(folder), replacing(folder / f"{name}.json") as scratch:
        scratch.write_bytes(msgspec.json.encode(_rounded(data)) + b"\n")


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise InputError(f"The results cannot be written to {folder}: {error.strerror}.") from error


def load(folder: Path) -> tuple[dict[str, Record[Any]], list[str]]:
    """The records in ``folder``, and a sentence on each file that could not be read."""
    records, problems = {}, []
    for name, experiment in EXPERIMENTS.items():
        file = folder / f"{name}.json"
        if file.exists():
            try:
                record = msgspec.json.decode(file.read_bytes(), type=Record[experiment.result])  # type: ignore[name-defined]
            except (OSError, UnicodeError, msgspec.DecodeError) as error:
                problems.append(unreadable(folder, name, str(error)))
            else:
                records[name] = msgspec.structs.replace(record, stored=folder.resolve() == STORED.resolve())
    return records, problems


def unreadable(folder: Path, name: str, reason: str) -> str:
    return f"{folder / name}.json cannot be read ({reason}), so it is left out. Run that experiment again."


def stored() -> dict[str, Record[Any]]:
    return load(STORED)[0]


def _rounded(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _rounded(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [_rounded(value) for value in data]
    return float(f"{data:.6g}") if isinstance(data, float) else data


def _processor() -> str:
    listing = Path("/proc/cpuinfo")  # on Linux, `platform` knows only the architecture
    lines = listing.read_text().splitlines() if listing.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return names[0] if names else platform.processor() or platform.machine()
