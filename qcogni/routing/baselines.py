"""Shortest paths by methods that are given the whole map."""

import logging
from collections.abc import Collection, Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, dijkstra

from qcogni.city.streets import StreetMap
from qcogni.errors import InputError

Junctions = NDArray[np.int64]  #: a route is these, from origin to destination

BASELINES = {"dijkstra": "Dijkstra by length", "fewest-hops": "Dijkstra by fewest hops", "a-star": "A*"}
_BATCH_CELLS = 20_000_000


def shortest_routes(
    streets: StreetMap,
    origins: Junctions,
    destinations: Junctions,
    method: str = "dijkstra",
    *,
    closed: Collection[int] = (),
) -> list[Junctions]:
    """A route for each pair, by one of `BASELINES`. It is empty if the ``closed`` streets leave none.

    Among routes with equally few hops, length plays no part.
    """
    graph = _graph(streets, method, closed)
    if method == "a-star":
        return list(_a_star(streets, graph, origins, destinations))
    routes = [[destination] for destination in destinations.tolist()]
    for pairs, street in _trace_back(streets, graph, origins, destinations, method):
        for pair, junction in zip(pairs.tolist(), streets.tail[street].tolist(), strict=True):
            routes[pair].append(junction)
    return [
        np.array(route[::-1] if route[-1] == origin else [], np.int64)
        for route, origin in zip(routes, origins.tolist(), strict=True)
    ]


def shortest_metres(
    streets: StreetMap,
    origins: Junctions,
    destinations: Junctions,
    method: str = "dijkstra",
    *,
    closed: Collection[int] = (),
) -> NDArray[np.float64]:
    """The lengths of `shortest_routes`, and NaN where there is none."""
    graph = _graph(streets, method, closed)
    if method == "a-star":
        return np.array(
            [route_metres(streets, way) for way in _a_star(streets, graph, origins, destinations)]
        )
    metres, reached = np.zeros(len(origins)), origins == destinations
    for pairs, street in _trace_back(streets, graph, origins, destinations, method):
        metres[pairs] += streets.length_m[street]
        reached[pairs] = True
    return np.where(reached, metres, np.nan)


def batches(
    origins: Junctions, places: int
) -> Iterator[tuple[Junctions, NDArray[np.intp], NDArray[np.intp]]]:
    """The distinct origins, as many at a time as can be searched from within memory.

    Yields those, the positions in ``origins`` that they serve, and which of them serves each.
    """
    sources, row = np.unique(origins, return_inverse=True)
    batch = max(1, _BATCH_CELLS // places)
    for first in range(0, len(sources), batch):
        if first:
            logging.getLogger(__name__).info(
                f"  searched the map from {first:,} of {len(sources):,} junctions"
            )
        pairs = np.flatnonzero((first <= row) & (row < first + batch))
        yield sources[first : first + batch], pairs, row[pairs] - first


def streets_between(streets: StreetMap, tails: Junctions, heads: Junctions) -> NDArray[np.int64]:
    """The street from each of ``tails`` to the junction at the same position in ``heads``."""
    found = streets.first_exit[tails].astype(np.int64)
    while (wrong := streets.head[found] != heads).any():
        found += wrong
        if (found >= streets.first_exit[tails + 1]).any():
            raise ValueError("The route joins two junctions that no street does.")
    return found


def route_metres(streets: StreetMap, route: Junctions) -> float:
    if not len(route):
        return np.nan
    return float(streets.length_m[streets_between(streets, route[:-1], route[1:])].sum())


def _graph(streets: StreetMap, method: str, closed: Collection[int]) -> csr_array:
    if method not in BASELINES:
        raise InputError(f"There is no baseline called {method!r}. Choose from: {', '.join(BASELINES)}.")
    metres, tail, head = (
        np.delete(part, list(closed)) for part in (streets.length_m, streets.tail, streets.head)
    )
    return csr_array((metres, (tail, head)), shape=(streets.junctions,) * 2)


def _trace_back(
    streets: StreetMap, graph: csr_array, origins: Junctions, destinations: Junctions, method: str
) -> Iterator[tuple[NDArray[np.intp], NDArray[np.int64]]]:
    """Walk all routes backwards together. Yields the pairs that are still under way, and their next streets."""
    for sources, pairs, rows in batches(origins, streets.junctions):
        if method == "fewest-hops":  # Dijkstra with every street counting 1 is a breadth-first search
            previous = np.array([breadth_first_order(graph, source)[1] for source in sources])
        else:
            previous = dijkstra(graph, indices=sources, return_predecessors=True)[1]
        here = destinations[pairs]
        while (going := previous[rows, here] >= 0).any():
            pairs, rows, here = pairs[going], rows[going], here[going]
            before = previous[rows, here].astype(np.int64)
            yield pairs, streets_between(streets, before, here)
            here = before


def _a_star(
    streets: StreetMap, matrix: csr_array, origins: Junctions, destinations: Junctions
) -> Iterator[Junctions]:
    import networkx as nx

    graph = nx.from_scipy_sparse_array(matrix, create_using=nx.DiGraph)
    point = streets.xy_m @ np.array([1, 1j])
    # The straight line must never overestimate, even where a map's lengths fall short of its positions.
    straight = np.abs(point[streets.head] - point[streets.tail])
    points = (point * np.min(streets.length_m[straight > 0] / straight[straight > 0], initial=1.0)).tolist()
    for origin, destination in zip(origins.tolist(), destinations.tolist(), strict=True):
        try:
            yield np.array(nx.astar_path(graph, origin, destination, lambda a, b: abs(points[a] - points[b])))
        except nx.NetworkXNoPath:
            yield np.zeros(0, np.int64)
