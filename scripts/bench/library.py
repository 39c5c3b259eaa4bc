"""The library beside its peers. Each peer's answers are checked against ours."""

import random
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import gymnasium as gym
import networkx as nx
import numpy as np
import osmnx as ox
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from qcogni.agents.agent import Agent
from qcogni.agents.cost_to_go import TILE
from qcogni.agents.settings import Settings
from qcogni.city.map_files import load_map
from qcogni.city.streets import StreetMap
from qcogni.city.trips import random_trips
from qcogni.envs.streets import StreetTaxiEnv
from qcogni.envs.taxi import TaxiEnv
from qcogni.envs.world import State
from qcogni.pipeline import learn_model
from qcogni.report.document import write_report
from qcogni.routing.baselines import route_metres
from qcogni.routing.closures import adjust, both_ways
from qcogni.routing.comparison import Comparison
from qcogni.routing.drives import routes
from qcogni.routing.evaluation import TIE_M, Exam, evaluate
from qcogni.study.choices import Choices
from qcogni.study.data import SAMPLE_MAP, Data
from qcogni.study.replay import replay_trip
from qcogni.study.study import Study
from scripts.bench.timing import duration, report, report_ratio, seconds

_QUERIES, _EPISODES = 615, 10_000


def run(sizes: Mapping[str, Data]) -> None:
    for name, data in sizes.items():
        study = Study(Choices(data))
        streets = study.streets
        print(
            f"{name}: {streets.junctions:,} junctions, {streets.streets:,} streets, {study.trips.kept:,} trips"
        )
        matrix = csr_array((streets.length_m, (streets.tail, streets.head)))
        _queries(_all_pairs(streets, matrix), streets, matrix)
        _features(study)
    print("Taxi-v4")
    _q_learning()


def _all_pairs(streets: StreetMap, matrix: csr_array) -> Agent:
    def learn() -> Agent:
        env = StreetTaxiEnv(streets)
        return learn_model(env).agent().train(env)

    agent = learn()
    values = agent.learner.values
    tile, lane = np.divmod(values.column, TILE)
    assert np.abs(values.table[tile, :, lane].T - dijkstra(matrix)).max() <= TIE_M
    ours, theirs = seconds(learn, partial(dijkstra, matrix), repeats=3)
    report_ratio("walk, discovery, driving and all pairs; SciPy's all pairs", ours, theirs, 2)
    # What grows with the number of pairs, and apart from it what grows with the number of streets.
    table, least = values.table.nbytes, 4 * streets.junctions**2
    whole = sum(array.nbytes for part in (values, agent.learner.memory) for array in part)
    figure = f"{table / least:.2f}x; {whole / least:.2f}x with moves and workspace"
    report("memory of the table; 4 bytes a pair", figure, table <= 1.25 * least, "1.25x")
    return agent


def _queries(agent: Agent, streets: StreetMap, matrix: csr_array) -> None:
    env = StreetTaxiEnv(streets, random_trips(streets, _QUERIES, seed=7))
    _, origins, destinations = env.world.starts.T
    graph = nx.MultiDiGraph(crs="epsg:4326")
    graph.add_weighted_edges_from(
        zip(streets.tail.tolist(), streets.head.tolist(), streets.length_m.tolist(), strict=True), "length"
    )

    def by_scipy() -> list[list[int]]:
        sources, rows = np.unique(origins, return_inverse=True)
        previous, found = dijkstra(matrix, indices=sources, return_predecessors=True)[1], []
        for row, junction in zip(rows.tolist(), destinations.tolist(), strict=True):
            route = [junction]
            while (junction := previous[row, junction]) >= 0:
                route.append(junction)
            found.append(route[::-1])
        return found

    works: tuple[Callable[[], Any], ...] = (
        partial(routes, agent, env, origins, destinations),
        partial(ox.shortest_path, graph, origins.tolist(), destinations.tolist()),
        by_scipy,
    )
    lengths = np.array([[route_metres(streets, np.array(route)) for route in work()] for work in works])
    assert np.ptp(lengths, axis=0).max() <= TIE_M
    cold, osmnx, scipy = seconds(*works, repeats=3)
    [ours] = seconds(works[0])
    scipy = min(scipy, *seconds(by_scipy))
    report_ratio(f"{_QUERIES} routes; OSMnx's shortest_path", ours, osmnx, 100)
    report_ratio(f"{_QUERIES} routes; SciPy's Dijkstra", ours, scipy, 20)
    report("  the same, after other work has emptied the caches", f"{duration(cold)}, {scipy / cold:,.1f}x")


def _features(study: Study) -> None:
    agent, env, data = study.agent(), study.street_env, study.choices.data
    start, street = State(*env.world.starts[0].tolist()), int(replay_trip(study, 0).drive.streets[0])
    works: dict[str, Callable[[], Any]] = {
        "read the map": partial(load_map, data.map or SAMPLE_MAP),
        "discover and fit the causal model": partial(learn_model, env),
        "compare every trip with Dijkstra": lambda: Comparison(agent, env).verdict("dijkstra"),
        "explain one trip": lambda: [step.sentence for step in replay_trip(study, 0).steps],
        "catch up with a closure on every trip": partial(
            adjust, agent, env, both_ways(env.streets, street), start
        ),
        "write the report": partial(write_report, study),
    }
    for what, taken in zip(works, seconds(*works.values(), repeats=3), strict=True):
        report(what, duration(taken))


def _python_q_learning(settings: Settings, discount: float) -> tuple[int, list[list[float]]]:
    """The same algorithm on plain lists, which is quicker in a Python loop than NumPy is."""
    env, rng, epsilon, steps = gym.make("Taxi-v4"), random.Random(0), settings.epsilon, 0
    q = [[0.0] * 6 for _ in range(500)]
    env.reset(seed=0)
    for _ in range(_EPISODES):
        state, ended = env.reset()[0], False
        while not ended:
            row = q[state]
            best = max(row)
            action = (
                rng.randrange(6)
                if rng.random() < epsilon
                else rng.choice([a for a in range(6) if row[a] == best])
            )
            epsilon = max(settings.epsilon_min, epsilon * settings.epsilon_decay)
            state, reward, terminated, truncated, _ = env.step(action)
            row[action] = float(reward) + (0.0 if terminated else discount * max(q[state]))
            steps, ended = steps + 1, terminated or truncated
    return steps, q


def _q_learning() -> None:
    env = TaxiEnv()
    exam = Exam.of(env)

    def ours() -> Agent:
        return Agent("q-learning", env.task).train(env, _EPISODES)

    theirs = partial(_python_q_learning, Settings(), env.task.discount)
    agent, (steps, q) = ours(), theirs()
    # Their random numbers differ, but both must come near the best policy, in as many steps.
    moves = 20 - exam.optimum
    best = 20 * env.task.discount**moves - (1 - env.task.discount**moves) / (1 - env.task.discount)
    starts = np.flatnonzero(env.unwrapped.initial_state_distrib)  # type: ignore[attr-defined]
    assert evaluate(agent, env, exam).mean_return > 0.95 * exam.optimum.mean()
    assert np.max(q, axis=1)[starts].mean() > 0.95 * best.mean() and abs(agent.env_steps / steps - 1) < 0.05
    compiled, looped = seconds(ours, theirs, repeats=3)
    report_ratio(
        "a million steps of Q-learning; a Python loop over Gymnasium",
        compiled / agent.env_steps * 1e6,
        looped / steps * 1e6,
        100,
    )
