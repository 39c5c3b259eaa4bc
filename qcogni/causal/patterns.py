"""A table of discrete observations, collapsed to its distinct rows and how often each occurs."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from qcogni.errors import InputError

MAX_LEVELS = 256
#: Up to this many possible rows, one counter for each is cheaper than sorting.
_MAX_COUNTERS = 1 << 22


@dataclass(frozen=True, eq=False)
class Patterns:
    """Distinct ``rows`` [P, V] of level indices, with their ``counts`` [P]. A flag has two ``levels``."""

    names: tuple[str, ...]
    rows: NDArray[np.uint8]
    counts: NDArray[np.int64]
    levels: tuple[int, ...]

    @classmethod
    def from_rows(
        cls, names: Iterable[str], rows: NDArray[Any], levels: Sequence[int] | None = None
    ) -> "Patterns":
        """Collapse an integer or bool array [n, V]. ``levels`` defaults to what each column needs."""
        names, rows = tuple(names), np.asarray(rows)
        if repeated := sorted({name for name in names if names.count(name) > 1}):
            raise InputError(f"Each variable needs its own name, but {', '.join(repeated)} is repeated.")
        if rows.ndim != 2 or rows.shape[1] != len(names):
            raise InputError(f"Expected one column for each of {len(names)} variables, got {rows.shape}.")
        if rows.size == 0:
            raise InputError("There are no rows to learn from.")
        if rows.dtype.kind not in "biu":
            raise InputError(f"Rows must hold whole numbers or booleans, not {rows.dtype}.")
        if rows.dtype.kind == "i" and rows.min() < 0:
            raise InputError(f"{names[rows.min(axis=0).argmin()]} has a negative level.")

        # A maximum over the whole array is far quicker than one per column, and settles it for flags.
        needed = [2] * len(names) if rows.max() <= 1 else [max(2, int(top) + 1) for top in rows.max(axis=0)]
        sizes = tuple(needed if levels is None else map(int, levels))
        if len(sizes) != len(names):
            raise InputError(f"Expected a number of levels for each of {len(names)} variables.")
        for name, size, need in zip(names, sizes, needed, strict=True):
            if not 2 <= size <= MAX_LEVELS:
                raise InputError(f"{name} has {size} levels; a variable needs from 2 to {MAX_LEVELS}.")
            if need > size:
                raise InputError(f"{name} has {size} levels, but a row holds level {need - 1}.")

        rows = np.ascontiguousarray(rows, dtype=np.uint8)
        if math.prod(sizes) > _MAX_COUNTERS:
            distinct, counts = np.unique(rows, axis=0, return_counts=True)
            return cls(names, distinct, counts.astype(np.int64), sizes)
        strides = np.array([math.prod(sizes[v + 1 :]) for v in range(len(sizes))], dtype=np.uint32)
        tally = np.zeros(math.prod(sizes), dtype=np.int64)
        _tally(rows, strides, tally)
        seen = np.flatnonzero(tally)
        return cls(
            names, np.stack(np.unravel_index(seen, sizes), axis=1).astype(np.uint8), tally[seen], sizes
        )

    @property
    def total(self) -> int:
        """The number of rows before collapsing."""
        return int(self.counts.sum())

    def column(self, name: str) -> int:
        """The position of a variable."""
        if name not in self.names:
            raise InputError(f"There is no variable {name!r}. The variables are {', '.join(self.names)}.")
        return self.names.index(name)

    def count(self, where: Mapping[str, int]) -> int:
        """How many rows have all of these values."""
        columns = [self.column(name) for name in where]
        return int(self.counts[(self.rows[:, columns] == list(where.values())).all(axis=1)].sum())

    def crosstab(self, names: Sequence[str]) -> NDArray[np.float64]:
        """Row counts with one axis for each of ``names``: a variable's parents, then the variable."""
        columns = [self.column(name) for name in names]
        shape = [self.levels[column] for column in columns]
        if math.prod(shape) > _MAX_COUNTERS:
            raise InputError(f"{names[-1]} has too many parents for a table. Raise the threshold.")
        cells = np.ravel_multi_index(tuple(self.rows[:, columns].T), shape)
        return np.bincount(cells, self.counts, math.prod(shape)).reshape(shape).astype(np.float64)

    def with_counts(self, counts: NDArray[np.int64]) -> "Patterns":
        """The same variables with other counts. Rows whose count is zero are left out."""
        return Patterns(self.names, self.rows[counts > 0], counts[counts > 0], self.levels)


@njit(cache=True, nogil=True)
def _tally(rows: NDArray[np.uint8], strides: NDArray[np.uint32], tally: NDArray[np.int64]) -> None:
    for r in range(rows.shape[0]):
        cell = 0
        for v in range(rows.shape[1]):
            cell += np.int64(rows[r, v]) * np.int64(strides[v])  # type: ignore[assignment]
        tally[cell] += 1
