"""Patterns and constraints as the arrays that both discovery engines work on."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from qcogni.causal.constraints import Constraints
from qcogni.causal.patterns import Patterns

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


@cache
def simplex(levels: int) -> Floats:
    """Points [levels, levels - 1], all one apart, the first at the origin. For a flag they are 0 and 1.

    Unlike indicator columns they have no reference level, so the order of the levels changes no weight.
    """
    gram = (np.eye(levels - 1) + 1) / 2
    return np.vstack([np.zeros(levels - 1), np.linalg.cholesky(gram)])


@dataclass(frozen=True, eq=False)
class Problem:
    """Variable v is ``columns[:, starts[v]:starts[v + 1]]``. Masks are indexed [cause, effect]."""

    columns: Floats
    starts: NDArray[np.int64]
    allowed: Mask
    required: Mask

    @classmethod
    def of(cls, patterns: Patterns, constraints: Constraints) -> "Problem":
        """Check the constraints and encode the rows."""
        names = patterns.names
        constraints.check(names)
        required = np.array([[(a, b) in constraints.required_edges for b in names] for a in names])
        allowed = np.array([[a != b and not constraints.why_forbidden(a, b) for b in names] for a in names])
        varies = (patterns.rows != patterns.rows[0]).any(axis=0)
        allowed &= np.outer(varies, varies) & ~reachable(required).T
        columns = np.hstack([simplex(size)[patterns.rows[:, v]] for v, size in enumerate(patterns.levels)])
        starts = np.cumsum([0, *(size - 1 for size in patterns.levels)], dtype=np.int64)
        return cls(columns, starts, allowed, required)

    def together(self) -> Mask:
        """Pairs of variables that could lie on one cycle. Each variable is together with itself."""
        reach = reachable(self.allowed | self.required)
        return reach & reach.T

    def per_column(self, mask: Mask) -> Mask:
        """Spread a mask over pairs of variables to all pairs of their columns."""
        widths = np.diff(self.starts)
        return mask.repeat(widths, axis=0).repeat(widths, axis=1)

    def per_variable(self, coefficients: Floats) -> Floats:
        """One weight per pair of variables: the coefficient between two flags, otherwise the block's norm."""
        first = self.starts[:-1]
        norms = np.sqrt(np.add.reduceat(np.add.reduceat(coefficients**2, first, axis=0), first, axis=1))
        flags = np.diff(self.starts) == 1
        return np.where(np.outer(flags, flags), coefficients[np.ix_(first, first)], norms)

    def acyclic(self, weights: Floats) -> Mask:
        """The allowed edges that remain when required edges, then the strongest, are taken while they fit."""
        reach = reachable(self.required)
        strongest_first = np.argsort(-np.abs(weights[self.allowed]), kind="stable")
        for cause, effect in np.argwhere(self.allowed)[strongest_first].tolist():
            if not reach[effect, cause] and not reach[cause, effect]:
                reach |= np.outer(reach[:, cause], reach[effect])
        return self.allowed & reach


def reachable(edges: Mask) -> Mask:
    """Whether a path, perhaps of no edges, leads from each variable to each other."""
    reach = edges | np.eye(len(edges), dtype=bool)
    for _ in range(len(edges).bit_length()):
        reach = reach @ reach
    return reach
