"""A street map as plain arrays: junctions, and the directed streets between them."""

from __future__ import annotations

import ast
import hashlib
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from qcogni.errors import InputError

if TYPE_CHECKING:
    import networkx as nx

Floats = NDArray[np.float64]

#: The radius that OSMnx measures lengths with, so that straight lines and street lengths agree.
EARTH_RADIUS_M = 6_371_009.0
METRES_PER_DEGREE = math.radians(EARTH_RADIUS_M)
MAX_JUNCTIONS = 200_000


@dataclass(frozen=True, eq=False)
class StreetMap:
    """The largest part of a map in which every junction can be reached from every other.

    A *junction* is an index into ``node_ids``, ``lon`` and ``lat``. A *street* is an index into ``tail``,
    ``head``, ``length_m``, ``names`` and ``shapes``, and can be driven from its tail to its head only.
    Streets are sorted by tail, and within a junction clockwise from north. There are no loops, and at most
    one street (the shortest) from one junction to another.
    """

    name: str
    from_osm: bool  #: whether a drawing of this map needs the OpenStreetMap credit
    node_ids: NDArray[np.int64]
    lon: Floats
    lat: Floats
    tail: NDArray[np.int32]
    head: NDArray[np.int32]
    length_m: Floats
    names: tuple[str, ...]
    shapes: tuple[Floats, ...]  #: per street, (k, 2) longitudes and latitudes from tail to head
    dropped_junctions: int

    @property
    def junctions(self) -> int:
        return len(self.node_ids)

    @property
    def streets(self) -> int:
        return len(self.tail)

    @cached_property
    def first_exit(self) -> NDArray[np.int32]:
        """The streets that leave junction ``j`` are ``first_exit[j]`` up to ``first_exit[j + 1]``."""
        return np.searchsorted(self.tail, np.arange(self.junctions + 1)).astype(np.int32)

    @cached_property
    def xy_m(self) -> Floats:
        """Each junction in metres east and north of the map's centre."""
        return self.to_metres(self.lon, self.lat)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the junctions and streets. The map's name does not count."""
        digest = hashlib.sha256()
        for part in (self.node_ids, self.lon, self.lat, self.tail, self.head, self.length_m, *self.shapes):
            digest.update(np.asarray(part).tobytes())
        digest.update("\0".join(self.names).encode())
        return digest.hexdigest()[:16]

    def to_metres(self, lon: ArrayLike, lat: ArrayLike) -> Floats:
        """Points in the frame of ``xy_m``, which is flat and so suits a city, not a country."""
        lon0, lat0 = self.lon.mean(), self.lat.mean()
        east = (np.asarray(lon, dtype=float) - lon0) * math.cos(math.radians(lat0))
        return np.asarray(np.column_stack([east, np.asarray(lat, dtype=float) - lat0]) * METRES_PER_DEGREE)

    @classmethod
    def from_graph(cls, graph: nx.MultiDiGraph, name: str = "street map") -> StreetMap:
        """Convert an OSMnx graph, projected or not. ``name`` is used if the graph has none.

        Attributes may still be the text that GraphML stores. A street with no ``length`` is measured along
        its shape.
        """
        name = str(graph.graph.get("name") or name)
        if len(graph) > MAX_JUNCTIONS:
            raise InputError(f"{name} has {len(graph):,} junctions, and the limit is {MAX_JUNCTIONS:,}.")
        node_ids, points = _junctions(graph, name)
        index = {node: junction for junction, node in enumerate(graph)}
        edges = [(index[u], index[v], data) for u, v, data in _directed_edges(graph) if u != v]
        if not edges:
            raise InputError(f"{name} has no streets.")
        tail, head = np.array([edge[:2] for edge in edges]).T
        shapes = _shapes([data.get("geometry") for *_, data in edges], points[tail], points[head], name)
        points, *shapes = _to_degrees([points, *shapes], graph.graph.get("crs"), name)

        length_m = np.empty(len(edges))
        for street, (u, v, data) in enumerate(edges):
            given = data.get("length")
            length_m[street] = _measure_m(shapes[street]) if _is_blank(given) else _number(given)
            if not 0 <= length_m[street] < math.inf:
                raise InputError(
                    f"In {name}, the street from node {node_ids[u]} to {node_ids[v]} has the length "
                    f"{given!r}. A length is a number of metres, zero or more."
                )

        on_map = largest_part(tail, head, len(points))
        if on_map.sum() < 2:
            raise InputError(f"{name} has no two junctions that can each be reached from the other.")
        kept = np.lexsort((length_m, head, tail))
        kept = kept[np.unique(tail[kept] * len(points) + head[kept], return_index=True)[1]]
        kept = kept[on_map[tail[kept]] & on_map[head[kept]]]
        kept = kept[np.lexsort(([_bearing(shapes[street]) for street in kept], tail[kept]))]
        junction = (np.cumsum(on_map) - 1).astype(np.int32)
        return cls(
            name=name,
            from_osm="street skeleton" not in str(graph.graph.get("name", "")).lower(),
            node_ids=node_ids[on_map],
            lon=points[on_map, 0],
            lat=points[on_map, 1],
            tail=junction[tail[kept]],
            head=junction[head[kept]],
            length_m=length_m[kept],
            names=tuple(_street_name(edges[street][2].get("name")) for street in kept),
            shapes=tuple(shapes[street] for street in kept),
            dropped_junctions=int((~on_map).sum()),
        )


def _directed_edges(graph: nx.MultiDiGraph) -> Iterator[tuple[Any, Any, dict[str, Any]]]:
    """An undirected edge runs both ways, unless OSMnx has noted which way a one-way street goes."""
    directed = graph.is_directed()
    for u, v, data in graph.edges(data=True):
        if directed:
            yield u, v, data
            continue
        start = str(data.get("from")) if str(data.get("oneway")) == "True" else None
        yield from ((a, b, data) for a, b in ((u, v), (v, u)) if str(b) != start)


def _is_blank(value: object) -> bool:
    """Absent, or the NaN that a round trip through a GeoDataFrame leaves."""
    return value is None or (isinstance(value, str | float) and str(value) in ("", "nan"))


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        return math.nan


def _junctions(graph: nx.MultiDiGraph, name: str) -> tuple[NDArray[np.int64], Floats]:
    node_ids, points = np.empty(len(graph), np.int64), np.empty((len(graph), 2))
    for junction, (node, data) in enumerate(graph.nodes(data=True)):
        try:
            node_ids[junction] = int(str(node))
        except (ValueError, OverflowError):
            raise InputError(
                f"In {name}, the node id {node!r} is not a whole number, as OSMnx's are."
            ) from None
        x, y = data.get("x"), data.get("y")
        points[junction] = _number(x), _number(y)
        if not np.isfinite(points[junction]).all():
            raise InputError(f"In {name}, node {node} has no usable position: x is {x!r} and y is {y!r}.")
    return node_ids, points


def _shapes(geometries: list[Any], starts: Floats, ends: Floats, name: str) -> list[Floats]:
    shapes = list(np.stack([starts, ends], axis=1))
    for street, geometry in enumerate(geometries):
        if _is_blank(geometry):
            continue
        line = shapely.from_wkt(geometry, on_invalid="ignore") if isinstance(geometry, str) else geometry
        shape = shapely.get_coordinates(line)
        if len(shape) < 2 or not np.isfinite(shape).all():
            raise InputError(f"In {name}, the street geometry {str(geometry)[:60]!r} is not a line.")
        # Both directions of a street may share one geometry.
        backwards = math.dist(shape[-1], starts[street]) < math.dist(shape[0], starts[street])
        shapes[street] = shape[::-1] if backwards else shape
    return shapes


def _to_degrees(parts: list[Floats], crs: object, name: str) -> list[Floats]:
    points = np.concatenate(parts)
    if crs is not None and not re.fullmatch(r"\W*(init\W+)?epsg:4326\W*", str(crs).lower()):
        from pyproj import Transformer
        from pyproj.exceptions import ProjError

        try:
            transformer = Transformer.from_crs(crs, 4326, always_xy=True)
        except ProjError:
            raise InputError(f"{name} has the unknown coordinate system {str(crs)[:80]!r}.") from None
        points = np.column_stack(transformer.transform(*points.T))
    outside = ~(np.abs(points) <= (180, 90)).all(axis=1)
    if outside.any():
        x, y = np.concatenate(parts)[outside.argmax()]
        raise InputError(
            f"In {name}, the position ({x}, {y}) is not a longitude and latitude. "
            "A projected graph needs its coordinate system in the graph attribute 'crs'."
        )
    return np.split(points, np.cumsum([len(part) for part in parts[:-1]]))


def largest_part(tail: NDArray[Any], head: NDArray[Any], junctions: int) -> NDArray[np.bool_]:
    """Which junctions are in the largest part where each can be reached from every other."""
    adjacency = csr_array((np.ones(len(tail)), (tail, head)), shape=(junctions, junctions))
    _, part = connected_components(adjacency, connection="strong")
    return np.asarray(part == np.bincount(part).argmax())


def _measure_m(shape: Floats) -> float:
    east, north = np.diff(shape, axis=0).T
    return float(np.hypot(east * math.cos(math.radians(shape[0, 1])), north).sum() * METRES_PER_DEGREE)


def _bearing(shape: Floats) -> float:
    """Degrees clockwise from north in which a street sets off."""
    (lon, lat), *rest = shape.tolist()
    to_lon, to_lat = next((point for point in rest if point != [lon, lat]), (lon, lat))
    degrees = math.degrees(math.atan2((to_lon - lon) * math.cos(math.radians(lat)), to_lat - lat))
    return round(degrees, 3) % 360  # rounded, so that due north stays first after a projection


def _street_name(value: Any) -> str:
    if isinstance(value, str) and value.startswith(("['", '["')):  # a list, as GraphML stores it
        try:
            value = ast.literal_eval(value)
        except (ValueError, SyntaxError, TypeError):
            return str(value)
    if isinstance(value, list | tuple | set):
        # OSMnx collects the names in a set, so their order means nothing and changes between downloads.
        return " / ".join(sorted({str(part) for part in value if not _is_blank(part)}))
    return "" if _is_blank(value) else str(value)
