"""Interquartile means over seeds, with bootstrap intervals."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from qcogni.experiments.results import Entry

_RESAMPLES = 2000


class Estimate(NamedTuple):
    """An interquartile mean and its 95% interval."""

    value: float
    low: float
    high: float
    at_least: bool = False  #: it rests on a seed that was given up on, so the truth is higher

    def clearly_below(self, other: "Estimate") -> bool:
        return not self.at_least and self.high < other.low


def iqm(values: ArrayLike) -> NDArray[np.float64]:
    """Along the last axis, the mean without the lowest and the highest quarter."""
    ordered = np.sort(np.asarray(values, dtype=float))
    cut = ordered.shape[-1] // 4
    return np.asarray(ordered[..., cut : ordered.shape[-1] - cut].mean(axis=-1))


def estimate(values: Sequence[float] | NDArray[np.float64]) -> Estimate:
    """The interval is the percentile bootstrap's."""
    return _estimate(tuple(values))


@lru_cache(maxsize=1024)  # a page asks for the same few many times
def _estimate(values: tuple[float, ...]) -> Estimate:
    resampled = np.random.default_rng(0).choice(values, (_RESAMPLES, len(values)))
    return Estimate(float(iqm(values)), *np.percentile(iqm(resampled), [2.5, 97.5]).tolist())


def cost(entry: Entry, unit: Literal["steps", "cpu_seconds"] = "steps", *, walk: bool = False) -> Estimate:
    """What it took to pass the course, with the discovery ``walk`` or without."""
    extra = (entry.walk_steps if unit == "steps" else entry.walk_seconds) if walk else 0
    found = estimate([getattr(reach, unit) + extra for reach in entry.reaches])
    return found._replace(at_least=len(entry.reaches) - passed(entry) > len(entry.reaches) // 4)


def passed(entry: Entry) -> int:
    return sum(reach.reached for reach in entry.reaches)


def at_the_end(entry: Entry, field: str) -> Estimate:
    """One field of `Finish`."""
    return estimate([getattr(finish, field) for finish in entry.finishes])
