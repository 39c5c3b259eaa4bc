import networkx as nx
import numpy as np
import pytest

from qcogni.errors import InputError
from qcogni.routing.baselines import BASELINES, shortest_metres, shortest_routes
from qcogni.routing.lines import route_line


@pytest.mark.parametrize("closures", [0, 60])
@pytest.mark.parametrize("method", BASELINES)
def test_baselines_agree_with_networkx(nootdorp, as_networkx, method, closures):
    env = nootdorp[0]
    closed = set(np.random.default_rng(0).choice(env.streets.streets, closures).tolist())
    graph, (_, origins, destinations) = as_networkx(env.streets, closed), env.world.starts.T
    routes = shortest_routes(env.streets, origins, destinations, method, closed=closed)
    metres = shortest_metres(env.streets, origins, destinations, method, closed=closed)
    assert np.isnan(metres).any() == bool(closures)
    for origin, destination, route, length in zip(origins, destinations, routes, metres, strict=True):
        if not nx.has_path(graph, origin, destination):
            assert len(route) == 0 and np.isnan(length)
            continue
        assert (route[0], route[-1]) == (origin, destination)
        assert length == pytest.approx(nx.path_weight(graph, route.tolist(), "weight"))
        if method == "fewest-hops":
            assert len(route) - 1 == nx.shortest_path_length(graph, origin, destination)
        else:
            assert length == pytest.approx(nx.dijkstra_path_length(graph, origin, destination))


def test_an_unknown_baseline_is_refused(nootdorp):
    with pytest.raises(InputError, match="no baseline called 'best'"):
        shortest_routes(nootdorp[0].streets, np.array([0]), np.array([1]), "best")


def test_a_drawn_route_follows_the_bends_of_its_streets(nootdorp):
    streets, ends = nootdorp[0].streets, nootdorp[0].world.starts[:1, 1:].T
    [route], [metres] = shortest_routes(streets, *ends), shortest_metres(streets, *ends)
    line = streets.to_metres(*route_line(streets, route).T)
    assert len(line) > len(route)
    assert np.hypot(*np.diff(line, axis=0).T).sum() == pytest.approx(metres, rel=0.005)
