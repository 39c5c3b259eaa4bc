"""The compiled inner solver of NOTEARS: damped Newton steps on one penalised objective.

    sum_j scale_j * loss_j(W)  +  sum_ij l1_ij * |W_ij|  +  mu * h(W)

``W`` is [D + 1, D] over the D encoded columns, with intercepts in its last row. ``|W_ij|`` is the norm of the
block between variables i and j, rounded off within ``SMOOTHING`` of zero. Newton's method is unstable at so
sharp a corner, so the block's direction is carried as a dual variable (the primal-dual Newton method).
Each variable's regression has its own small Hessian; only the line search couples them.

Loops are written out, since at these sizes a call into BLAS costs more than the arithmetic.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

Floats = NDArray[np.float64]

SMOOTHING = 1e-5
#: Added to each Hessian's diagonal, so that collinear columns do not make it singular.
_DAMPING = 1e-10


class Objective(NamedTuple):
    """P patterns, V variables, D encoded columns, at most K levels."""

    x: Floats  #: [P, D + 1] encoded rows; the last column is 1, or 0 for a fit with no intercept
    share: Floats  #: [P] each pattern's share of the rows
    starts: NDArray[np.int64]  #: [V + 1] where each variable's columns begin
    points: Floats  #: [K, K - 1] the encoding of levels; its top left corner serves fewer levels
    scale: Floats  #: [V] multiplies each variable's loss
    l1: Floats  #: [V, V]
    fixed: Floats  #: [V, V] 1 for a required edge, which counts towards cycles whatever its weight
    logistic: bool


@njit(cache=True, nogil=True)
def minimise(
    f: Objective, allowed: NDArray[np.bool_], w: Floats, dual: Floats, mu: float, steps: int, tolerance: float
) -> tuple[bool, float]:
    """Improve ``w`` and ``dual`` in place. Return whether a step promised under ``tolerance``, and h(W)."""
    size, width = len(allowed), w.shape[1]
    active = np.zeros(size, dtype=np.bool_)
    for i in range(size):
        for j in range(size):
            active[j] |= allowed[i, j]
    step, trial = np.zeros(w.shape), np.zeros(w.shape)
    squares, paths = np.zeros((size, size)), np.zeros((size, size))
    residual, chances = np.zeros((len(f.x), width)), np.zeros((len(f.x), width + size))
    value, h = _evaluate(f, active, w, mu, squares, paths, residual, chances)
    for _ in range(steps):
        promised = 0.0
        for j in range(size):
            if active[j]:
                promised += _direction(f, allowed, j, w, dual, mu, squares, paths, residual, chances, step)
        length = 1.0
        while True:
            for a in range(width + 1):
                for b in range(width):
                    trial[a, b] = w[a, b] + length * step[a, b]
            new, new_h = _evaluate(f, active, trial, mu, squares, paths, residual, chances)
            if new <= value - 0.1 * length * promised:
                break
            length /= 2
            if length < 1e-9 or promised < tolerance:
                return promised < tolerance, h
        for a in range(width + 1):
            for b in range(width):
                w[a, b] = trial[a, b]
        value, h = new, new_h
        if promised < tolerance:
            return True, h
    return False, h


@njit(cache=True, nogil=True)
def _evaluate(
    f: Objective,
    active: NDArray[np.bool_],
    w: Floats,
    mu: float,
    squares: Floats,
    paths: Floats,
    residual: Floats,
    chances: Floats,
) -> tuple[float, float]:
    """The objective and h(W). The last four arguments are filled with what the derivatives need."""
    x, starts, points = f.x, f.starts, f.points
    size, width = len(active), w.shape[1]
    value = 0.0
    for i in range(size):
        for j in range(size):
            square = 0.0
            for a in range(starts[i], starts[i + 1]):
                for b in range(starts[j], starts[j + 1]):
                    square += w[a, b] ** 2
            squares[i, j] = square
            value += f.l1[i, j] * np.sqrt(square + SMOOTHING**2)

    z = np.zeros(width)
    for p in range(len(x)):
        for b in range(width):
            z[b] = 0.0
        for a in range(width + 1):
            if x[p, a] != 0.0:
                for b in range(width):
                    z[b] += x[p, a] * w[a, b]
        for j in range(size):
            if not active[j]:
                continue
            first, n = starts[j], starts[j + 1] - starts[j]
            loss = 0.0
            if f.logistic:  # a softmax in which level k scores points[k] . z
                top = total = 0.0
                for k in range(n + 1):
                    score = 0.0
                    for b in range(n):
                        score += points[k, b] * z[first + b]
                    chances[p, first + j + k] = score
                    top = max(top, score)
                for k in range(first + j, first + j + n + 1):
                    chances[p, k] = 1.0 if chances[p, k] == top else np.exp(chances[p, k] - top)
                    total += chances[p, k]
                for k in range(first + j, first + j + n + 1):
                    chances[p, k] /= total
                loss = top + np.log(total)
                for b in range(n):
                    loss -= x[p, first + b] * z[first + b]
                    residual[p, first + b] = -x[p, first + b]
                    for k in range(n + 1):
                        residual[p, first + b] += chances[p, first + j + k] * points[k, b]
            else:
                for b in range(first, first + n):
                    residual[p, b] = z[b] - x[p, b]
                    loss += residual[p, b] ** 2 / 2
            value += f.scale[j] * f.share[p] * loss

    h = _acyclicity(squares, f.fixed, paths) if mu > 0 else 0.0
    return value + mu * h, h


@njit(cache=True, nogil=True)
def _acyclicity(squares: Floats, fixed: Floats, paths: Floats) -> float:
    """h = tr (I + A/m)^m - V for m >= V: the polynomial form of tr exp(A) - V, zero exactly on DAGs.

    ``paths`` becomes (I + A/m)^(m - 1), the transpose of dh/dA.
    """
    size = len(squares)
    m = 2
    while m < size:
        m *= 2
    power = np.zeros((size, size))
    for i in range(size):
        for j in range(size):
            paths[i, j] = i == j
            power[i, j] = (i == j) + (squares[i, j] + fixed[i, j]) / m
    while m > 1:
        _multiply(paths, power)
        _multiply(power, power)
        m //= 2
    h = 0.0
    for i in range(size):
        h += power[i, i] - 1
    return h


@njit(cache=True, nogil=True)
def _multiply(left: Floats, right: Floats) -> None:
    """left = left @ right"""
    size = len(left)
    product = np.zeros((size, size))
    for i in range(size):
        for k in range(size):
            factor = left[i, k]
            for j in range(size):
                product[i, j] += factor * right[k, j]
    for i in range(size):
        for j in range(size):
            left[i, j] = product[i, j]


@njit(cache=True, nogil=True)
def _direction(
    f: Objective,
    allowed: NDArray[np.bool_],
    j: int,
    w: Floats,
    dual: Floats,
    mu: float,
    squares: Floats,
    paths: Floats,
    residual: Floats,
    chances: Floats,
    step: Floats,
) -> float:
    """Write variable j's Newton step into ``step`` and move its duals. Return minus the slope along it."""
    x, starts, points = f.x, f.starts, f.points
    first, n = starts[j], starts[j + 1] - starts[j]
    # Unknown u is w[row[u], first + output[u]], and variable i's are bounds[i] <= u < bounds[i + 1].
    row, output = np.zeros(len(w) * n, dtype=np.int64), np.zeros(len(w) * n, dtype=np.int64)
    bounds = np.zeros(len(allowed) + 1, dtype=np.int64)
    count = 0
    for i in range(len(allowed)):
        if allowed[i, j]:
            for a in range(starts[i], starts[i + 1]):
                for b in range(n):
                    row[count], output[count] = a, b
                    count += 1
        bounds[i + 1] = count
    for b in range(n):
        row[count], output[count] = len(w) - 1, b
        count += 1

    gradient, hessian, spread = np.zeros(count), np.zeros((count, count)), np.zeros((n, n))
    for p in range(len(x)):
        for b in range(n):
            for c in range(n):
                spread[b, c] = b == c
                if f.logistic:  # the covariance of the encoded level
                    mean_b = residual[p, first + b] + x[p, first + b]
                    spread[b, c] = -mean_b * (residual[p, first + c] + x[p, first + c])
                    for k in range(n + 1):
                        spread[b, c] += chances[p, first + j + k] * points[k, b] * points[k, c]
        for u in range(count):
            factor = f.scale[j] * f.share[p] * x[p, row[u]]
            if factor != 0.0:
                gradient[u] += factor * residual[p, first + output[u]]
                for v in range(u + 1):
                    hessian[u, v] += factor * x[p, row[v]] * spread[output[u], output[v]]

    now, unit = np.zeros(count), np.zeros(count)
    for u in range(count):
        now[u], unit[u] = w[row[u], first + output[u]], dual[row[u], first + output[u]]
    for i in range(len(allowed)):
        norm = np.sqrt(squares[i, j] + SMOOTHING**2)
        ridge = f.l1[i, j] / norm + 2 * mu * paths[j, i]
        for u in range(bounds[i], bounds[i + 1]):
            gradient[u] += ridge * now[u]
            hessian[u, u] += ridge
            for v in range(bounds[i], u + 1):
                hessian[u, v] -= f.l1[i, j] * (unit[u] * now[v] + now[u] * unit[v]) / (2 * norm**2)

    move = _solve(hessian, gradient)
    promised = 0.0
    for u in range(count):
        step[row[u], first + output[u]] = move[u]
        promised -= gradient[u] * move[u]
    for i in range(len(allowed)):
        norm = np.sqrt(squares[i, j] + SMOOTHING**2)
        along = length = 0.0
        for u in range(bounds[i], bounds[i + 1]):
            along += now[u] * move[u] / norm
        for u in range(bounds[i], bounds[i + 1]):
            unit[u] = (now[u] + move[u] - unit[u] * along) / norm
            length += unit[u] ** 2
        for u in range(bounds[i], bounds[i + 1]):
            dual[row[u], first + output[u]] = unit[u] / max(1.0, np.sqrt(length))
    return promised


@njit(cache=True, nogil=True)
def _solve(lower: Floats, gradient: Floats) -> Floats:
    """-H^-1 g by Cholesky, given H's lower triangle, which is overwritten."""
    count = len(gradient)
    move = np.zeros(count)
    for u in range(count):
        move[u] = -gradient[u]
        for v in range(u + 1):
            rest = lower[u, v]
            for k in range(v):
                rest -= lower[u, k] * lower[v, k]
            if v < u:
                lower[u, v] = rest / lower[v, v]
                move[u] -= lower[u, v] * move[v]
            else:
                lower[u, u] = np.sqrt(max(rest, 0.0) + _DAMPING)
        move[u] /= lower[u, u]
    for u in range(count - 1, -1, -1):
        for v in range(u + 1, count):
            move[u] -= lower[v, u] * move[v]
        move[u] /= lower[u, u]
    return move
