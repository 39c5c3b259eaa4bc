from dataclasses import replace

import numpy as np
import pyagrum as gum
import pydot
import pytest

from qcogni.causal.constraints import Constraints
from qcogni.causal.export import to_bif, to_dot
from qcogni.causal.network import Network
from qcogni.causal.notears import discover
from qcogni.causal.patterns import Patterns
from qcogni.causal.structure import Edge, Structure

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:pydot")

AWKWARD = ('say "hi" -> x', "table", "7\\", "a\nb", "a b")


def read_back(text, tmp_path):
    (tmp_path / "network.bif").write_text(text)
    return gum.loadBN(str(tmp_path / "network.bif"))


def test_dot_has_every_variable_and_signed_edge():
    structure = Structure(("a", "b", "c"), (Edge("a", "b", -1.5),))
    (graph,) = pydot.graph_from_dot_data(to_dot(structure, {"a": "Rain today"}))
    assert [node.get_label() for node in graph.get_nodes()] == ['"Rain today"', '"b"', '"c"']
    (edge,) = graph.get_edges()
    assert (edge.get_source(), edge.get_destination()) == ('"a"', '"b"')
    assert edge.get_attributes() == {"label": '"-1.5"', "style": "dashed"}


def test_awkward_names_stay_names(weather, tmp_path):
    patterns = replace(weather, names=AWKWARD)
    structure = discover(patterns, Constraints())
    (graph,) = pydot.graph_from_dot_data(to_dot(structure))
    assert (len(graph.get_nodes()), len(graph.get_edges())) == (5, 4)
    text = to_bif(Network(structure, patterns), {"table": ["no rain", "1 mm+"]})
    loaded = read_back(text, tmp_path)
    assert (loaded.size(), loaded.sizeArcs()) == (5, 4)
    assert '// a_b_ is "a b"' in text


def test_another_reader_gets_the_same_answers_from_the_bif(weather, tmp_path):
    network = Network(discover(weather, Constraints()), weather)
    loaded = read_back(to_bif(network, {"season": ["winter", "spring", "summer"]}), tmp_path)
    theirs = gum.getPosterior(loaded, target="slow", evs={"season": "spring", "late": 1}).tolist()
    assert theirs == pytest.approx(
        network.distribution("slow", evidence={"season": 1, "late": 1}).p, abs=1e-6
    )


def test_the_bif_marks_rows_that_were_never_observed(tmp_path):
    patterns = Patterns.from_rows("ab", np.array([[0, 0], [0, 1], [0, 1], [0, 1]]))
    text = to_bif(Network(Structure(("a", "b"), (Edge("a", "b", 1.0),)), patterns))
    assert [line.split()[0] for line in text.splitlines() if line.endswith("// not observed")] == ["(1)"]
    assert read_back(text, tmp_path).cpt("b").tolist() == [[0.25, 0.75], [0.5, 0.5]]
