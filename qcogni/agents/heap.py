"""A queue of places by cost, in an array whose first item is the queue's length.

Numba's own ``heapq`` needs a list, which a `compiled` function cannot allocate.
"""

import numpy as np
from numpy.typing import NDArray

from qcogni.compiled import compiled


@compiled
def push(heap: NDArray[np.int64], cost: float, place: int) -> None:
    # Floats that are not negative sort as their bits do, so one integer holds the cost and then the place.
    item = np.int64(np.float32(cost).view(np.int32)) << 32 | place
    heap[0] += 1
    at = heap[0]
    while at > 1 and heap[at >> 1] > item:
        heap[at] = heap[at >> 1]
        at >>= 1
    heap[at] = item


@compiled
def pop(heap: NDArray[np.int64]) -> int:
    """Take out the place with the lowest cost."""
    lowest, item = heap[1], heap[heap[0]]
    heap[0] -= 1
    at, length = 1, heap[0]
    while 2 * at <= length:
        child = 2 * at + (heap[2 * at + 1] < heap[2 * at])  # just past the end lies ``item`` itself
        if heap[child] >= item:
            break
        heap[at], at = heap[child], child
    heap[at] = item
    return int(lowest & 0xFFFFFFFF)
