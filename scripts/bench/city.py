"""A generated city, for measuring at sizes that no test file has."""

import math
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

from qcogni.city.streets import METRES_PER_DEGREE
from qcogni.city.trips import METRES_PER_MILE
from qcogni.study.data import Data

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


def write_city(folder: Path, junctions: int, trips: int, seed: int = 0) -> Data:
    """The city as GraphML, and a month of trips on it as a TLC file with coordinates."""
    graph, rng = city_graph(junctions, seed), np.random.default_rng(seed)
    lon_lat = np.array([(node["x"], node["y"]) for node in graph.nodes.values()])
    start, end = lon_lat[rng.integers(len(lon_lat), size=(2, trips))]
    metres = np.abs(start - end).sum(axis=1) * METRES_PER_DEGREE * 0.9
    picked_up = pd.Timestamp("2015-01-01") + pd.to_timedelta(rng.integers(31 * 86400, size=trips), "s")
    seconds = (60 + metres / 5 * rng.lognormal(0, 0.2, trips)).round()
    table = {
        "tpep_pickup_datetime": picked_up,
        "tpep_dropoff_datetime": picked_up + pd.to_timedelta(seconds, "s"),
        "trip_distance": (metres / METRES_PER_MILE).round(2),
    }
    for name, points in (("pickup", start), ("dropoff", end)):
        table[f"{name}_longitude"], table[f"{name}_latitude"] = points.T
    streets_file, trips_file = folder / f"city-{junctions}.graphml", folder / f"trips-{junctions}.csv"
    nx.write_graphml(graph, streets_file)
    pd.DataFrame(table).to_csv(trips_file, index=False)
    return Data(str(streets_file), (str(trips_file),))
