import networkx as nx
import numpy as np
import pytest

from qcogni.city.map_files import load_map
from qcogni.city.trips import random_trips
from qcogni.envs.streets import StreetTaxiEnv
from qcogni.files import SAMPLE
from qcogni.pipeline import learn_model


@pytest.fixture(scope="session")
def nootdorp():
    """A real map with names and one-way streets: its environment, causal model and trained agent."""
    streets = load_map(SAMPLE / "nootdorp.graphml")
    env = StreetTaxiEnv(streets, random_trips(streets, 150, seed=1))
    model = learn_model(env)
    return env, model, model.agent().train(env)


@pytest.fixture(scope="session")
def as_networkx():
    def convert(streets, closed=()):
        graph = nx.DiGraph()
        graph.add_nodes_from(range(streets.junctions))
        for street in np.setdiff1d(np.arange(streets.streets), list(closed)):
            graph.add_edge(
                int(streets.tail[street]), int(streets.head[street]), weight=streets.length_m[street]
            )
        return graph

    return convert
