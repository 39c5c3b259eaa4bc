"""A number for each observation of a discrete space."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from qcogni.errors import InputError


class Numbering(NamedTuple):
    size: int
    number: Callable[[Any], int]  #: from 0 up to ``size``, for an observation inside the space


def numbering(space: spaces.Space[Any]) -> Numbering:
    if isinstance(space, spaces.Discrete):
        return _digit(int(space.start), int(space.n))
    if isinstance(space, spaces.Tuple):
        return _mixed([numbering(part) for part in space], tuple)
    if isinstance(space, spaces.Dict):
        return _mixed([numbering(part) for part in space.values()], lambda seen: [seen[key] for key in space])
    if isinstance(space, spaces.MultiDiscrete):
        lows, highs = space.start, space.start + space.nvec - 1
    elif isinstance(space, spaces.MultiBinary):
        lows, highs = np.zeros(space.shape, int), np.ones(space.shape, int)
    elif isinstance(space, spaces.Box) and np.issubdtype(space.dtype, np.integer):
        lows, highs = space.low, space.high
    else:
        raise InputError(
            f"Observations must be discrete, not {type(space).__name__} values. "
            "Bin them in a Gymnasium ObservationWrapper."
        )
    bounds = zip(lows.ravel().tolist(), highs.ravel().tolist(), strict=True)
    return _mixed([_digit(low, high - low + 1) for low, high in bounds], lambda seen: np.ravel(seen).tolist())


def _digit(start: int, size: int) -> Numbering:
    def number(value: Any) -> int:
        if not 0 <= (digit := int(value) - start) < size:
            raise InputError(f"The environment gave {value}, which is outside its own observation space.")
        return digit

    return Numbering(size, number)


def _mixed(parts: list[Numbering], split: Callable[[Any], Any]) -> Numbering:
    def number(observation: Any) -> int:
        total = 0
        for part, value in zip(parts, split(observation), strict=True):
            total = total * part.size + part.number(value)
        return total

    return Numbering(math.prod(part.size for part in parts), number)
