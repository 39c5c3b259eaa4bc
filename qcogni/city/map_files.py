"""Read a street map from OSMnx GraphML or OpenStreetMap XML."""

import bz2
import gzip
import warnings
import xml.etree.ElementTree as xml
import zlib
from pathlib import Path
from typing import BinaryIO, cast

import networkx as nx

from qcogni.city.osm_xml import read_osm
from qcogni.city.streets import MAX_JUNCTIONS, StreetMap
from qcogni.errors import InputError
from qcogni.files import existing_file

#: For a compressed file also once unpacked.
MAX_MAP_BYTES = 500 * 10**6
_WANTED = "A map is OSMnx GraphML (.graphml) or OpenStreetMap XML (.osm)."


def load_map(path: str | Path) -> StreetMap:
    """Read GraphML or OSM XML, plain or packed with gzip or bzip2. The content decides, not the suffix."""
    file = existing_file(path, "map")
    _check_bytes(file.stat().st_size, file)
    try:
        with _open(file) as stream:
            kind = _root_tag(stream, file)
            _check_size(stream, file, count_nodes=kind == "graphml")
            graph = _read_graphml(stream) if kind == "graphml" else read_osm(stream, file.name)
    except InputError:
        raise
    except (xml.ParseError, OSError, EOFError, zlib.error) as error:
        raise InputError(f"The map {file.name} is damaged or cut short: {error}.") from None
    except KeyError as error:
        raise InputError(f"The map {file.name} is not valid: {error} is missing or unknown.") from None
    except (nx.NetworkXError, ValueError) as error:
        raise InputError(f"The map {file.name} is not valid: {error}.") from None
    return StreetMap.from_graph(graph, name=file.name)


def _open(file: Path) -> BinaryIO:
    with file.open("rb") as stream:
        magic = stream.read(3)
    if magic == b"BZh":
        return cast(BinaryIO, bz2.open(file))
    return cast(BinaryIO, gzip.open(file)) if magic[:2] == b"\x1f\x8b" else file.open("rb")


def _root_tag(stream: BinaryIO, file: Path) -> str:
    try:
        _, root = next(xml.iterparse(stream, events=("start",)))
    except (xml.ParseError, LookupError) as error:
        raise InputError(f"{file.name} is not a map, because it is not XML ({error}). {_WANTED}") from None
    tag: str = root.tag.rpartition("}")[2]
    if tag not in ("graphml", "osm"):
        raise InputError(f"{file.name} is not a map: it is an XML file of the kind <{tag}>. {_WANTED}")
    return tag


def _check_bytes(size: int, file: Path) -> None:
    if size > MAX_MAP_BYTES:
        raise InputError(f"{file.name} holds more than {MAX_MAP_BYTES / 1e6:g} MB, the limit for a map.")


def _check_size(stream: BinaryIO, file: Path, *, count_nodes: bool) -> None:
    """Refuse a map that is too large after one quick pass, instead of after parsing it."""
    stream.seek(0)
    nodes = 0
    while chunk := stream.read(1 << 22):
        _check_bytes(stream.tell(), file)
        nodes += chunk.count(b"<node ")
        if count_nodes and nodes > MAX_JUNCTIONS:
            raise InputError(f"{file.name} has more than {MAX_JUNCTIONS:,} junctions, the limit for a map.")
    stream.seek(0)


def _read_graphml(stream: BinaryIO) -> nx.MultiDiGraph:
    """NetworkX reads it as well as OSMnx does, and imports in a fraction of the time."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # about attributes with no type
        return nx.read_graphml(stream, force_multigraph=True)
