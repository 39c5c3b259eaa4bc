"""Measured figures in words."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np

from qcogni.experiments.records import Records
from qcogni.experiments.results import Entry, Tally
from qcogni.experiments.summary import Estimate, cost, passed
from qcogni.words import share

BASELINES = ("q-learning", "double-dqn", "ppo")
SEARCHES = {"scipy": "SciPy's Dijkstra", "networkx": "NetworkX's Dijkstra", "a-star": "NetworkX's A*"}


def taxi_entries(records: Records) -> dict[str, Entry]:
    """The tabular and the deep agents of Figure 4."""
    return {**records["learning"].result.entries, **records["deep"].result.entries}


def best_baseline(entries: Mapping[str, Entry]) -> Entry:
    return min((entries[key] for key in BASELINES if key in entries), key=lambda entry: cost(entry).value)


class Lead(NamedTuple):
    """How many times fewer steps one learner needs than another."""

    ratio: float  #: 0 if it did not pass itself
    at_least: bool

    @classmethod
    def of(cls, ours: Entry, theirs: Entry, *, walk: bool = False) -> "Lead":
        our, their = cost(ours, walk=walk), cost(theirs, walk=walk)
        return cls(0.0 if our.at_least else their.value / our.value, their.at_least)

    def __str__(self) -> str:
        if not self.ratio:
            return "an unknown number of"
        if self.ratio >= 1:
            return f"{'at least ' * self.at_least}{times(self.ratio)} fewer"
        return f"{'at most ' * self.at_least}{times(1 / self.ratio)} more"


def times(ratio: float) -> str:
    return f"{ratio:,.0f}×" if ratio >= 10 else f"{ratio:.1f}×"


def duration(seconds: float) -> str:
    unit, size = ("s", 1.0) if seconds >= 1 else ("ms", 1e-3) if seconds >= 1e-3 else ("µs", 1e-6)
    return f"{_three_digits(seconds / size)} {unit}"


def memory(size: int) -> str:
    return f"{_three_digits(size / 1e6)} MB" if size >= 1e6 else f"{_three_digits(size / 1e3)} kB"


def spent(
    entry: Entry,
    unit: Literal["steps", "cpu_seconds"] = "steps",
    *,
    walk: bool = False,
    interval: bool = False,
) -> str:
    """What it took to pass, or the bound on that."""
    found = cost(entry, unit, walk=walk)
    value, low, high = (f"{number:,.0f}" if unit == "steps" else duration(number) for number in found[:3])
    if not passed(entry):
        return f"not within {value}"
    if found.at_least:
        return f"at least {value}"
    return f"{value} ({low}–{high}{' or more' * (passed(entry) < len(entry.reaches))})" if interval else value


def points(found: Estimate) -> str:
    return f"{found.value:.2f} ({found.low:.2f} to {found.high:.2f})".replace("-", "−")


def shares(tally: Tally) -> dict[str, str]:
    counts = {
        "shorter": tally.shorter,
        "equal": tally.equal,
        "longer": tally.longer,
        "never arrived": tally.failed,
    }
    return {word: share(count / sum(counts.values())) for word, count in counts.items()}


def growth(costs: Mapping[int, float]) -> float:
    """The power of the size with which the cost grows, by least squares on the logarithms."""
    return float(np.polyfit(np.log(list(costs)), np.log(list(costs.values())), 1)[0])


def _three_digits(number: float) -> str:
    return f"{number:,.0f}" if number >= 99.5 else f"{number:.1f}" if number >= 9.995 else f"{number:.2f}"
