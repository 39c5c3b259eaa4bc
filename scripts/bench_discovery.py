"""Our discovery against CausalNex's, side by side: speed on Taxi, and accuracy on the Asia network.

    python scripts/bench_discovery.py [--only speed|asia]

CausalNex is installed under QCOGNI_HOME if it is not there yet. The exit status is 1 if a target is missed.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from qcogni.causal import causalnex, notears
from qcogni.causal.constraints import Constraints
from qcogni.causal.patterns import Patterns
from qcogni.causal.structure import Weights
from qcogni.envs.taxi import TaxiEnv
from qcogni.envs.walk import random_walk

TAXI_ROWS = 500_000
TARGET_SPEED_UP = 25

#: Lauritzen and Spiegelhalter (1988): each variable's parents, and P(yes) indexed by their values (1 is yes).
ASIA: dict[str, tuple[tuple[str, ...], object]] = {
    "asia": ((), 0.01),
    "smoke": ((), 0.5),
    "tub": (("asia",), [0.01, 0.05]),
    "lung": (("smoke",), [0.01, 0.1]),
    "bronc": (("smoke",), [0.3, 0.6]),
    "either": (("lung", "tub"), [[0.0, 1.0], [1.0, 1.0]]),
    "xray": (("either",), [0.05, 0.98]),
    "dysp": (("bronc", "either"), [[0.1, 0.7], [0.8, 0.9]]),
}
ASIA_LINKS = {frozenset((parent, name)) for name, (parents, _) in ASIA.items() for parent in parents}
THRESHOLDS = [step / 100 for step in range(1, 101)]


def speed(repeats: int) -> bool:
    env = TaxiEnv()
    names, constraints = env.task.variables, Constraints(tiers=env.task.tiers)
    rows = random_walk(env, TAXI_ROWS, seed=0)

    def ours(under: Constraints) -> float:
        started = time.perf_counter()
        notears.discover(Patterns.from_rows(names, rows), under)
        return time.perf_counter() - started

    def theirs() -> float:
        return causalnex.fit_weights(Patterns.from_rows(names, rows), constraints).fit_seconds

    ours(constraints)  # compiles
    runs = [(theirs(), ours(constraints), ours(Constraints())) for _ in range(repeats)]
    slow, quick, free = (statistics.median(times) for times in zip(*runs, strict=True))
    print(f"Taxi, {TAXI_ROWS:,} rows, time-order constraints, median of {repeats} runs")
    print(f"  CausalNex from_pandas            {slow * 1000:8.1f} ms")
    print(f"  Q-Cogni, collapse and fit        {quick * 1000:8.1f} ms   {slow / quick:.0f}x faster")
    print(f"  Q-Cogni, with no constraints     {free * 1000:8.1f} ms")
    return bool(slow / quick >= TARGET_SPEED_UP)


def sample_asia(size: int, seed: int) -> Patterns:
    """Columns are shuffled, so that neither engine can gain from their being in causal order."""
    rng = np.random.default_rng(seed)
    drawn: dict[str, NDArray[np.uint8]] = {}
    for name, (parents, table) in ASIA.items():
        chance = np.array(table)[tuple(drawn[parent] for parent in parents)]
        drawn[name] = (rng.random(size) < chance).astype(np.uint8)
    names = rng.permutation(list(ASIA)).tolist()
    return Patterns.from_rows(names, np.column_stack([drawn[name] for name in names]))


def skeleton_scores(fits: Sequence[Weights], threshold: float) -> tuple[float, float, float]:
    """Precision, recall and F1 of the links, ignoring direction, pooled over the fits."""
    links = [frozenset(pair) for fit in fits for pair in fit.structure(threshold).pairs]
    right, true = sum(link in ASIA_LINKS for link in links), len(ASIA_LINKS) * len(fits)
    return right / max(len(links), 1), right / true, 2 * right / (len(links) + true)


def asia(size: int, seeds: int) -> bool:
    samples = [sample_asia(size, seed) for seed in range(seeds)]
    ours = [notears.fit_weights(sample, Constraints()) for sample in samples]
    theirs = [causalnex.fit_weights(sample, Constraints()) for sample in samples]
    # CausalNex is given the threshold that turns out best against the true graph. Ours keeps its default.
    best = max(THRESHOLDS, key=lambda threshold: skeleton_scores(theirs, threshold)[2])
    default = Constraints().w_threshold
    print(f"Asia, {seeds} samples of {size:,} rows, no constraints")
    print(f"  {'':30}threshold  precision  recall    F1")
    for label, fits, threshold in [
        ("Q-Cogni, default threshold", ours, default),
        ("CausalNex, best threshold", theirs, best),
        ("CausalNex, default threshold", theirs, causalnex.DEFAULT_THRESHOLD),
    ]:
        precision, recall, f1 = skeleton_scores(fits, threshold)
        print(f"  {label:30}{threshold:9.2f}{precision:11.3f}{recall:8.3f}{f1:7.3f}")
    return all(
        a >= b for a, b in zip(skeleton_scores(ours, default), skeleton_scores(theirs, best), strict=True)
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", choices=["speed", "asia"])
    parser.add_argument("--repeats", type=int, default=5, help="timed runs of each engine")
    parser.add_argument("--seeds", type=int, default=10, help="samples from the Asia network")
    parser.add_argument("--rows", type=int, default=5000, help="rows in each of those samples")
    options = parser.parse_args()
    causalnex.install(lambda message: print(message, file=sys.stderr))
    missed = []
    if options.only != "asia" and not speed(options.repeats):
        missed.append(f"{TARGET_SPEED_UP}x faster on Taxi")
    if options.only != "speed" and not asia(options.rows, options.seeds):
        missed.append("no worse on Asia")
    print(f"Missed: {'; '.join(missed)}" if missed else "All targets met.")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
