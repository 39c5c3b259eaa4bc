"""Cost-to-go from every place to every target, worked out from remembered moves alone.

Targets that lie near each other form a tile, whose values sit side by side so that one backup serves them
all in a few vector instructions. A tile is solved when one of its targets is first asked for, and again
after the memory has changed; solving starts afresh, so a value can rise as well as fall. If the budget
holds too few tiles for all targets, the oldest tile makes room, and `solve_batch` packs tiles with just the
targets that are about to be asked for.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qcogni.agents.heap import pop, push
from qcogni.agents.memory import Memory
from qcogni.compiled import compiled

TILE = 64
_UNKNOWN = np.float32(1e12)
_ALL_UNKNOWN = np.float32(0.9999e12)
_KNOWN = 1e8  # a value above this rests on a place from which no way is known
_WINDOW = 256  # places swept together until they agree: few enough to stay in the processor's cache
_FEW_TARGETS = 20  # with fewer, a tile each is quicker than one tile of targets that lie far apart
_LEAST_COST = 0.01  # with a free move, two places could each be the other's best next step
_TALLY = np.dtype([("version", "i8"), ("solved", "i8")])


class CostToGo(NamedTuple):
    table: NDArray[np.float32]  #: [tile, place, lane]
    column: NDArray[np.int64]  #: [target] tile * TILE + lane, or -1 if not solved
    target: NDArray[np.int64]  #: [tile, lane] the inverse of ``column``
    tally: NDArray[np.void]  #: one record: the memory's version, and the tiles solved for it
    # The remembered moves into each place, as linked lists.
    first_in: NDArray[np.int32]
    next_in: NDArray[np.int32]
    source: NDArray[np.int32]
    link_cost: NDArray[np.float32]
    # Workspace.
    order: NDArray[np.int32]  #: the places, outwards from the tile's first target
    rank: NDArray[np.int32]  #: the inverse of ``order``, or -1
    away: NDArray[np.float32]  #: [place] from that target, if every move went as it best can
    heap: NDArray[np.int64]
    wanted: NDArray[np.bool_]  #: [target] whether it may fill a tile's spare lanes
    dirty: NDArray[np.bool_]  #: [rank]
    expected: NDArray[np.float32]

    @classmethod
    def blank(cls, memory: Memory, budget_bytes: int) -> "CostToGo":
        places = len(memory.untried)
        needed, affordable = -(-places // TILE), budget_bytes // (max(places, 1) * TILE * 4)
        # Where tiles must be evicted anyway, more of them gain little.
        tiles = max(1, needed if needed <= affordable else affordable // 2)
        return cls(
            np.empty((tiles, places, TILE), np.float32),
            np.full(places, -1),
            np.full((tiles, TILE), -1),
            np.array([(-1, 0)], _TALLY),
            np.empty(places, np.int32),
            np.empty(memory.successor.size, np.int32),
            np.empty(memory.successor.size, np.int32),
            np.empty(memory.successor.size, np.float32),
            np.empty(places, np.int32),
            np.empty(places, np.int32),
            np.empty(places, np.float32),
            np.empty(memory.successor.size + 2, np.int64),
            np.ones(places, bool),
            np.empty(places, bool),
            np.empty(TILE, np.float32),
        )

    @property
    def holds_all(self) -> bool:
        return self.target.size >= len(self.column)


def solve_batch(values: CostToGo, memory: Memory, targets: NDArray[np.int64]) -> None:
    """Solve ``targets`` together. There should be no more of them than the table has lanes."""
    targets = np.unique(targets)
    if len(targets) < _FEW_TARGETS:
        return
    if values.tally["version"] == memory.tally["version"] and (values.column[targets] >= 0).all():
        return
    values.tally["version"], values.wanted[:] = -1, False
    values.wanted[targets] = True
    for target in targets.tolist():
        solve(values, memory, target)
    values.wanted[:] = True


@compiled
def action_cost(values: CostToGo, memory: Memory, place: int, action: int, target: int) -> float:
    """The expected cost of taking ``action`` and then the best way to ``target``. NaN if none is known."""
    count = memory.count[place, action]
    if count == 0:
        return np.nan
    tile, lane = divmod(solve(values, memory, target), TILE)
    total = max(memory.cost[place, action], _LEAST_COST)
    for k in range(memory.successor.shape[2]):
        there = memory.successor[place, action, k]
        if there >= 0:
            total += memory.hits[place, action, k] / count * values.table[tile, there, lane]
    return float(total) if total < _KNOWN else np.nan


@compiled
def solve(values: CostToGo, memory: Memory, target: int) -> int:
    """Bring ``target``'s values up to date, and return its column."""
    tally = values.tally[0]
    if tally["version"] != memory.tally[0]["version"]:
        tally["version"], tally["solved"] = memory.tally[0]["version"], 0
        values.column[:] = -1
        values.target[:] = -1
        _link_moves(values, memory)
    if values.column[target] < 0:
        tile = tally["solved"] % len(values.table)
        tally["solved"] += 1
        _sweep(values, memory, tile, _gather(values, tile, target))
    return int(values.column[target])


@compiled
def solve_all(values: CostToGo, memory: Memory) -> None:
    """Solve every target now, if they all fit."""
    if values.target.size >= len(values.column):
        for target in range(len(values.column)):
            solve(values, memory, target)


@compiled
def _link_moves(values: CostToGo, memory: Memory) -> None:
    values.first_in[:] = -1
    places, actions, successors = memory.successor.shape
    link = 0
    for place in range(places):
        for action in range(actions):
            for k in range(successors):
                there = memory.successor[place, action, k]
                if there >= 0:
                    values.source[link], values.next_in[link] = place, values.first_in[there]
                    values.link_cost[link] = max(memory.cost[place, action], _LEAST_COST)
                    values.first_in[there] = link
                    link += 1


@compiled
def _gather(values: CostToGo, tile: int, target: int) -> int:
    """Order the places by remembered cost to ``target``, and fill the tile with the nearest unsolved ones.

    Returns how many places lead to ``target``.
    """
    for lane in range(TILE):
        if values.target[tile, lane] >= 0:
            values.column[values.target[tile, lane]] = -1
        values.target[tile, lane] = -1
    values.rank[:] = -1
    values.away[:] = np.inf
    values.away[target], values.heap[0] = 0, 0
    push(values.heap, 0.0, target)
    ranked, lanes = 0, 0
    while values.heap[0]:
        place = pop(values.heap)
        if values.rank[place] >= 0:
            continue
        values.order[ranked], values.rank[place], values.dirty[ranked] = place, ranked, True
        ranked += 1
        if lanes < TILE and values.column[place] < 0 and values.wanted[place]:
            values.column[place], values.target[tile, lanes] = tile * TILE + lanes, place
            lanes += 1
        link = values.first_in[place]
        while link >= 0:
            source, away = values.source[link], values.away[place] + values.link_cost[link]
            if away < values.away[source]:
                values.away[source] = away
                push(values.heap, away, source)
            link = values.next_in[link]
    return ranked


@compiled
def _sweep(values: CostToGo, memory: Memory, tile: int, places: int) -> None:
    """Back values up, outwards from the targets and then inwards, until none changes."""
    table = values.table[tile]
    for place in range(len(table)):
        for lane in range(TILE):
            table[place, lane] = _UNKNOWN
    for lane in range(TILE):
        if values.target[tile, lane] >= 0:
            table[values.target[tile, lane], lane] = 0
    inwards = False
    while _pass_over(values, memory, table, places, inwards):
        inwards = not inwards


@compiled
def _pass_over(
    values: CostToGo, memory: Memory, table: NDArray[np.float32], places: int, inwards: bool
) -> bool:
    """Returns whether anything is left for another pass.

    A change just behind the front is followed up at once, so that with targets close together most places
    need two backups. Following up every change would take far longer when they are scattered.
    """
    reach = max(2 * _WINDOW, int(4 * places**0.5))
    first, front, unfinished = 0, 0, False
    while first < places:
        window = range(first, min(first + _WINDOW, places))
        first += _WINDOW
        front = max(front, first)
        for position in window:
            rank = places - 1 - position if inwards else position
            if not values.dirty[rank]:
                continue
            values.dirty[rank], place = False, values.order[rank]
            link = values.first_in[place] if _back_up(table, values.expected, memory, place) else -1
            while link >= 0:
                rank = values.rank[values.source[link]]
                values.dirty[rank] = True
                affected = places - 1 - rank if inwards else rank
                if affected < front - reach:
                    unfinished = True
                elif affected <= position:
                    first = min(first, affected)
                link = values.next_in[link]
    return unfinished


@compiled
def _back_up(table: NDArray[np.float32], expected: NDArray[np.float32], memory: Memory, place: int) -> bool:
    """V(place) = min over actions of mean cost + expected V(successor), for a whole tile of targets."""
    _, actions, successors = memory.successor.shape
    here = table[place]
    lowered = False
    for action in range(actions):
        count = memory.count[place, action]
        if count == 0:
            continue
        cost = np.float32(max(memory.cost[place, action], _LEAST_COST))
        if memory.hits[place, action, 0] == count:
            after = table[memory.successor[place, action, 0]]
        else:
            after = expected
            after[:] = 0
            for k in range(successors):
                share = np.float32(memory.hits[place, action, k] / count)
                if share > 0:
                    for lane in range(TILE):
                        after[lane] += share * table[memory.successor[place, action, k], lane]
            for lane in range(TILE):  # or rounding would wear an unknown value down, a digit at each sweep
                after[lane] = _UNKNOWN if after[lane] > _ALL_UNKNOWN else after[lane]
        for lane in range(len(here)):
            value = cost + after[lane]
            lowered |= value < here[lane]
            here[lane] = min(value, here[lane])
    return lowered
