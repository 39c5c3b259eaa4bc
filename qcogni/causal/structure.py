"""A discovered graph, and the fitted weights that it is cut from."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from qcogni.causal.constraints import Pair, check_threshold


@dataclass(frozen=True)
class Edge:
    """``weight`` is signed between two flags. With a variable of several levels it is a size, 0 or more."""

    cause: str
    effect: str
    weight: float


@dataclass(frozen=True)
class Structure:
    """A DAG over ``names``. It may be disconnected."""

    names: tuple[str, ...]
    edges: tuple[Edge, ...]
    converged: bool = True
    fit_seconds: float = field(default=0.0, compare=False)

    @property
    def pairs(self) -> frozenset[Pair]:
        """The edges as (cause, effect), without their weights."""
        return frozenset((edge.cause, edge.effect) for edge in self.edges)

    def parents(self, name: str) -> tuple[str, ...]:
        """The direct causes of a variable."""
        return tuple(edge.cause for edge in self.edges if edge.effect == name)

    def restricted_to(self, names: Iterable[str]) -> "Structure":
        """This graph over another environment's variables. Edges on variables it lacks are left out."""
        names = tuple(names)
        edges = tuple(edge for edge in self.edges if edge.cause in names and edge.effect in names)
        return replace(self, names=names, edges=edges)

    def changes_from(self, before: "Structure") -> "Changes":
        """Edges gained and lost since ``before``. A reversed edge is one of each."""
        old, new = before.pairs, self.pairs
        return Changes(
            gained=tuple(edge for edge in self.edges if (edge.cause, edge.effect) not in old),
            lost=tuple(edge for edge in before.edges if (edge.cause, edge.effect) not in new),
        )


@dataclass(frozen=True)
class Changes:
    """The difference between two graphs."""

    gained: tuple[Edge, ...]
    lost: tuple[Edge, ...]


@dataclass(frozen=True, eq=False)
class Weights:
    """A fit before its threshold: ``matrix[cause, effect]``.

    The non-zero entries and the ``required`` edges together have no cycle, so every threshold gives a DAG.
    """

    names: tuple[str, ...]
    matrix: NDArray[np.float64]
    required: NDArray[np.bool_]
    converged: bool
    fit_seconds: float

    def kept(self, w_threshold: float) -> NDArray[np.bool_]:
        """Which entries of ``matrix`` are edges at this threshold."""
        strong: NDArray[np.bool_] = (np.abs(self.matrix) >= check_threshold(w_threshold)) & (self.matrix != 0)
        return strong | self.required

    def structure(self, w_threshold: float) -> Structure:
        """The graph at this threshold, with no refit."""
        edges = tuple(
            Edge(self.names[cause], self.names[effect], float(self.matrix[cause, effect]))
            for effect, cause in np.argwhere(self.kept(w_threshold).T)
        )
        return Structure(self.names, edges, self.converged, self.fit_seconds)
