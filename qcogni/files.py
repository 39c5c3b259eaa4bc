"""Where the product's files live, and how they are written."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_data_path

from qcogni.errors import InputError

_PACKAGE = Path(__file__).parent
#: The folder that holds ``app.py``: inside the package when installed from a wheel, beside it in a checkout.
DASHBOARD = _PACKAGE / "dashboard" if (_PACKAGE / "dashboard").is_dir() else _PACKAGE.parent
SAMPLE = DASHBOARD / "data"
_SCRATCH = ".qcogni-partial-"


def home() -> Path:
    """The folder for downloads and saved work. It may not exist yet."""
    return Path(os.environ.get("QCOGNI_HOME") or user_data_path("qcogni", appauthor=False)).expanduser()


def typed_path(path: str | Path) -> Path:
    """A path as a user gave it, with ``~`` expanded."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 - Path's own raises on an unknown user


def existing_file(path: str | Path, kind: str) -> Path:
    """Return ``path``, or refuse it if it is missing, a folder or empty. ``kind`` is e.g. "trips"."""
    file = typed_path(path)
    if not os.path.exists(file):  # noqa: PTH110 - Path's own raises on a name too long, or in a locked folder
        raise InputError(f"The {kind} file {file} does not exist.")
    if file.is_dir():
        raise InputError(f"{file} is a folder, not a {kind} file.")
    if not os.access(file, os.R_OK):
        raise InputError(f"The {kind} file {file} cannot be read: permission denied.")
    if file.stat().st_size == 0:
        raise InputError(f"The {kind} file {file.name} is empty.")
    return file


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes ``path`` only if the block ends normally."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with suppress(OSError):  # a killed process leaves its scratch folder; a recent one may still be in use
        for left in path.parent.glob(f"{_SCRATCH}*"):
            if time.time() - left.stat().st_mtime > 24 * 3600:
                shutil.rmtree(left)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=_SCRATCH) as folder:
        scratch = Path(folder) / path.name
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)


@contextmanager
def saving(path: str | Path) -> Iterator[Path]:
    """`replacing`, with a refusal in plain words if the file cannot be written."""
    try:
        with replacing(typed_path(path)) as scratch:
            yield scratch
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror or error}.") from None
