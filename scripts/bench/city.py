"""A generated city, for measuring at sizes that no test file has."""

import math

import networkx as nx
import numpy as np

from qcogni.city.streets import METRES_PER_DEGREE, StreetMap

_BLOCK_M = 110


def city_graph(junctions: int, seed: int = 0) -> nx.MultiDiGraph:
    """An uneven grid over Queens, with gaps, one-way streets and bends. Nearly all of it is strongly connected."""
    rng, side = np.random.default_rng(seed), math.ceil(math.sqrt(junctions))
    xy = np.stack(np.divmod(np.arange(side * side), side), axis=1) + rng.uniform(-0.3, 0.3, (side * side, 2))
    xy = (xy - side / 2) * _BLOCK_M
    degrees = xy / METRES_PER_DEGREE / [math.cos(math.radians(40.75)), 1] + [-73.92, 40.75]
    graph = nx.MultiDiGraph(crs="epsg:4326", name=f"generated city of {side * side:,} junctions")
    graph.add_nodes_from((node, {"x": x, "y": y}) for node, (x, y) in enumerate(degrees.tolist()))
    for one, other in nx.grid_2d_graph(side, side).edges:
        if rng.random() < 0.08:
            continue
        line, kind = (one[0], "Avenue") if one[0] == other[0] else (one[1], "Street")
        u, v = one[0] * side + one[1], other[0] * side + other[1]
        street = {"length": math.dist(xy[u], xy[v]) * rng.uniform(1, 1.15), "name": f"{kind} {line + 1}"}
        ways = [(u, v)] if line % 4 == 1 else [(v, u)] if line % 4 == 3 else [(u, v), (v, u)]
        graph.add_edges_from(ways, **street)
    return graph


def generated_city(junctions: int, seed: int = 0) -> StreetMap:
    return StreetMap.from_graph(city_graph(junctions, seed))
