"""How far the data support a graph: bootstrap confidence in its edges, and its likelihood on unseen rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.sparse import csr_array

from qcogni.causal.constraints import Constraints, Pair
from qcogni.causal.notears import L1, Loss, fit_weights
from qcogni.causal.patterns import Patterns
from qcogni.causal.structure import Structure, Weights
from qcogni.errors import InputError

RESAMPLES = 100
#: Added to every cell of a table when scoring (Jeffreys' prior), so that an unseen row has a finite cost.
_PRIOR_COUNT = 0.5


@dataclass(frozen=True, eq=False)
class Confidence:
    """Fits to resamples of the same data. They are kept uncut, so a new threshold needs no refit."""

    fits: tuple[Weights, ...]

    def shares(self, w_threshold: float, *, either_direction: bool = False) -> dict[Pair, float]:
        """For every (cause, effect), the share of resamples with that edge. A required edge has 1."""
        kept = np.array([fit.kept(w_threshold) for fit in self.fits])
        share = (kept | kept.transpose(0, 2, 1) if either_direction else kept).mean(axis=0)
        names = self.fits[0].names
        return {
            (a, b): float(share[i, j]) for i, a in enumerate(names) for j, b in enumerate(names) if i != j
        }


def bootstrap(
    patterns: Patterns,
    constraints: Constraints,
    *,
    groups: Sequence[Patterns] = (),
    resamples: int = RESAMPLES,
    seed: int = 0,
    loss: Loss = "logistic",
    l1: float = L1,
    progress: Callable[[int], bool | None] = lambda done: None,
) -> Confidence:
    """Refit from scratch on rows drawn with replacement, which is a multinomial redraw of the counts.

    Where rows are not independent, give the same rows as ``groups``, and whole groups are drawn instead.
    ``progress`` is told how many fits are done, and ends the bootstrap there by returning False.
    """
    if resamples < 1:
        raise InputError(f"A bootstrap needs at least one resample, not {resamples}.")
    rng = np.random.default_rng(seed)
    if groups:
        patterns, counts = _pooled(tuple(groups))
        draws = rng.multinomial(len(groups), np.full(len(groups), 1 / len(groups)), resamples) @ counts
    else:
        draws = rng.multinomial(patterns.total, patterns.counts / patterns.total, resamples)
    fits = []
    for draw in draws:
        fits.append(fit_weights(patterns.with_counts(draw), constraints, loss=loss, l1=l1))
        if progress(len(fits)) is False:
            break
    return Confidence(tuple(fits))


def split(patterns: Patterns, *, held_out_share: float = 0.2, seed: int = 0) -> tuple[Patterns, Patterns]:
    """Divide the rows at random into (training, held out)."""
    if not 0 < held_out_share < 1:
        raise InputError(f"The held-out share must lie between 0 and 1, not {held_out_share}.")
    if patterns.total < 2:
        raise InputError("At least two rows are needed to hold some out.")
    size = min(max(round(patterns.total * held_out_share), 1), patterns.total - 1)
    held_out = np.random.default_rng(seed).multivariate_hypergeometric(patterns.counts, size)
    return patterns.with_counts(patterns.counts - held_out), patterns.with_counts(held_out)


def held_out_log_likelihood(
    structure: Structure, patterns: Patterns, held_out: Patterns | None = None, *, seed: int = 0
) -> float:
    """Mean log probability of a held-out row, in nats, with the tables counted from ``patterns``.

    Higher is better. Without ``held_out``, a fifth of ``patterns`` is set aside, the same fifth for every
    structure. That flatters a structure discovered on all of ``patterns``; a second sample does not.
    """
    if held_out is None:
        patterns, held_out = split(patterns, seed=seed)
    total = 0.0
    for name in structure.names:
        family = (*structure.parents(name), name)
        counts, scored = patterns.crosstab(family) + _PRIOR_COUNT, held_out.crosstab(family)
        if counts.shape != scored.shape:
            raise InputError(f"The two samples give different numbers of levels to {' or '.join(family)}.")
        total += float((scored * np.log(counts / counts.sum(axis=-1, keepdims=True))).sum())
    return total / held_out.total


def grouped_log_likelihood(structure: Structure, groups: Sequence[Patterns], *, folds: int = 5) -> float:
    """``held_out_log_likelihood`` of every row, with its whole group held out.

    The groups are dealt in turn into ``folds``, and each fold is scored by tables counted from the others.
    """
    if len(groups) < 2:
        raise InputError("At least two groups are needed to hold one out.")
    patterns, counts = _pooled(tuple(groups))
    total = 0.0
    for fold in range(min(folds, len(groups))):
        held_out = counts[fold::folds].sum(axis=0)
        parts = patterns.with_counts(patterns.counts - held_out), patterns.with_counts(held_out)
        total += held_out_log_likelihood(structure, *parts) * int(held_out.sum())
    return total / patterns.total


@lru_cache(maxsize=4)
def _pooled(groups: tuple[Patterns, ...]) -> tuple[Patterns, csr_array]:
    """All the groups' rows together, and how often each group has each of those: [group, pattern]."""
    rows, pattern = np.unique(np.vstack([group.rows for group in groups]), axis=0, return_inverse=True)
    owner = np.repeat(np.arange(len(groups)), [len(group.counts) for group in groups])
    counts = csr_array((np.concatenate([group.counts for group in groups]), (owner, pattern)))
    return Patterns(groups[0].names, rows, counts.sum(axis=0), groups[0].levels), counts
