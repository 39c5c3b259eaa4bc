"""A table of Q-values with a row only for the states that were met. A street map has too many for all."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qcogni.compiled import compiled


class QTable(NamedTuple):
    """A hash table with linear probing. Its size is a power of two, and it is never more than half full."""

    keys: NDArray[np.int64]  #: -1 marks a free row
    q: NDArray[np.float32]  #: [row, action]; NaN until the action has been tried
    used: NDArray[np.int64]  #: one number

    @classmethod
    def blank(cls, rows: int, actions: int) -> "QTable":
        return cls(np.full(rows, -1), np.full((rows, actions), np.nan, np.float32), np.zeros(1, np.int64))

    def with_room(self, new_rows: int, budget_bytes: int) -> "QTable | None":
        """This table, or a larger copy, with room for ``new_rows`` more. None if that is over the budget."""
        if has_room(self, new_rows):
            return self
        rows = 1 << int(2 * (self.used[0] + new_rows)).bit_length()
        if rows * (self.keys.itemsize + self.q[0].nbytes) > budget_bytes:
            return None
        larger = QTable.blank(rows, self.q.shape[1])
        _copy_rows(self, larger)
        return larger


@compiled
def has_room(table: QTable, new_rows: int) -> bool:
    return bool(2 * (table.used[0] + new_rows) <= len(table.keys))


@compiled
def find_row(table: QTable, key: int) -> int:
    """The row that holds ``key``, or else the free row that would: there, every action reads as untried."""
    last = len(table.keys) - 1
    row = np.int64(np.uint64(key) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32)) & last
    while table.keys[row] != key and table.keys[row] >= 0:
        row = (row + 1) & last
    return int(row)


@compiled
def claim_row(table: QTable, key: int) -> int:
    row = find_row(table, key)
    if table.keys[row] < 0:
        table.keys[row] = key
        table.used[0] += 1
    return row


@compiled
def _copy_rows(source: QTable, target: QTable) -> None:
    for old in range(len(source.keys)):
        if source.keys[old] >= 0:
            new = claim_row(target, source.keys[old])
            for action in range(source.q.shape[1]):
                target.q[new, action] = source.q[old, action]
