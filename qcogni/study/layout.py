"""Where each variable is drawn.

The places follow from the source's time order and its default graph, and not from the graph on show. So a
refit moves nothing, and an edge that runs against time is seen to point backwards.
"""

from collections.abc import Sequence
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

import networkx as nx

from qcogni.causal.structure import Structure
from qcogni.study.knowledge import Knowledge
from qcogni.study.sources import Source

_CLEARANCE = 0.7  # rows between a straight edge and a variable that it passes
_WORTH_ROWS = 4  # how far a variable moves to keep one of its edges clear


class Place(NamedTuple):
    column: int  #: from 0 on the left; causes come before their effects
    row: float  #: from 0 at the top; two variables in one column are at least 1 apart


def positions(structure: Structure, source: Source) -> dict[str, Place]:
    """The places of the outcomes and of the variables that have an edge."""
    shown = {name for pair in structure.pairs for name in pair}.union(source.outcomes)
    return {name: place for name, place in places(source).items() if name in shown}


def places(source: Source, tiers: Sequence[Sequence[str]] = ()) -> dict[str, Place]:
    """Every variable's place. One that ``tiers`` puts in another tier than its default moves there, alone."""
    found, first_columns = _default_places(source)
    found = dict(found)
    usual = {name: tier for tier, names in enumerate(source.defaults.tiers) for name in names}
    for tier, names in enumerate(tiers):
        known = min(tier, len(first_columns) - 1)
        column = first_columns[known] + tier - known
        for name in names:
            if usual.get(name) != tier:
                wanted = found.pop(name).row
                found[name] = _free(found, column, wanted)
    return found


@lru_cache(maxsize=16)
def _default_places(source: Source) -> tuple[dict[str, Place], list[int]]:
    """Also the first column of each tier, and of the tier that would come next."""
    names = source.patterns.names
    graph = nx.DiGraph()
    graph.add_nodes_from(names)
    graph.add_edges_from((edge.cause, edge.effect) for edge in Knowledge().structure(source).edges)
    tiers = [list(tier) for tier in source.defaults.tiers] or [[]]
    tiers[0] += [name for name in names if not any(name in tier for tier in tiers)]
    columns: list[list[str]] = []
    first_columns = [0]
    for tier in tiers:
        columns += [
            sorted(peers, key=names.index) for peers in nx.topological_generations(graph.subgraph(tier))
        ]
        first_columns.append(len(columns))

    # The first column keeps the causes of one effect together, and ends with those that have no effect.
    order = [name for column in columns for name in column]
    columns[0].sort(key=lambda name: min(map(order.index, graph[name]), default=len(order)))
    found = {name: Place(0, row) for row, name in enumerate(columns[0])}
    for column, members in enumerate(columns[1:], 1):
        for name in members:
            parents = [found[parent] for parent in graph.predecessors(name) if parent in found]
            found[name] = _free(found, column, fmean([parent.row for parent in parents] or [0]), parents)
    return found, first_columns


def _free(found: dict[str, Place], column: int, wanted: float, parents: Sequence[Place] = ()) -> Place:
    """The empty place in ``column`` nearest to the row ``wanted``, from which its ``parents`` are in plain sight."""

    def hidden(row: float) -> int:
        return sum(
            abs(
                start.row
                + (row - start.row) * (other.column - start.column) / (column - start.column)
                - other.row
            )
            < _CLEARANCE
            for start in parents
            for other in found.values()
            if start.column < other.column < column
        )

    taken = [place.row for place in found.values() if place.column == column]
    rows = [half / 2 for half in range(4 * len(found) + 4)]
    empty = [row for row in rows if all(abs(row - other) >= 1 for other in taken)]
    return Place(column, min(empty, key=lambda row: _WORTH_ROWS * hidden(row) + abs(row - wanted)))
