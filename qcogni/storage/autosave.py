"""Each browser tab's work, written at every change.

A file only ever has one writer: a tab that resumes from a file saves its own changes to a new one. So tabs
need no locks, and none can overwrite another's work.
"""

import io
import re
import secrets
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from qcogni.city.download import fetched_default
from qcogni.city.snapshots import reading
from qcogni.errors import InputError
from qcogni.files import home, saving
from qcogni.storage import uploads
from qcogni.storage.archives import members_of, read_value, write_archive
from qcogni.storage.project import VERSION, Work
from qcogni.study.choices import Choices
from qcogni.study.data import Data, TripFilter
from qcogni.study.runs import Run

#: A file is removed only when it is older than this and not among that many of the newest.
KEEP_DAYS, KEEP_NEWEST = 30, 20


class Saved(msgspec.Struct):
    version: int
    time: float
    choices: Choices
    runs: tuple[str, ...]  #: a kept file each, because runs are large and seldom change
    project: str | None
    data_chosen: float  #: when the analyst last chose data; 0 if never


class Autosave:
    """One tab's. ``name`` is the file that holds its work, if any does yet."""

    def __init__(self) -> None:
        self.name: str | None = None
        self.project: str | None = None
        self.error: str | None = None  #: why the last save failed
        self._mine = False
        self._data, self._data_chosen = Data(), 0.0
        self._run_files: dict[Run, str] = {}

    def resume(self, wanted: str | None = None) -> Work:
        """The work in the file ``wanted``, or else the latest. A download that is newer than it supplies the data."""
        names = _names()
        saved, remarks = None, []
        for name in sorted(names, key=lambda name: name != wanted):
            if saved := _read(name):
                self.name, self._mine = name, False
                break
            remarks = ["Some autosaved work cannot be read, and was passed over."]
        saved = saved or Saved(VERSION, 0, Choices(), (), None, 0)
        choices, self._data_chosen = saved.choices, saved.data_chosen
        keeps_its_data = wanted and self.name == wanted and saved.data_chosen
        if not keeps_its_data and (fetched := fetched_default()) and fetched.finished > saved.data_chosen:
            data = Data.downloaded(fetched)
            if data != choices.data or saved.time < fetched.finished:
                choices = replace(choices, data=data, trip_filter=TripFilter.for_download(fetched))
        self._data, self.project, self._run_files = choices.data, saved.project, {}
        for file in saved.runs:
            try:
                with reading(file) as archive:
                    self._run_files[read_value(archive, "run", Run)] = file
            except InputError:
                remarks.append("An autosaved training run cannot be read, and was left out.")
        return Work(choices, tuple(self._run_files), self.project, tuple(dict.fromkeys(remarks)))

    def start_over(self, project: str | None) -> None:
        """Leave the present file as it is, because other work is about to take this tab's place."""
        self._mine, self.project, self._data_chosen = False, project, time.time()

    def save(self, choices: Choices, runs: tuple[Run, ...]) -> None:
        """It never raises: `error` says if it failed."""
        if choices.data != self._data:
            self._data, self._data_chosen = choices.data, time.time()
        name = self.name if self.name and self._mine else secrets.token_hex(5)
        try:
            self._run_files = {run: self._run_files.get(run) or _keep(run) for run in runs}
            files = tuple(self._run_files.values())
            saved = Saved(VERSION, time.time(), choices, files, self.project, self._data_chosen)
            with saving(_file(name)) as scratch:
                scratch.write_bytes(msgspec.json.encode(saved))
        except InputError as error:
            self.error = str(error)
            return
        if not self._mine:
            _tidy()
        self.name, self._mine, self.error = name, True, None


def history() -> Iterator[tuple[str, Saved]]:
    """The readable files by name, newest first."""
    return ((name, saved) for name in _names() if (saved := _read(name)))


def _file(name: str) -> Path:
    return home() / "autosave" / f"{name}.json"


def _names() -> list[str]:
    changed = {}
    with suppress(OSError):
        for file in _file("").parent.iterdir():
            with suppress(OSError):  # another tab may be tidying
                if re.fullmatch(r"[0-9a-f]{10}\.json", file.name):
                    changed[file.stem] = file.stat().st_mtime_ns
    return sorted(changed, key=changed.__getitem__, reverse=True)


def _read(name: str) -> Saved | None:
    try:
        saved = msgspec.json.decode(_file(name).read_bytes(), type=Saved)
    except (OSError, ValueError, msgspec.DecodeError):
        return None
    return saved if saved.version == VERSION else None


def _keep(run: Run) -> str:
    content = io.BytesIO()
    write_archive(content, members_of("run", run))
    return uploads.keep("run.zip", content)


def _tidy() -> None:
    with suppress(OSError):
        for name in _names()[KEEP_NEWEST:]:
            if time.time() - _file(name).stat().st_mtime > KEEP_DAYS * 24 * 3600:
                _file(name).unlink()
        texts = b"".join(_file(name).read_bytes() for name in _names())
        uploads.remove_unused(lambda folder: folder.encode() in texts)
