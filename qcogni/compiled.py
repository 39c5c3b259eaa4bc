"""The decorator for the learner's hot loops."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from platformdirs import user_cache_path

F = TypeVar("F", bound=Callable[..., Any])

# Numba notices a change to a function's own file, but not to a function that it calls in another
# file. A cache folder named after all the compiled sources keeps an upgrade from running old code.
_SOURCES = [
    text
    for file in sorted(Path(__file__).parent.rglob("*.py"))
    if b"@compiled" in (text := file.read_bytes())
]
_CACHE = user_cache_path("qcogni", appauthor=False) / hashlib.sha256(b"".join(_SOURCES)).hexdigest()[:16]
_OPTIONS: dict[str, Any] = {
    "cache": True,
    "nogil": True,
    "error_model": "numpy",
    "forceinline": True,
    "_nrt": False,
    "no_cfunc_wrapper": True,
}


def compiled(function: F) -> F:
    """Compile ``function`` on first use, keep the result on disk, and release the GIL while it runs.

    A ``@compiled`` function cannot allocate arrays. Calls are inlined and reference counting is off,
    because copying and counting a tuple of arrays at every call costs more than the work that the call does.
    """
    users_folder = numba.config.CACHE_DIR  # type: ignore[attr-defined]
    numba.config.CACHE_DIR = str(Path(users_folder, _CACHE.name) if users_folder else _CACHE)  # type: ignore[attr-defined]
    try:
        return cast(F, numba.njit(**_OPTIONS)(function))
    finally:
        numba.config.CACHE_DIR = users_folder  # type: ignore[attr-defined]
