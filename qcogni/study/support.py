"""How far a source's data support a graph. Rows that come in days are resampled and held out by the day."""

from collections import Counter
from collections.abc import Callable
from functools import lru_cache

from qcogni.causal import evidence
from qcogni.causal.constraints import Pair
from qcogni.causal.evidence import RESAMPLES, Confidence
from qcogni.causal.structure import Structure
from qcogni.study.knowledge import Knowledge
from qcogni.study.sources import Source
from qcogni.words import counted, listed

#: With fewer days than this, resamples of whole days are too much alike to measure anything.
LEAST_DAYS = 5


def by_day(source: Source) -> bool:
    return len(source.days) >= LEAST_DAYS


def bootstrap(
    knowledge: Knowledge, source: Source, progress: Callable[[int], bool | None] = lambda done: None
) -> Confidence:
    """CausalNex's resamples are fitted by our least-squares loss, which has its objective."""
    return evidence.bootstrap(
        source.patterns,
        knowledge.constraints_for(source),
        groups=source.days if by_day(source) else (),
        loss=knowledge.loss,
        l1=source.l1,
        progress=progress,
    )


def edge_shares(confidence: Confidence, source: Source, w_threshold: float) -> dict[Pair, float]:
    """Resampling single rows says nothing of a variable that only changes by the day, so that has no share."""
    shares = confidence.shares(w_threshold)
    daily = set() if by_day(source) else set(_days_at_each_level(source))
    return {edge: share for edge, share in shares.items() if daily.isdisjoint(edge)}


@lru_cache(maxsize=64)
def likelihood(structure: Structure, source: Source) -> float:
    """The mean log probability, in nats, of a row that the probability tables were not counted from."""
    if by_day(source):
        return evidence.grouped_log_likelihood(structure, source.days)
    held_out = source.held_out() if source.held_out else None
    return evidence.held_out_log_likelihood(structure, source.patterns, held_out)


def days_behind(edge: Pair, source: Source) -> tuple[str, str] | None:
    """For an edge of a variable that changes only by the day: the days of its rarest value, and of each."""
    daily = {name: days for name, days in _days_at_each_level(source).items() if name in edge}
    if not daily:
        return None
    parts = [
        f"{source.quoted(name)} is "
        + listed(
            f"“{source.levels(name)[level]}” on {counted(count, 'day')}"
            for level, count in sorted(days.items())
        )
        for name, days in daily.items()
    ]
    fewest = min(min(days.values()) for days in daily.values())
    return f"{fewest} of {counted(len(source.days), 'day')}", "; ".join(parts)


def confidence_method(knowledge: Knowledge, source: Source) -> str:
    drawn = f"whole days, out of {len(source.days)}" if by_day(source) else f"single {source.unit}s"
    words = (
        f"Confidence is the share of {RESAMPLES} bootstrap refits that find the edge. They resample {drawn}."
    )
    if source.days and not by_day(source):
        words += f" That overstates it, but resampling whole days takes at least {LEAST_DAYS} of them."
    if knowledge.method == "causalnex":
        words += " The refits use our least-squares loss, which has CausalNex's objective."
    return words


def likelihood_method(source: Source) -> str:
    if source.held_out:
        return f"It is scored on a second sample of {source.held_out().total:,} {source.unit}s."
    held_out = "Each fifth of the days in turn" if by_day(source) else f"A fifth of the {source.unit}s"
    return f"{held_out} is scored by tables counted from the rest. The edges were chosen on all the data."


@lru_cache(maxsize=8)
def _days_at_each_level(source: Source) -> dict[str, Counter[int]]:
    """For each variable that never changes within a day."""
    return {
        name: Counter(int(day.rows[0, v]) for day in source.days)
        for v, name in enumerate(source.patterns.names)
        if source.days and all((day.rows[:, v] == day.rows[0, v]).all() for day in source.days)
    }
