"""Plain data in a zip archive: one JSON member, and an ``.npy`` member for each array that it names."""

import zipfile
from functools import cache
from typing import IO, Any, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from qcogni.city.snapshots import Members, read_array

T = TypeVar("T")


def members_of(name: str, value: object) -> Members:
    """``value`` as the member ``<name>.json``, with its arrays beside it."""
    members: Members = {}

    def set_aside(part: object) -> object:
        if isinstance(part, np.generic):
            return part.item()
        if not isinstance(part, np.ndarray):
            raise NotImplementedError(f"{type(part).__name__} is not plain data.")
        members[member := f"{name}/{len(members)}"] = part
        return member

    text = msgspec.json.format(msgspec.json.encode(value, enc_hook=set_aside))
    return {f"{name}.json": text} | members


def read_value(archive: zipfile.ZipFile, name: str, kind: type[T]) -> T:
    """The value that `members_of` wrote, checked against ``kind``."""

    @cache  # so that naming one array many times does not multiply the memory
    def array(member: str) -> NDArray[Any]:
        return read_array(archive, member)

    return msgspec.json.decode(
        archive.read(f"{name}.json"), type=kind, dec_hook=lambda _, named: array(str(named))
    )


def write_archive(file: IO[bytes], members: Members) -> None:
    """The same members give the same bytes."""
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            is_text = isinstance(content, bytes)
            with archive.open(name if is_text else f"{name}.npy", "w", force_zip64=not is_text) as member:
                if isinstance(content, bytes):
                    member.write(content)
                else:
                    np.lib.format.write_array(member, content, allow_pickle=False)
