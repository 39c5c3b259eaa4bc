from dataclasses import replace

import numpy as np
import pytest

from qcogni.causal.constraints import Constraints
from qcogni.causal.evidence import bootstrap, held_out_log_likelihood, split
from qcogni.causal.notears import discover
from qcogni.causal.patterns import Patterns
from qcogni.causal.structure import Edge, Structure


def test_true_edges_are_certain_until_the_threshold_passes_them(gates, time_order, true_edges):
    confidence = bootstrap(gates(), time_order)
    shares = confidence.shares(0.3)
    assert {pair for pair, share in shares.items() if share == 1} == true_edges
    assert max(share for pair, share in shares.items() if pair not in true_edges) < 0.1
    assert not any(confidence.shares(20).values())


def test_an_edge_that_rests_on_one_row_is_there_as_often_as_that_row_is_drawn():
    patterns = Patterns.from_rows("ab", np.array([[0, 0]] * 199 + [[1, 1]]))
    constraints = Constraints(tabu_child_nodes=("a",))
    shares = bootstrap(patterns, constraints, resamples=400).shares(0.3)
    assert shares == {("a", "b"): pytest.approx(1 - (199 / 200) ** 200, abs=0.06), ("b", "a"): 0}
    assert shares == bootstrap(patterns, constraints, resamples=400).shares(0.3)
    assert shares != bootstrap(patterns, constraints, resamples=400, seed=1).shares(0.3)


def test_a_link_can_be_certain_while_its_direction_is_not(gates):
    confidence = bootstrap(gates(), Constraints(), resamples=20)
    assert confidence.shares(0.3, either_direction=True)["left", "right"] == 1
    assert 0 < confidence.shares(0.3)["left", "right"] < 1


def test_a_split_puts_each_row_on_one_side(weather):
    training, held_out = split(weather)
    assert held_out.total == weather.total / 5
    names = weather.names
    assert np.array_equal(training.crosstab(names) + held_out.crosstab(names), weather.crosstab(names))


def test_likelihood_matches_a_worked_example_with_an_unseen_row():
    training = Patterns.from_rows("ab", np.array([[0, 0], [0, 0], [0, 1]]))
    held_out = Patterns.from_rows("ab", np.array([[0, 0], [1, 1]]))
    score = held_out_log_likelihood(Structure(("a", "b"), (Edge("a", "b", 1.0),)), training, held_out)
    assert score == pytest.approx(np.log([3.5 / 4 * 2.5 / 4, 0.5 / 4 * 0.5]).mean())


def test_forbidding_a_true_edge_costs_the_information_it_carried(gates, time_order):
    patterns = gates(size=200_000)
    full = discover(patterns, time_order)
    cut = replace(full, edges=tuple(edge for edge in full.edges if edge.cause != "take"))
    price = held_out_log_likelihood(full, patterns) - held_out_log_likelihood(cut, patterns)
    assert price == pytest.approx(0.06 * -(0.2 * np.log(0.2) + 0.8 * np.log(0.8)), rel=0.1)
