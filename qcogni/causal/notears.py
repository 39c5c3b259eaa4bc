"""NOTEARS (Zheng et al., 2018) for discrete variables, on distinct rows with counts.

Each variable is regressed on all that may cause it, and the fit is

    minimise  sum_j loss_j(W) / entropy_j  +  l1 * sum_ij |W_ij|    subject to  h(W) = 0,

where loss_j is the logistic (softmax) loss with an intercept, W_ij is zero for a forbidden edge, and the
smooth function h is zero exactly when W has no cycle. Dividing by the entropy lets a rare event count as much
as a common one. The least-squares loss is CausalNex's objective: no intercept, no scaling and no L1 term.

The multiplier on h grows until the cycles have all but gone, which gives an order of the variables. For the
logistic loss, ``ordering`` then improves on it. A last, convex fit on the acyclic edges makes h exactly zero.
When the constraints leave no room for a cycle, that is the only fit.
"""

import time
from typing import Literal, get_args

import numpy as np

from qcogni.causal import newton, ordering
from qcogni.causal.constraints import Constraints
from qcogni.causal.patterns import Patterns
from qcogni.causal.problem import Floats, Problem, simplex
from qcogni.causal.structure import Structure, Weights
from qcogni.errors import InputError

Loss = Literal["logistic", "least-squares"]

#: A starting threshold for each loss. Logistic weights are log odds; least-squares weights are probabilities.
DEFAULT_THRESHOLD: dict[Loss, float] = {"logistic": Constraints().w_threshold, "least-squares": 0.02}
L1 = 0.01

#: A required edge pays this share of the L1 term: enough to keep its weight finite on a deterministic gate.
_REQUIRED_L1_SHARE = 0.1
_MULTIPLIERS = 0.01 * 4.0 ** np.arange(20)
_STEPS_PER_MULTIPLIER = 12
_H_TOLERANCE = 1e-6
_FINAL_STEPS = 200
#: Smaller weights are what smoothing and rounding leave of an exact zero.
_ZERO: dict[Loss, float] = {"logistic": 100 * newton.SMOOTHING, "least-squares": 1e-8}


def discover(
    patterns: Patterns, constraints: Constraints, *, loss: Loss = "logistic", l1: float = L1
) -> Structure:
    """A DAG that obeys the constraints, cut at their threshold."""
    return fit_weights(patterns, constraints, loss=loss, l1=l1).structure(constraints.w_threshold)


def fit_weights(
    patterns: Patterns, constraints: Constraints, *, loss: Loss = "logistic", l1: float = L1
) -> Weights:
    """Fit every allowed edge. ``w_threshold`` plays no part, and ``l1`` only in the logistic loss."""
    if loss not in get_args(Loss):
        raise InputError(f"Unknown loss {loss!r}. Choose {' or '.join(get_args(Loss))}.")
    if not 0 < l1 < np.inf:
        raise InputError(f"l1 must be a number above 0, not {l1}.")
    started = time.perf_counter()
    problem = Problem.of(patterns, constraints)
    objective, w = _objective(patterns, problem, loss, l1)
    dual = np.zeros_like(w)
    # Calls that do no work load or compile the kernels, which is no part of the fit's time.
    loading = time.perf_counter()
    newton.minimise(objective, problem.allowed, w, dual, 0.0, 0, 0.0)
    ordering.load()
    started += time.perf_counter() - loading

    allowed, h = problem.allowed, 0.0
    if (allowed & problem.together()).any():
        for mu in _MULTIPLIERS:
            _, h = newton.minimise(objective, allowed, w, dual, mu, _STEPS_PER_MULTIPLIER, 1e-7)
            if h < _H_TOLERANCE:
                break
        allowed = problem.acyclic(problem.per_variable(w[:-1]))
        if loss == "logistic":
            allowed = ordering.refine(patterns, problem, allowed)
        w[:-1] *= problem.per_column(allowed)
    settled, _ = newton.minimise(objective, allowed, w, dual, 0.0, _FINAL_STEPS, 1e-11)

    matrix = problem.per_variable(w[:-1])
    matrix[np.abs(matrix) < _ZERO[loss]] = 0.0
    converged = bool(settled and h < _H_TOLERANCE)
    return Weights(patterns.names, matrix, problem.required, converged, time.perf_counter() - started)


def _objective(
    patterns: Patterns, problem: Problem, loss: Loss, l1: float
) -> tuple[newton.Objective, Floats]:
    """The objective, and its best W with no edges."""
    logistic = loss == "logistic"
    share = patterns.counts / patterns.total
    x = np.column_stack([problem.columns, np.full(len(share), float(logistic))])
    w = np.zeros((x.shape[1], x.shape[1] - 1))
    scale = np.ones(len(patterns.names))
    penalty = np.zeros(problem.allowed.shape)
    if logistic:
        penalty = l1 * np.where(problem.required, _REQUIRED_L1_SHARE, 1.0)
        for v in np.flatnonzero(problem.allowed.any(axis=0)):
            levels = patterns.levels[v]
            marginal = np.bincount(patterns.rows[:, v], share, levels)
            logs = np.log(np.maximum(marginal, 1e-12))
            scale[v] = -1 / (marginal @ logs)
            intercept = np.linalg.solve(simplex(levels)[1:], logs[1:] - logs[0])
            w[-1, problem.starts[v] : problem.starts[v + 1]] = intercept
    points, fixed = simplex(max(patterns.levels)), problem.required.astype(np.float64)
    return newton.Objective(x, share, problem.starts, points, scale, penalty, fixed, logistic), w
