"""Where the product's files live, and how they are written."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_data_path

from qcogni.errors import InputError

_PACKAGE = Path(__file__).parent
#: The folder that holds ``app.py``: inside the package when installed from a wheel, beside it in a checkout.
DASHBOARD = _PACKAGE / "dashboard" if (_PACKAGE / "dashboard").is_dir() else _PACKAGE.parent
SAMPLE = DASHBOARD / "data"


def home() -> Path:
    """The folder for downloads and saved work. It may not exist yet."""
    return Path(os.environ.get("QCOGNI_HOME") or user_data_path("qcogni", appauthor=False)).expanduser()


def existing_file(path: str | Path, kind: str) -> Path:
    """Return ``path``, or refuse it if it is missing, a folder or empty. ``kind`` is e.g. "trips"."""
    file = Path(path).expanduser()
    if not file.exists():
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
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".partial-") as folder:
        scratch = Path(folder) / path.name
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
