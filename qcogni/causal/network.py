"""A Bayesian network fitted by maximum likelihood, which says so when the data cannot answer."""

import math
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType

import networkx as nx
import numpy as np
import pyagrum as gum
from numpy.typing import NDArray

from qcogni.causal.patterns import Patterns
from qcogni.causal.structure import Structure
from qcogni.errors import InputError

NOTHING: Mapping[str, int] = MappingProxyType({})
#: pyAgrum makes no promise about threads, so one at a time uses it.
_PYAGRUM_LOCK = threading.Lock()


@dataclass(frozen=True)
class Estimate:
    """A probability, or None for "not observed", and the number of rows behind it."""

    p: float | None
    count: int


@dataclass(frozen=True)
class Distribution:
    """The probability of each level, or None for "not observed", and the number of rows behind it.

    When ``p`` is None, either the evidence is not ``possible``, or a share ``unobserved`` of the cases runs
    through parent combinations never seen.
    """

    p: tuple[float, ...] | None
    count: int
    possible: bool = True
    unobserved: float = 0.0


@dataclass(frozen=True)
class TableRow:
    """One combination of a variable's parents, with the rows seen at each of the variable's levels."""

    parents: tuple[int, ...]
    counts: tuple[int, ...]

    @property
    def count(self) -> int:
        return sum(self.counts)

    @property
    def p(self) -> tuple[float, ...] | None:
        """The probability of each level, or None if this combination was never seen."""
        return tuple(count / self.count for count in self.counts) if self.count else None


@dataclass(frozen=True, eq=False)
class _Answers:
    """P(target, evidence | do) for every value of ``given``, with the target on the last axis.

    ``filled`` takes unseen parent combinations as uniform, and ``seen`` leaves them out. Where the two
    differ, the answer depends on something that was never observed.
    """

    given: tuple[str, ...]
    filled: NDArray[np.float64]
    seen: NDArray[np.float64]


class Network:
    """``structure`` with its probability tables counted from ``patterns``. Threads may share one."""

    def __init__(self, structure: Structure, patterns: Patterns) -> None:
        self.structure = structure
        self.patterns = patterns
        self._levels = {name: patterns.levels[patterns.column(name)] for name in structure.names}
        self._family = {name: (*structure.parents(name), name) for name in structure.names}
        self._graph = nx.DiGraph()
        self._graph.add_nodes_from(structure.names)
        self._graph.add_edges_from((edge.cause, edge.effect) for edge in structure.edges)
        if len(self._graph) != len(structure.names) or not nx.is_directed_acyclic_graph(self._graph):
            raise InputError("A Bayesian network needs edges between its own variables, with no cycle.")
        self._counts = {name: patterns.crosstab(family) for name, family in self._family.items()}
        self._answers: dict[tuple[str, frozenset[str], frozenset[str]], _Answers] = {}

    def probability(
        self, target: str, *, evidence: Mapping[str, int] = NOTHING, do: Mapping[str, int] = NOTHING
    ) -> Estimate:
        """P(target = 1 | evidence, do). See ``distribution``."""
        answer = self.distribution(target, evidence=evidence, do=do)
        return Estimate(None if answer.p is None else answer.p[1], answer.count)

    def distribution(
        self, target: str, *, evidence: Mapping[str, int] = NOTHING, do: Mapping[str, int] = NOTHING
    ) -> Distribution:
        """P(target | evidence, do), exactly. ``evidence`` is observed; ``do`` is set, cutting its causes off.

        There is no answer if the evidence is impossible, or if it rests on a parent combination never seen.
        The count is of the rows that match the target's parents, as far as ``evidence`` and ``do`` set them.
        The first query solves for all values of the same variables, so later ones are look-ups.
        """
        values = {**evidence, **do}
        self._check(target, values)
        if target in values or len(values) < len(evidence) + len(do):
            twice = target if target in values else next(name for name in evidence if name in do)
            raise InputError(f"{twice} can be only one of the target, observed, and set by intervention.")
        key = (target, frozenset(evidence), frozenset(do))
        if key not in self._answers:
            with _PYAGRUM_LOCK:
                self._answers[key] = self._solve(*key)
        answers = self._answers[key]
        cell = tuple(int(values[name]) for name in answers.given)
        filled, seen = float(answers.filled[cell].sum()), answers.seen[cell].tolist()
        rows = tuple(int(values[name]) if name in values else slice(None) for name in self._family[target])
        count, mass = int(self._counts[target][rows].sum()), sum(seen)
        if filled == 0:
            return Distribution(None, count, possible=False)
        if not math.isclose(mass, filled, rel_tol=1e-12):
            return Distribution(None, count, unobserved=1 - mass / filled)
        return Distribution(tuple(p / mass for p in seen), count)

    def table(self, name: str) -> tuple[TableRow, ...]:
        """A variable's probability table: a row for each combination of ``structure.parents(name)``."""
        self._check(name, NOTHING)
        counts = self._counts[name].astype(np.int64)
        return tuple(TableRow(row, tuple(counts[row].tolist())) for row in np.ndindex(counts.shape[:-1]))

    def _conditional(self, name: str, *, unseen: float) -> NDArray[np.float64]:
        """P(name | parents) with an axis per parent, then its own. ``unseen`` fills the gaps."""
        counts = self._counts[name]
        totals = counts.sum(axis=-1, keepdims=True)
        return np.where(totals > 0, counts / np.maximum(totals, 1), unseen)

    def _check(self, target: str, values: Mapping[str, int]) -> None:
        for name in (target, *values):
            if name not in self._levels:
                raise InputError(
                    f"There is no variable {name!r}. The variables are {', '.join(self._levels)}."
                )
        for name, value in values.items():
            if value not in range(self._levels[name]):
                raise InputError(f"{name} has levels 0 to {self._levels[name] - 1}, not {value!r}.")

    def _solve(self, target: str, observed: frozenset[str], forced: frozenset[str]) -> _Answers:
        cut = self._graph.copy()
        cut.remove_edges_from(list(self._graph.in_edges(forced)))
        needed = {target, *observed}.union(*(nx.ancestors(cut, name) for name in (target, *observed)))
        factors = [name for name in nx.topological_sort(cut) if name in needed and name not in forced]

        # A table bears on the answer only if unknown variables link it to the target. The others cancel.
        links = nx.Graph()
        for name in factors:
            links.add_edges_from(((name,), v) for v in self._family[name] if v not in observed | forced)
        linked = nx.node_connected_component(links, target)

        given = tuple(name for name in self.structure.names if name in needed and name in observed | forced)
        uniform = {name: 1 / self._levels[name] for name in factors}
        gaps = {name: 0.0 for name in factors if (name,) in linked and not self._counts[name].sum(-1).all()}
        filled = self._eliminate(uniform, (*given, target))
        return _Answers(given, filled, self._eliminate(uniform | gaps, (*given, target)) if gaps else filled)

    def _eliminate(self, unseen: dict[str, float], keep: tuple[str, ...]) -> NDArray[np.float64]:
        """Multiply the tables named in ``unseen``, summing each variable out after its last use."""
        variables = {name: gum.RangeVariable(name, "", 0, size - 1) for name, size in self._levels.items()}
        order = list(unseen)
        product = None
        for position, name in enumerate(order):
            table = gum.Tensor()
            for member in reversed(self._family[name]):  # pyAgrum's first variable changes fastest
                table.add(variables[member])
            table.fillWith(self._conditional(name, unseen=unseen[name]).ravel().tolist())
            product = table if product is None else product * table
            wanted = set(keep).union(*(self._family[later] for later in order[position + 1 :]))
            if spent := [member for member in product.names if member not in wanted]:
                product = product.sumOut(spent)
        assert product is not None
        axes = product.names[::-1]
        return np.array(product.toarray()).transpose([axes.index(name) for name in keep])
