"""Described environments by name, for the dashboard and the command line."""

import importlib.util
import os
import re
import runpy
import sys
import threading
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import cache
from typing import NamedTuple

from qcogni.envs.described import Described
from qcogni.envs.rainy_taxi import rainy_taxi
from qcogni.errors import InputError
from qcogni.files import existing_file

FILES_VARIABLE = "QCOGNI_ENVS"  #: Python files that call `register`, separated as in PATH
_TAKEN = ("streets", "taxi", "grid", "trips", "rainy-taxi", "doorkey")


class Entry(NamedTuple):
    title: str
    make: Callable[[], Described]  #: always returns the same environment


def _door_key() -> Described:
    from qcogni.envs.door_key import door_key

    return door_key()


_entries = {"rainy-taxi": Entry("Rainy Taxi", cache(rainy_taxi))}
if importlib.util.find_spec("minigrid"):
    _entries["doorkey"] = Entry("MiniGrid DoorKey", cache(_door_key))
_loading = threading.RLock()


def register(name: str, env: Described) -> None:
    """Offer ``env`` on the Causal graph and Training pages, and as ``--env name``."""
    if not re.fullmatch(r"[a-z0-9][a-z0-9-]*", name):
        raise InputError(f"An environment's name is lower-case letters, digits and hyphens, unlike {name!r}.")
    if name in _TAKEN:
        raise InputError(f"The name {name!r} belongs to one of Q-Cogni's own environments. Choose another.")
    if not isinstance(env, Described):
        raise InputError(f"Register a qcogni.Described environment, not a {type(env).__name__}.")
    _entries[name] = Entry(env.task.title, lambda: env)


def registered() -> dict[str, Entry]:
    """Every registered environment. The files in `FILES_VARIABLE` are run the first time."""
    with _loading:
        for path in filter(None, os.environ.get(FILES_VARIABLE, "").split(os.pathsep)):
            _run(path)
        return dict(_entries)


@cache
def _run(path: str) -> None:
    file, before = existing_file(path, FILES_VARIABLE), dict(_entries)
    sys.path.append(str(file.resolve().parent))  # so that it can import the modules beside it
    try:
        with redirect_stdout(sys.stderr):  # standard output is for a command's own result
            runpy.run_path(str(file))
    except (Exception, SystemExit) as error:
        raise InputError(
            f"{file.name}, in {FILES_VARIABLE}, failed. {type(error).__name__}: {error}"
        ) from error
    if _entries == before:
        raise InputError(f"{file.name}, in {FILES_VARIABLE}, never calls qcogni.register(name, env).")
