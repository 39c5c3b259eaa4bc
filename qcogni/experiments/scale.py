"""Figure 6: Q-Cogni against shortest-path search on grids. Every point is measured.

A query is one tour, taxi to passenger to destination, asked for alone and answered with the route. The searches
get the map for nothing. Values that Q-Cogni works out only when asked count in its time per query.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

import networkx as nx
import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from qcogni.envs.taxi import GridTaxiEnv
from qcogni.envs.world import draw_start
from qcogni.experiments.plan import Plan
from qcogni.experiments.results import Grid, Scale, Search
from qcogni.pipeline import learn_model

SIDES = (8, 16, 32, 64, 128, 256, 512)
_QUICK_SIDES = SIDES[:5]
_QUERY_CELLS = 5_000_000  # queries times cells, within these bounds on the queries:
_LEAST_QUERIES, _MOST_QUERIES = 30, 300

T = TypeVar("T")
Route = Callable[[int, int], list[int]]


def scale(plan: Plan) -> Scale:
    measure_grid(SIDES[0], 2, plan)  # compiles
    grids = []
    for side in SIDES if plan.full else _QUICK_SIDES:
        queries = min(max(_QUERY_CELLS // side**2, _LEAST_QUERIES), _MOST_QUERIES)
        grids.append(measure_grid(side, queries if plan.full else _LEAST_QUERIES, plan))
    return Scale(grids)


def measure_grid(side: int, queries: int, plan: Plan) -> Grid:
    env, seed = GridTaxiEnv(side), plan.seeds[0]
    rng = np.random.default_rng([seed, side])
    tours = np.array([draw_start(env.world, rng) for _ in range(queries)])
    model, discovery_seconds = _timed(lambda: learn_model(env, seed=seed))
    agent = model.agent(seed=seed)
    _, train_seconds = _timed(
        lambda: agent.train(env, progress=lambda _: plan.tell(f"Q-Cogni trains on {env.task.title}"))
    )

    def drive(taxi: int, passenger: int, destination: int) -> int | None:
        played = next(agent.play(env, np.array([[taxi, passenger, destination]])))
        return len(played.decisions) - len(env.task.goals) if played.delivered else None

    def ask(name: str, answer: Callable[[int, int, int], T]) -> tuple[list[T], float]:
        answers, seconds = [], 0.0
        for tour in tours.tolist():
            plan.tell(f"Queries to {name} on {env.task.title}")
            moves, took = _timed(partial(answer, *tour))
            answers.append(moves)
            seconds += took
        return answers, seconds / queries

    driven, seconds = ask("Q-Cogni", drive)
    methods = {"qcogni": Search(seconds, bytes_of(agent.learner))}
    for name, (route, memory_bytes) in searches(env, side).items():
        shortest, seconds = ask(name, partial(_tour_moves, route))
        methods[name] = Search(seconds, memory_bytes)
    optimal = float(np.mean([ours == best for ours, best in zip(driven, shortest, strict=True)]))
    return Grid(side, queries, discovery_seconds, train_seconds, agent.env_steps, optimal, methods)


def searches(env: GridTaxiEnv, side: int) -> dict[str, tuple[Route, int]]:
    """Each search, and the bytes of its map."""
    cells, moves, _ = env.world.next_place.shape
    ends = np.stack([np.repeat(np.arange(cells), moves), env.world.next_place.ravel()]).astype(np.int32)
    ends = ends[:, ends[0] != ends[1]]
    matrix = csr_array((np.ones(ends.shape[1]), tuple(ends)), (cells, cells))
    graph = nx.Graph(ends[:, ends[0] < ends[1]].T.tolist())
    matrix_bytes, graph_bytes = bytes_of(vars(matrix)), bytes_of(vars(graph))

    def scipy_route(origin: int, target: int) -> list[int]:
        previous, route = dijkstra(matrix, indices=origin, return_predecessors=True)[1], [target]
        while route[-1] != origin:
            route.append(int(previous[route[-1]]))
        return route[::-1]

    def manhattan(a: int, b: int) -> int:
        return abs(a // side - b // side) + abs(a % side - b % side)

    return {
        "scipy": (scipy_route, matrix_bytes),
        "networkx": (partial(nx.dijkstra_path, graph), graph_bytes),
        "a-star": (partial(nx.astar_path, graph, heuristic=manhattan), graph_bytes),
    }


def _tour_moves(route: Route, taxi: int, passenger: int, destination: int) -> int:
    return len(route(taxi, passenger)) + len(route(passenger, destination)) - 2


def _timed(work: Callable[[], T]) -> tuple[T, float]:
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def bytes_of(root: object) -> int:
    """The size of the arrays, tuples and dictionaries that ``root`` holds, each counted once."""
    total, seen, waiting = 0, set(), [root]
    while waiting:
        if id(part := waiting.pop()) not in seen:
            seen.add(id(part))
            total += part.nbytes if isinstance(part, np.ndarray) else sys.getsizeof(part)
            waiting += (
                [*part, *part.values()] if isinstance(part, dict) else part if isinstance(part, tuple) else ()
            )
    return total
