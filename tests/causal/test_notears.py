import itertools
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from scipy.optimize import minimize

from qcogni.causal.constraints import ConstraintError, Constraints
from qcogni.causal.notears import L1, discover, fit_weights
from qcogni.causal.patterns import Patterns
from qcogni.errors import InputError

WEATHER_LINKS = {("season", "rain"), ("season", "slow"), ("rain", "slow"), ("slow", "late")}


def skeleton(pairs):
    return set(map(frozenset, pairs))


@pytest.mark.parametrize("seed", range(10))
def test_time_order_alone_gives_the_true_graph(gates, time_order, true_edges, seed):
    structure = discover(gates(seed=seed), time_order)
    assert structure.pairs == true_edges
    assert structure.converged


def test_weights_are_the_minimum_that_scipy_finds(gates, time_order):
    patterns = gates()
    x, y, share = patterns.rows[:, :8].astype(float), patterns.rows[:, 8], patterns.counts / patterns.total
    rate = share @ y
    entropy = -rate * np.log(rate) - (1 - rate) * np.log(1 - rate)

    def objective(parts):
        z = x @ (parts[:8] - parts[8:16]) + parts[16]
        return share @ (np.logaddexp(0, z) - y * z) / entropy + L1 * parts[:16].sum()

    bounds = [(0, None)] * 16 + [(None, None)]
    best = minimize(objective, np.zeros(17), bounds=bounds, method="L-BFGS-B", tol=1e-14).x
    assert fit_weights(patterns, time_order).matrix[:8, 8] == pytest.approx(best[:8] - best[8:16], abs=5e-3)


def test_least_squares_is_a_regression_with_no_intercept(gates, time_order):
    patterns = gates()
    rows = np.repeat(patterns.rows, patterns.counts, axis=0).astype(float)
    expected = np.linalg.lstsq(rows[:, :9], rows[:, 9])[0]
    assert fit_weights(patterns, time_order, loss="least-squares").matrix[:9, 9] == pytest.approx(expected)


def test_other_actions_stand_in_for_a_forbidden_one(gates, time_order):
    before = discover(gates(), time_order)
    changes = discover(gates(), replace(time_order, tabu_edges=(("take", "taken"),))).changes_from(before)
    assert [(edge.cause, edge.effect) for edge in changes.lost] == [("take", "taken")]
    assert {edge.cause for edge in changes.gained} == {"left", "right", "up", "drop"}
    assert all(edge.weight < 0 for edge in changes.gained)


def test_a_threshold_cuts_without_a_refit_and_spares_required_edges(gates, time_order, true_edges):
    constraints = replace(time_order, required_edges=(("left", "done"),))
    weights = fit_weights(gates(), constraints)
    assert weights.structure(0.3).pairs == true_edges | {("left", "done")}
    assert weights.structure(100).pairs == {("left", "done")}
    assert weights.structure(6) == discover(gates(), replace(constraints, w_threshold=6))


def test_several_levels_share_one_edge_whatever_their_order(weather):
    constraints = Constraints(tiers=(("season", "coin"), ("rain",), ("slow",), ("late",)))
    weights = fit_weights(weather, constraints)
    assert weights.structure(0.3).pairs == WEATHER_LINKS
    rows = weather.rows.copy()
    rows[:, [0, 2]] = np.array([2, 0, 1])[rows[:, [0, 2]]]
    assert fit_weights(replace(weather, rows=rows), constraints).matrix == pytest.approx(
        weights.matrix, abs=1e-5
    )


def test_with_no_constraints_the_skeleton_is_found(weather):
    structure = discover(weather, Constraints())
    assert skeleton(structure.pairs) == skeleton(WEATHER_LINKS)
    assert structure == discover(weather, Constraints())


@pytest.mark.parametrize("columns", list(itertools.permutations(range(4)))[::5])
def test_rare_causes_of_a_common_effect_are_oriented_in_any_column_order(columns):
    rng = np.random.default_rng(0)
    a, b = rng.random((2, 10_000)) < [[0.02], [0.06]]
    symptom = rng.random(10_000) < np.where(a | b, 0.95, 0.05)
    rows = np.column_stack([a, b, a | b, symptom])[:, columns]
    patterns = Patterns.from_rows([("a", "b", "either", "symptom")[c] for c in columns], rows)
    assert discover(patterns, Constraints()).pairs == {
        ("a", "either"),
        ("b", "either"),
        ("either", "symptom"),
    }


@pytest.mark.parametrize("loss", ["logistic", "least-squares"])
def test_constant_columns_have_no_edges_unless_required(loss):
    patterns = Patterns.from_rows(("never", "always", "a", "b"), np.array([[0, 1, 0, 0], [0, 1, 1, 1]] * 50))
    structure = discover(patterns, Constraints(required_edges=(("a", "never"),)), loss=loss)
    assert skeleton(structure.pairs) == skeleton([("a", "never"), ("a", "b")])
    assert len(structure.edges) == 2
    assert discover(Patterns.from_rows("ab", np.array([[0, 1]])), Constraints(), loss=loss).edges == ()


def test_a_fit_that_runs_out_of_steps_says_so(gates, monkeypatch):
    monkeypatch.setattr("qcogni.causal.notears._FINAL_STEPS", 1)
    structure = discover(gates(), Constraints())
    assert not structure.converged
    assert nx.is_directed_acyclic_graph(nx.DiGraph(list(structure.pairs)))


def test_a_structure_moves_to_other_variables(gates, time_order):
    moved = discover(gates(), time_order).restricted_to(("here", "take", "taken", "drop", "fly"))
    assert moved.pairs == {("here", "taken"), ("take", "taken")}
    assert moved.names[-1] == "fly"


def test_an_unknown_loss_is_refused(weather):
    with pytest.raises(InputError, match="logistic or least-squares"):
        discover(weather, Constraints(), loss="hinge")


def random_constraints(rng, names):
    def some(items, most):
        return tuple(items[i] for i in rng.permutation(len(items))[: rng.integers(most + 1)])

    pairs = list(itertools.permutations(names, 2))
    tier_of = rng.integers(5, size=len(names))
    tiers = tuple(tuple(n for n, t in zip(names, tier_of, strict=True) if t == tier) for tier in range(3))
    return Constraints(
        tabu_edges=some(pairs, 8),
        tabu_parent_nodes=some(names, 1),
        tabu_child_nodes=some(names, 2),
        required_edges=some(pairs, 5),
        tiers=tiers if rng.random() < 0.5 else (),
        w_threshold=float(rng.choice([0, 0.05, 0.3, 50])),
    )


@pytest.mark.parametrize("loss", ["logistic", "least-squares"])
def test_any_accepted_constraints_give_a_dag_that_obeys_them(gates, weather, loss):
    rng = np.random.default_rng(0)
    accepted = 0
    for patterns in [gates(), weather, gates(size=30)] * 100:
        constraints = random_constraints(rng, patterns.names)
        try:
            structure = discover(patterns, constraints, loss=loss)
        except ConstraintError:
            continue
        accepted += 1
        tier = {name: position for position, names in enumerate(constraints.tiers) for name in names}
        assert structure.converged
        assert nx.is_directed_acyclic_graph(nx.DiGraph(list(structure.pairs)))
        assert structure.pairs >= set(constraints.required_edges)
        assert structure.pairs.isdisjoint(constraints.tabu_edges)
        for edge in structure.edges:
            assert edge.cause not in constraints.tabu_parent_nodes
            assert edge.effect not in constraints.tabu_child_nodes
            if edge.cause in tier and edge.effect in tier:
                assert tier[edge.effect] >= max(tier[edge.cause], 1)
            required = (edge.cause, edge.effect) in constraints.required_edges
            assert abs(edge.weight) >= (0 if required else constraints.w_threshold)
    assert 100 < accepted < 300
