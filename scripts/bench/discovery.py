"""Our discovery against CausalNex's, side by side: speed on Taxi, and accuracy on the Asia network.
Also the time from a click on the Causal graph page to the redrawn graph, which needs Chromium.

    python -m scripts.bench.discovery [--only speed|asia|click]

CausalNex is installed under QCOGNI_HOME if it is not there yet. The exit status is 1 if a target is missed.
"""

import argparse
import statistics
import sys
import tempfile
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
from scripts.browser import Tab, chromium, serve
from scripts.graph_mouse import GraphMouse

TAXI_ROWS = 500_000
TARGET_SPEED_UP = 25
TARGET_CLICK_MS = 300

#: Resolves to the milliseconds from the next click to the frame after the canvas has drawn other edges.
STOPWATCH = """(root) => { window.stopwatch = new Promise((resolve) => {
  const { network, edges } = root.editor;
  const drawn = () => edges.map((edge) => edge.id + edge.kind).sort().join();
  const before = drawn();
  let clicked;
  addEventListener("click", (event) => (clicked = event.timeStamp), { once: true, capture: true });
  network.on("afterDrawing", function look() {
    if (drawn() === before) return;
    network.off("afterDrawing", look);
    requestAnimationFrame(() => resolve(performance.now() - clicked));
  });
}) }"""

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


def click(visits: int) -> bool:
    """Each edit adds to those before it, so that no fit is in the cache."""
    edges = [("pickup", "picked_up"), ("at_pickup", "picked_up"), ("dropoff", "delivered")]
    edges += [("carrying", "delivered"), ("at_destination", "delivered")]
    times: dict[str, list[float]] = {"Time order": [], "None": []}
    for preset, taken in times.items():
        for _ in range(visits):
            with (
                tempfile.TemporaryDirectory() as home,
                serve(home) as server,
                chromium() as browser,
            ):
                tab = Tab(browser.new_context(viewport={"width": 1440, "height": 1000}), server.url)
                page = tab.open("Causal_graph")
                page.get_by_role("radio", name=preset).click()
                graph = GraphMouse(page)
                for edge in edges:
                    tab.settle().wait_for_function("!document.body.innerText.includes('…')")
                    if edge in graph.edges():
                        graph.click(*edge).root.evaluate(STOPWATCH)
                        graph.choose("Forbid this direction")
                        taken.append(page.evaluate("window.stopwatch"))
    print("From the click that forbids an edge to the redrawn graph, in Chromium, on the bundled map")
    for preset, taken in times.items():
        spread = f"median {statistics.median(taken):4.0f} ms, slowest {max(taken):4.0f} ms"
        print(f"  Preset {preset:12}{spread}, {len(taken)} edits")
    return max(map(statistics.median, times.values())) <= TARGET_CLICK_MS


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", choices=["speed", "asia", "click"])
    parser.add_argument("--repeats", type=int, default=5, help="timed runs of each engine")
    parser.add_argument("--seeds", type=int, default=10, help="samples from the Asia network")
    parser.add_argument("--rows", type=int, default=5000, help="rows in each of those samples")
    parser.add_argument(
        "--visits", type=int, default=2, help="fresh servers for each preset, five edits each"
    )
    options = parser.parse_args()
    if options.only != "click":
        causalnex.install(lambda message: print(message, file=sys.stderr))
    missed = []
    if options.only in (None, "speed") and not speed(options.repeats):
        missed.append(f"{TARGET_SPEED_UP}x faster on Taxi")
    if options.only in (None, "asia") and not asia(options.rows, options.seeds):
        missed.append("no worse on Asia")
    if options.only in (None, "click") and not click(options.visits):
        missed.append(f"a redraw within {TARGET_CLICK_MS} ms")
    print(f"Missed: {'; '.join(missed)}" if missed else "All targets met.")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
