"""The regression of trip durations on the stretches driven, with the shrinkage learnt from the same trips.

    log seconds_i = log sum_s metres_is exp(sum_t x_it pace_ts) + luck of i's day + noise_i
    pace_t = sum_k features_k w_tk,    w_tk ~ Normal(0, sd_tk^2)

A term t is the constant, or one column of a condition. The noise is Student's t, so a detour or a wait
counts for little. Each round is a Gauss-Newton step, solved by conjugate gradients, then MacKay's update of
the sds. That update needs to know how large the weights would come out if the sds were right, so the same
step is also solved for a few sets of durations drawn from the prior.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from qcogni.city.streets import Floats
from qcogni.traffic.records import indicator

_FREEDOM = 4  # of Student's t
_LEAST_NOISE = 0.02
_DRAWS = 3
_ROUNDS, _FINAL_ROUNDS = 7, 3
_STEPS = 30
_PRIOR_WEIGHT = 1.0  # a starting sd counts as much as this many well-measured weights


class Term(NamedTuple):
    name: str  #: terms of one name share their sds
    x: Floats  #: [trip]
    sds: Mapping[str, float]  #: the kinds of feature that it has, each with its starting sd


@dataclass(frozen=True, eq=False)
class Fit:
    pace: Floats  #: [term, stretch]; their sum is the log of seconds per metre
    #: [trip] log seconds minus the fit, without the luck of the day, and enlarged to what it would be for a
    #: trip that was not in the fit.
    errors: Floats
    residuals: Floats  #: [trip] what is left within the day, with outliers pulled in


def regress(
    metres: sparse.csr_array,
    seconds: Floats,
    days: NDArray[np.intp],
    terms: Sequence[Term],
    features: Mapping[str, sparse.csr_array],
) -> Fit:
    """The first term is the constant. The result is deterministic."""
    trips, stretches = metres.shape
    x, trip = np.array([term.x for term in terms]), metres.tocoo().row
    by_day = indicator(days)
    blocks = [sparse.hstack([features[kind] for kind in term.sds]) for term in terms]
    expand = sparse.block_diag([*blocks, sparse.eye_array(by_day.shape[1])], format="csr")
    group, start = _groups(terms, features, by_day.shape[1])
    level = np.log(np.median(seconds / metres.sum(axis=1)))

    def predict(weights: Floats) -> tuple[Floats, Floats, Floats]:
        """Each term's pace, each stretch's part of its trip's time, and the log of that time."""
        pace = (expand @ weights)[: len(terms) * stretches].reshape(len(terms), stretches)
        pace[0] += level
        parts = metres.data * np.exp(
            sum(xs[trip] * row[metres.indices] for xs, row in zip(x, pace, strict=True))
        )
        totals = np.bincount(trip, parts, trips)
        return pace, parts / totals[trip], np.log(totals)

    rng = np.random.default_rng(0)
    prior_draws, noise_draws = rng.normal(size=(len(group), _DRAWS)), rng.normal(size=(trips, _DRAWS))
    weights, sd, spent = np.zeros((len(group), 1 + _DRAWS)), start.copy(), 0.0
    for round_ in range(_ROUNDS + _FINAL_ROUNDS):
        _, parts, fitted = predict(weights[:, 0])
        steady = np.exp((fitted - fitted.mean()) / 4)  # a short trip's time varies more, in proportion
        left = np.log(seconds) - fitted - weights[-by_day.shape[1] :, 0][days]
        pulled = _pull_in(left * steady)
        noise = max(np.sqrt((pulled**2).mean() / (1 - spent)), _LEAST_NOISE)

        shares = sparse.csr_array((parts, metres.indices, metres.indptr), shape=metres.shape)
        slopes = sparse.hstack([*(shares * xs[:, None] for xs in x), by_day]) * (steady / noise)[:, None]
        slopes = slopes.tocsr()
        slopes.eliminate_zeros()
        scaled = (expand * sd[group]).tocsr()
        real = slopes @ (expand @ weights[:, 0]) + pulled / noise
        drawn = slopes @ (scaled @ prior_draws) + noise_draws
        learning = round_ < _ROUNDS
        targets = np.column_stack([real, drawn]) if learning else real[:, None]
        guess = weights[:, : targets.shape[1]] / sd[group, None]
        solved = _ridge(slopes, scaled, targets, guess, _STEPS if learning else 2 * _STEPS)
        weights = solved * sd[group, None]
        if learning:
            found = np.bincount(group, solved[:, 0] ** 2)
            expected = np.bincount(group, (solved[:, 1:] ** 2).mean(axis=1))
            sd = np.sqrt((found * sd**2 + _PRIOR_WEIGHT * start**2) / (expected + _PRIOR_WEIGHT))
            spent = min(expected.sum() / trips, 0.5)

    pace, _, fitted = predict(weights[:, 0])
    luck = weights[-by_day.shape[1] :, 0][days]
    left = np.log(seconds) - fitted - luck
    return Fit(pace, left / (1 - spent) + luck, _pull_in(left * steady) * steady)


def _groups(
    terms: Sequence[Term], features: Mapping[str, sparse.csr_array], days: int
) -> tuple[NDArray[np.intp], Floats]:
    """For each weight, the group whose sd it has; and each group's starting sd."""
    starts = {(term.name, kind): sd for term in terms for kind, sd in term.sds.items()}
    groups = [list(starts).index((term.name, kind)) for term in terms for kind in term.sds]
    sizes = [features[kind].shape[1] for term in terms for kind in term.sds]
    return np.repeat([*groups, len(starts)], [*sizes, days]), np.array([*starts.values(), 0.03])


def _pull_in(residuals: Floats) -> Floats:
    """Huber's pseudo-residuals for Student's t: least squares on them is one step of the robust fit."""
    scale = max(float(np.median(np.abs(residuals))) / 0.74, _LEAST_NOISE)  # 0.74 is t's median size
    squares = (residuals / scale) ** 2
    slope = ((_FREEDOM - squares) / (_FREEDOM + squares) ** 2).mean()
    return np.asarray(residuals / (_FREEDOM + squares) / max(slope, 0.14))


def _ridge(
    left: sparse.csr_array, right: sparse.csr_array, targets: Floats, guess: Floats, steps: int
) -> Floats:
    """Towards the w that minimises |left right w - target|^2 + |w|^2, for all columns of ``targets`` at once."""
    solved = guess.copy()
    gradient = right.T @ (left.T @ (targets - left @ (right @ solved))) - solved
    direction, size = gradient.copy(), _squares(gradient)
    for _ in range(steps):
        image = left @ (right @ direction)
        length = size / (_squares(image) + _squares(direction))
        solved += length * direction
        gradient -= length * (right.T @ (left.T @ image) + direction)
        size, before = _squares(gradient), size
        direction = gradient + size / before * direction
    return solved


def _squares(columns: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->j", columns, columns) + 1e-300)
