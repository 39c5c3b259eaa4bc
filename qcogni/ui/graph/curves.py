"""Bends the edges of a drawing so that they pass clear of its boxes."""

from collections.abc import Iterable, Mapping

import numpy as np

from qcogni.causal.constraints import Pair

Point = tuple[float, float]

_T = np.linspace(0.05, 0.95, 28)[:, None, None]
#: Control points between two columns: how far along, and how far from the straight line.
_STEPS = np.arange(-17, 18)
_ALONG, _ASIDE = (
    grid.ravel() for grid in np.meshgrid([0.5, 0.15, 0.85, 1.1], _STEPS * (9.0 + 1.5 * np.abs(_STEPS)))
)
_APART = 45  # the least distance between the control points of an edge and its reverse


def control_points(edges: Iterable[Pair], centres: Mapping[str, Point], box: Point) -> dict[Pair, Point]:
    """The control point of a quadratic curve for each edge. ``box`` is the width and height of a node."""
    half = np.array(box) / 2 + 6
    lowest = max([2 * box[1], *(y for _, y in centres.values())])
    found: dict[Pair, Point] = {}
    for edge in edges:
        start, end = np.array(centres[edge[0]]), np.array(centres[edge[1]])
        if start[0] == end[0]:
            # An arc beside the column, wider for a longer span. Those that point up are a little wider.
            reach = box[0] + 30 + 0.25 * abs(end[1] - start[1]) + 28 * (end[1] < start[1])
            is_first = start[0] == min(x for x, _ in centres.values())
            found[edge] = (start[0] + (-reach if is_first else reach), (start[1] + end[1]) / 2)
            continue
        options = start + _ALONG[:, None] * (end - start) + _ASIDE[:, None] * [0, 1]
        path = (1 - _T) ** 2 * start + 2 * _T * (1 - _T) * options + _T**2 * end  # [step, option, xy]
        left, right = sorted((start[0], end[0]))
        others = np.array([xy for name, xy in centres.items() if name not in edge and left <= xy[0] <= right])
        inside = (np.abs(path[:, :, None] - others.reshape(-1, 2)) < half).all(axis=3).any(axis=2)
        astray = (path[..., 1] < -half[1]) | (path[..., 1] > lowest + half[1])
        cost = 1000.0 * (inside | astray).sum(axis=0) + np.abs(_ASIDE) + 20 * (_ALONG != 0.5)
        if back := found.get((edge[1], edge[0])):
            cost += 1e6 * ((_ALONG != 0.5) | (np.abs(options[:, 1] - back[1]) < _APART))
        x, y = options[cost.argmin()]
        found[edge] = (float(x), float(y))
    return found
