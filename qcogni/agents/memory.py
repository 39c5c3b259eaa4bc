"""What Q-Cogni remembers of the moves that it has made, and how it finds one that it has not."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qcogni.compiled import compiled

SUCCESSORS = 4  #: how many places one action is expected to lead to, at most
#: A move that slips needs this many times the tries: its chances take longer to learn than a mean cost, and a
#: move that was unlucky at first would never be made again.
SLIP_FACTOR = 16
_TALLY = np.dtype([("seen", "i8"), ("open", "i8"), ("tried", "i8"), ("version", "i8"), ("search", "i8")])


class Memory(NamedTuple):
    count: NDArray[np.int64]  # type: ignore[assignment]  #: [place, action] times taken
    cost: NDArray[np.float64]  #: [place, action] mean cost
    squares: NDArray[np.float64]  #: [place, action] the sum of squared deviations from that mean
    successor: NDArray[np.int32]  #: [place, action, k] where it led, or -1
    hits: NDArray[np.int64]  #: [place, action, k] how often
    untried: NDArray[np.int64]  #: [place] a bit per action still to try; -1 before the first visit
    #: One record. ``seen`` and ``open`` count the places visited, and those with something untried. ``tried``
    #: rises whenever ``untried`` changes. ``version`` rises when cost-to-go must be worked out again.
    tally: NDArray[np.void]
    # The way to the nearest untried action, and the workspace of the search that finds it.
    way: NDArray[np.int64]
    way_tried: NDArray[np.int64]  #: [place] ``way`` holds here while this equals ``tally.tried``
    reached: NDArray[np.int64]
    came_by: NDArray[np.int64]
    queue: NDArray[np.int64]

    @classmethod
    def blank(cls, places: int, actions: int, successors: int = SUCCESSORS) -> "Memory":
        return cls(
            np.zeros((places, actions), np.int64),
            np.zeros((places, actions)),
            np.zeros((places, actions)),
            np.full((places, actions, successors), -1, np.int32),
            np.zeros((places, actions, successors), np.int64),
            np.full(places, -1),
            np.zeros(1, _TALLY),
            *(np.full(places, -1) for _ in range(5)),
        )


@compiled
def _set_untried(memory: Memory, place: int, actions: int) -> None:
    tally = memory.tally[0]
    tally["open"] += int(actions > 0) - int(memory.untried[place] > 0)
    if memory.untried[place] >= 0 and memory.untried[place] != actions:
        tally["tried"] += 1
    memory.untried[place] = actions


@compiled
def arrive(memory: Memory, place: int, worth_trying: int) -> None:
    """Note a visit to ``place``, and which actions (a bit each) are worth trying there."""
    if memory.untried[place] < 0:
        memory.tally[0]["seen"] += 1
    _set_untried(memory, place, memory.untried[place] & worth_trying)


@compiled
def forget(memory: Memory, place: int, action: int) -> None:
    """Make a move untried again."""
    memory.count[place, action], memory.cost[place, action], memory.squares[place, action] = 0, 0.0, 0.0
    for k in range(memory.successor.shape[2]):
        memory.successor[place, action, k], memory.hits[place, action, k] = -1, 0
    memory.tally[0]["version"] += 1
    if memory.untried[place] >= 0:
        _set_untried(memory, place, memory.untried[place] | 1 << action)


@compiled
def remember(memory: Memory, place: int, action: int, cost: float, successor: int, tries: int) -> None:
    """Add one move. It stays untried until it has been made ``tries`` times.

    With ``tries`` of 0, moves are not random. One is then enough, and a move that turns out differently shows
    that the world has changed: it replaces what was remembered. An outcome for which there is no room is left out.
    """
    differs = memory.successor[place, action, 0] != successor or memory.cost[place, action] != cost
    if not tries and memory.count[place, action] and differs:
        forget(memory, place, action)
    k = 0
    while memory.successor[place, action, k] not in (successor, -1):
        k += 1
        if k == memory.successor.shape[2]:
            return
    memory.successor[place, action, k] = successor
    memory.hits[place, action, k] += 1
    memory.count[place, action] += 1
    count = memory.count[place, action]
    surprise = cost - memory.cost[place, action]
    memory.cost[place, action] += surprise / count
    memory.squares[place, action] += surprise * (cost - memory.cost[place, action])
    # Estimates that vary are looked at again each time their evidence has doubled, not at every step.
    varies = surprise != 0 or memory.successor[place, action, 1] >= 0
    if memory.hits[place, action, k] == 1 or (varies and (count <= tries or count & (count - 1) == 0)):
        memory.tally[0]["version"] += 1
    if count >= tries * (SLIP_FACTOR if memory.successor[place, action, 1] >= 0 else 1):
        _set_untried(memory, place, memory.untried[place] & ~(1 << action))


@compiled
def towards_untried(memory: Memory, start: int) -> int:
    """The first remembered move on the way to the nearest place with something untried, or -1."""
    tally = memory.tally[0]
    if tally["open"] == 0:
        return -1
    if memory.way_tried[start] == tally["tried"]:
        return int(memory.way[start])
    tally["search"] += 1
    _, actions, successors = memory.successor.shape
    memory.queue[0], memory.reached[start] = start, tally["search"]
    first, last = 0, 1
    while first < last:
        place = memory.queue[first]
        first += 1
        if place != start and memory.untried[place] > 0:
            while place != start:
                place, action = divmod(memory.came_by[place], actions)
                memory.way[place], memory.way_tried[place] = action, tally["tried"]
            return int(memory.way[start])
        for action in range(actions):
            for k in range(successors):
                there = memory.successor[place, action, k]
                if there < 0:
                    break
                if memory.reached[there] != tally["search"]:
                    memory.reached[there], memory.came_by[there] = tally["search"], place * actions + action
                    memory.queue[last] = there
                    last += 1
    return -1
