"""A local search that settles the edges whose direction the constraints leave open.

NOTEARS tends to make a rare variable the effect, and pays for each wrong direction with extra edges. BIC has
no such leaning. So, starting from NOTEARS's order and again from its reverse, each variable in turn moves to
the position with the best BIC, until none moves. An order's score is that of each variable's best parents
among those before it, found by adding and then removing one at a time.

Sets of variables are integers, with bit v for variable v.
"""

import math
from functools import cache

import numpy as np
from numba import njit
from numpy.typing import NDArray

from qcogni.causal.patterns import Patterns
from qcogni.causal.problem import Mask, Problem, reachable

#: In nats. Equivalent orders differ by rounding alone, which must not count as an improvement.
_MIN_GAIN = 1e-3


def refine(patterns: Patterns, problem: Problem, start: Mask) -> Mask:
    """The edges to fit, with no cycle. ``start`` is an acyclic choice of the allowed edges."""
    search = _Search(patterns, problem)
    ancestors = reachable(start | problem.required).sum(axis=0)
    together = problem.together()
    chosen = problem.allowed & ~together
    for group in np.unique(together[together.sum(axis=1) > 1], axis=0):
        before = _as_set(~group)
        order = sorted(np.flatnonzero(group).tolist(), key=lambda v: ancestors[v])
        for child in search.best_order(order, before):
            chosen[_members(search.best_parents(child, before)[1]), child] = True
            before |= 1 << child
    return chosen & problem.allowed


def load() -> None:
    """Compile the score, or load it from Numba's cache."""
    _bic(np.zeros((1, 1), dtype=np.uint8), np.ones(1), np.array([2]), np.array([0]))


class _Search:
    def __init__(self, patterns: Patterns, problem: Problem) -> None:
        self.columns = np.ascontiguousarray(patterns.rows.T)
        self.counts = patterns.counts.astype(np.float64)
        self.levels = np.array(patterns.levels)
        self.allowed = [_as_set(column) for column in problem.allowed.T]
        self.required = [_as_set(column) for column in problem.required.T]
        self.bic = cache(self._bic)
        self.best_parents = cache(self._best_parents)

    def best_order(self, order: list[int], outside: int) -> list[int]:
        """The best order found for variables that come after the set ``outside``. Ties go to ``order``."""
        forwards, score = self._climb(order, outside)
        backwards, other_score = self._climb(order[::-1], outside)
        return backwards if other_score > score + _MIN_GAIN else forwards

    def _climb(self, order: list[int], outside: int) -> tuple[list[int], float]:
        moved = True
        while moved:
            moved = False
            for variable in list(order):
                rest = [v for v in order if v != variable]
                scores = self._scores_by_position(variable, rest, outside)
                top = max(scores)
                if top > scores[order.index(variable)] + _MIN_GAIN:
                    position = next(i for i, score in enumerate(scores) if score >= top - _MIN_GAIN / 2)
                    order, moved = [*rest[:position], variable, *rest[position:]], True
        return order, top

    def _scores_by_position(self, variable: int, rest: list[int], before: int) -> list[float]:
        own, earlier, later = [self.best_parents(variable, before)[0]], [], []
        for other in rest:
            earlier.append(self.best_parents(other, before)[0])
            later.append(self.best_parents(other, before | 1 << variable)[0])
            before |= 1 << other
            own.append(self.best_parents(variable, before)[0])
        return [sum(earlier[:i]) + score + sum(later[i:]) for i, score in enumerate(own)]

    def _best_parents(self, child: int, before: int) -> tuple[float, int]:
        parents = self.required[child]
        if parents & ~before:
            return -math.inf, parents
        free = [1 << v for v in _members(self.allowed[child] & before & ~parents)]
        score = self.bic(child, parents)
        for removing in (False, True):
            while options := [parents ^ bit for bit in free if bool(parents & bit) == removing]:
                best = max([(self.bic(child, option), option) for option in options])
                if best[0] <= score + _MIN_GAIN:
                    break
                score, parents = best
        return score, parents

    def _bic(self, child: int, parents: int) -> float:
        return _bic(self.columns, self.counts, self.levels, np.array([*_members(parents), child]))


def _as_set(flags: Mask) -> int:
    return sum(1 << v for v in np.flatnonzero(flags).tolist())


def _members(variables: int) -> list[int]:
    return [v for v in range(variables.bit_length()) if variables >> v & 1]


@njit(cache=True, nogil=True)
def _bic(
    columns: NDArray[np.uint8],
    counts: NDArray[np.float64],
    levels: NDArray[np.int64],
    family: NDArray[np.int64],
) -> float:
    """The log-likelihood of the last of ``family`` given the others, less log(n) / 2 per free parameter."""
    group = np.zeros(len(counts), dtype=np.int64)  # patterns that agree on the family so far
    groups, cells, before = 1, 1.0, 0.0
    for position, v in enumerate(family):
        if position == len(family) - 1:
            before = _sum_n_log_n(group, groups, counts)
        renumbered = np.zeros(groups * levels[v], dtype=np.int64)
        groups = 0
        for p in range(len(counts)):
            cell = group[p] * levels[v] + columns[v, p]
            if renumbered[cell] == 0:
                groups += 1
                renumbered[cell] = groups
            group[p] = renumbered[cell] - 1
        cells *= levels[v]
    after = _sum_n_log_n(group, groups, counts)
    return float(after - before - np.log(counts.sum()) / 2 * (cells - cells / levels[family[-1]]))


@njit(cache=True, nogil=True)
def _sum_n_log_n(group: NDArray[np.int64], groups: int, counts: NDArray[np.float64]) -> float:
    totals = np.zeros(groups)
    for p in range(len(counts)):
        totals[group[p]] += counts[p]
    result = 0.0
    for total in totals:
        if total > 0:
            result += total * np.log(total)
    return result
