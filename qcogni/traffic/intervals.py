"""Confidence intervals by resampling."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_RESAMPLES = 2000


class Interval(NamedTuple):
    """An estimate with its 95% confidence interval."""

    value: float
    low: float
    high: float


def bootstrap(
    above: NDArray[np.float64], below: NDArray[np.float64], groups: NDArray[Any], *, seed: int = 0
) -> Interval:
    """sum(above) / sum(below), with the percentile interval from drawing whole ``groups``."""
    group = np.unique(groups, return_inverse=True)[1]
    tops, bottoms = np.bincount(group, above), np.maximum(np.bincount(group, below), 1e-12)
    drawn = np.random.default_rng(seed).integers(len(tops), size=(_RESAMPLES, len(tops)))
    low, high = np.quantile(tops[drawn].sum(axis=1) / bottoms[drawn].sum(axis=1), [0.025, 0.975])
    return Interval(float(tops.sum() / bottoms.sum()), float(low), float(high))
