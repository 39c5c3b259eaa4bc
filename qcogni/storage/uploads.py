"""Copies of the files that were given to the dashboard, so that they outlive the browser tab."""

import hashlib
import os
import re
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO

from qcogni.files import home, saving

_GRACE_S = 24 * 3600


def keep(name: str, content: IO[bytes]) -> str:
    """Copy ``content`` to a folder named by its hash, and return the path."""
    content.seek(0)
    digest = hashlib.file_digest(content, "sha256").hexdigest()[:16]  # type: ignore[call-overload]
    file = _folder() / digest / safe_name(name)
    if not os.path.isfile(file):  # noqa: PTH113 - Path's own raises in a locked folder
        content.seek(0)
        with saving(file) as scratch, scratch.open("wb") as copy:
            shutil.copyfileobj(content, copy)
    with suppress(OSError):
        file.parent.touch()  # it starts the day of grace again
    return str(file)


def safe_name(name: str) -> str:
    """A file name that stays in its folder and that any file system takes."""
    return re.sub(r"[^\w .,()+-]", "_", name)[-60:].strip(" .") or "unnamed"


def remove_unused(is_used: Callable[[str], bool]) -> None:
    """Remove the copies, over a day old, whose folder's name fails ``is_used``."""
    with suppress(OSError):
        for folder in _folder().iterdir():
            if time.time() - folder.stat().st_mtime > _GRACE_S and not is_used(folder.name):
                shutil.rmtree(folder)


def _folder() -> Path:
    return home().absolute() / "uploads"
