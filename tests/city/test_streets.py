import math

import networkx as nx
import numpy as np
import pytest
import shapely

from qcogni.city.streets import StreetMap
from qcogni.errors import InputError
from tests.city import toy_city


def pair(**attributes):
    """Two junctions 111 m apart. The street from 1 to 2 has the given attributes."""
    graph = nx.MultiDiGraph()
    graph.add_nodes_from([(1, {"x": -73.9, "y": 40.7}), (2, {"x": -73.9, "y": 40.701})])
    graph.add_edge(1, 2, **attributes)
    graph.add_edge(2, 1, length=120)
    return graph


def test_exits_run_clockwise_from_north(grid):
    junction = list(grid.node_ids).index(toy_city.node_id(3, 3))
    exits = slice(grid.first_exit[junction], grid.first_exit[junction + 1])
    assert list(grid.node_ids[grid.head[exits]]) == [
        toy_city.node_id(*p) for p in [(3, 4), (4, 3), (3, 2), (2, 3)]
    ]
    assert (grid.tail[exits] == junction).all()
    assert (grid.junctions, grid.streets, grid.first_exit[-1]) == (96, 340, 340)


def test_local_metres_agree_with_lengths(grid):
    straight = np.linalg.norm(grid.xy_m[grid.head] - grid.xy_m[grid.tail], axis=1)
    assert straight == pytest.approx(grid.length_m, rel=1e-3)
    assert set(grid.length_m.round()) == {168, 222}


def test_loops_go_and_the_shortest_parallel_street_stays_with_its_name_and_shape():
    bend = [(-73.9, 40.7), (-73.8999, 40.7005), (-73.9, 40.701)]
    graph = pair(length=300, name="Long Way")
    graph.add_edge(1, 2, length=115, name="Short Cut", geometry=shapely.LineString(bend[::-1]))
    graph.add_edge(1, 1, length=5)
    streets = StreetMap.from_graph(graph)
    assert list(streets.length_m) == [115, 120]
    assert streets.names == ("Short Cut", "")
    assert streets.shapes[0].tolist() == [list(point) for point in bend]


def test_dead_ends_and_islands_are_dropped_and_counted():
    graph = pair()
    graph.add_nodes_from([3, 4], x=-73.91, y=40.7)
    graph.add_edge(2, 3)
    streets = StreetMap.from_graph(graph)
    assert (list(streets.node_ids), streets.dropped_junctions) == ([1, 2], 2)


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        (["B St", "A Ave"], "A Ave / B St"),
        ("['B St', \"O'Neil\"]", "B St / O'Neil"),
        ("[old] Road", "[old] Road"),
        ("['unclosed", "['unclosed"),
        (math.nan, ""),
    ],
)
def test_names(name, shown):
    assert StreetMap.from_graph(pair(name=name)).names[0] == shown


def test_a_missing_length_is_measured():
    assert StreetMap.from_graph(pair()).length_m[0] == pytest.approx(111.195, abs=0.001)


def test_an_undirected_graph_keeps_its_one_way_streets():
    graph = nx.MultiGraph(pair())
    graph.add_node(3, x=-73.899, y=40.7)
    graph.add_edge(2, 3)
    graph.add_edge(1, 3, oneway=True, **{"from": 3, "to": 1})
    streets = StreetMap.from_graph(graph)
    assert set(zip(streets.tail, streets.head, strict=True)) == {(0, 1), (1, 0), (1, 2), (2, 1), (2, 0)}


def test_the_fingerprint_follows_content_not_the_name():
    def fingerprint(name, **attributes):
        return StreetMap.from_graph(pair(**attributes), name).fingerprint

    assert fingerprint("a", length=111) == fingerprint("b", length=111) != fingerprint("a", length=112)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda g: g.add_edge(1, 2, length=-3), "from node 1 to 2 has the length -3"),
        (lambda g: g.add_edge(1, 2, length="12,5"), "has the length '12,5'"),
        (lambda g: g.add_edge(1, 2, geometry="a curve"), "'a curve' is not a line"),
        (lambda g: g.add_node(3), "node 3 has no usable position"),
        (lambda g: g.add_node("n3", x=0, y=0), "'n3' is not a whole number"),
        (lambda g: g.add_node(3, x=591000, y=4511000), "needs its coordinate system"),
        (lambda g: g.graph.update(crs="flat earth"), "unknown coordinate system 'flat earth'"),
        (lambda g: g.remove_edge(2, 1), "no two junctions"),
        (lambda g: g.clear(), "no streets"),
    ],
)
def test_refusals(change, message):
    graph = pair()
    change(graph)
    with pytest.raises(InputError, match=message):
        StreetMap.from_graph(graph)
