"""Shortest paths by methods that are given the whole map."""

from collections.abc import Iterator

import networkx as nx
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from qcogni.city.streets import StreetMap
from qcogni.errors import InputError

Route = NDArray[np.int64]  #: junctions, from origin to destination

BASELINES = {"dijkstra": "Dijkstra by length", "fewest-hops": "Dijkstra by fewest hops", "a-star": "A*"}
_BATCH_CELLS = 20_000_000


def shortest_routes(
    streets: StreetMap, origins: NDArray[np.int64], destinations: NDArray[np.int64], method: str = "dijkstra"
) -> list[Route]:
    """A route for each pair, by one of `BASELINES`. Among routes with equally few hops, length plays no part."""
    if method not in BASELINES:
        raise InputError(f"There is no baseline called {method!r}. Choose from: {', '.join(BASELINES)}.")
    if method == "a-star":
        return _a_star(streets, origins, destinations)
    weights = streets.length_m if method == "dijkstra" else np.ones(streets.streets)
    graph = csr_array((weights, streets.head, streets.first_exit), shape=(streets.junctions,) * 2, copy=True)
    routes: list[Route] = [np.empty(0, np.int64)] * len(origins)
    for pairs, _, previous in search_from(graph, origins):
        for pair in pairs:
            route = [destinations[pair]]
            while route[-1] != origins[pair]:
                route.append(previous[route[-1]])
            routes[pair] = np.array(route[::-1], dtype=np.int64)
    return routes


def search_from(
    graph: csr_array, origins: NDArray[np.int64]
) -> Iterator[tuple[NDArray[np.int64], NDArray[np.float64], NDArray[np.int32]]]:
    """For each distinct origin: where it stands in ``origins``, and Dijkstra's distances and predecessors."""
    order = np.argsort(origins, kind="stable")
    sources, first = np.unique(origins[order], return_index=True)
    positions = np.split(order, first[1:])
    batch = max(1, _BATCH_CELLS // graph.shape[0])
    for start in range(0, len(sources), batch):
        found = dijkstra(graph, indices=sources[start : start + batch], return_predecessors=True)
        yield from zip(positions[start : start + batch], *found, strict=True)


def route_streets(streets: StreetMap, route: Route) -> NDArray[np.int64]:
    """The streets between a route's junctions."""
    found = streets.first_exit[route[:-1]].astype(np.int64)
    while (wrong := streets.head[found] != route[1:]).any():
        found += wrong
        if (found >= streets.first_exit[route[:-1] + 1]).any():
            raise ValueError("The route joins two junctions that no street does.")
    return found


def route_metres(streets: StreetMap, route: Route) -> float:
    return float(streets.length_m[route_streets(streets, route)].sum())


def _a_star(streets: StreetMap, origins: NDArray[np.int64], destinations: NDArray[np.int64]) -> list[Route]:
    graph = nx.DiGraph()
    graph.add_weighted_edges_from(np.rec.fromarrays([streets.tail, streets.head, streets.length_m]).tolist())
    point = streets.xy_m @ np.array([1, 1j])
    # The straight line must never overestimate, even where a map's lengths fall short of its positions.
    straight = np.abs(point[streets.head] - point[streets.tail])
    points = (point * np.min(streets.length_m[straight > 0] / straight[straight > 0], initial=1.0)).tolist()
    return [
        np.array(nx.astar_path(graph, origin, destination, lambda a, b: abs(points[a] - points[b])))
        for origin, destination in zip(origins.tolist(), destinations.tolist(), strict=True)
    ]
