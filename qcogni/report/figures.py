"""Small SVG drawings: the causal graph, a Taxi grid, and routes on their streets."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from markupsafe import Markup

from qcogni.agents.shortcuts import Shortcuts, infer_max_prob
from qcogni.causal.structure import Structure
from qcogni.envs.taxi import TaxiEnv
from qcogni.envs.world import State
from qcogni.report.render import render
from qcogni.routing.explain import Step
from qcogni.routing.lines import route_line, two_way_once
from qcogni.study.layout import positions
from qcogni.study.replay import Replay, Rival
from qcogni.study.sources import Source
from qcogni.words import share

_BOX, _PITCH = (164, 24), (196, 30)  # a node's size, and from one column or row to the next
_MAP = (860, 440)


def dag(structure: Structure, source: Source, state: tuple[Step, Shortcuts] | None = None) -> Markup:
    """With a ``state``, what is true at that step is lit, and each sub-goal has its best action's chance."""
    places = positions(structure, source)
    columns = sorted({place.column for place in places.values()})
    lit, chances = _lights(*state) if state else (set(), {})
    nodes: dict[str, dict[str, Any]] = {
        name: {
            "x": columns.index(place.column) * _PITCH[0] + 2,
            "y": place.row * _PITCH[1] + 10,
            "label": source.label(name),
            "chance": chances.get(name),
            "goal": name in source.outcomes,
            "on": name in lit,
        }
        for name, place in places.items()
    }
    edges = [
        {
            "path": _arrow(nodes[edge.cause], nodes[edge.effect]),
            "on": edge.cause in lit,
            "negative": edge.weight < 0,
            "tip": f"{source.label(edge.cause)} → {source.label(edge.effect)}, weight {edge.weight:+.2f}",
        }
        for edge in structure.edges
        if edge.cause in nodes and edge.effect in nodes
    ]
    width = len(columns) * _PITCH[0] - _PITCH[0] + _BOX[0] + 4
    height = max(node["y"] for node in nodes.values()) + _BOX[1] + 10
    return render("dag.svg", nodes=nodes.values(), edges=edges, box=_BOX, width=width, height=height)


def taxi_grid(env: TaxiEnv, start: State, steps: Sequence[Step], at: int) -> Markup:
    """Gymnasium's Taxi at step ``at``, with the way that the taxi has come."""
    side = math.isqrt(env.task.places)
    east = env.world.next_place[:, env.task.actions.index("east"), 0]

    def centre(place: int) -> tuple[int, int]:
        return place % side * 80 + 44, place // side * 80 + 44

    return render(
        "taxi.svg",
        side=side,
        walls=[centre(p) for p in range(side * side) if east[p] == p and p % side < side - 1],
        stands=zip("RGYB", map(centre, np.flatnonzero(env.world.stand).tolist()), strict=True),
        trail=[centre(step.place) for step in steps[: at + 1]],
        passenger=None if steps[at].goal else centre(start.passenger),
        destination=centre(start.destination),
    )


def route_map(replay: Replay, rivals: Sequence[Rival]) -> Markup:
    """The drive and its ``rivals``, on the streets around them. Wider lines lie under narrower ones."""
    driven, streets = replay.drive, replay.drive.env.streets
    routes = [driven.approach, driven.route, *(rival.route for rival in rivals)]
    seen = streets.xy_m[np.concatenate([*routes, [driven.origin, driven.destination]])]
    middle, size = (seen.max(axis=0) + seen.min(axis=0)) / 2, np.array(_MAP)
    scale = float(np.min((size - 70) / np.maximum(np.ptp(seen, axis=0), 300)))

    def pixels(metres: Any) -> Any:
        return (metres - middle) * [scale, -scale] + size / 2

    def path(lon_lat: Any) -> str:
        return "".join(
            f"{'L' if n else 'M'}{x:.0f} {y:.0f}"
            for n, (x, y) in enumerate(pixels(streets.to_metres(*lon_lat.T)))
        )

    near = (np.abs(pixels(streets.xy_m) - size / 2) < size / 2).all(axis=1)
    around = two_way_once(streets)[0]
    around = around[near[streets.tail[around]] | near[streets.head[around]]]
    bar = 10 ** math.floor(math.log10(200 / scale))
    approach, route, *others = (path(route_line(streets, junctions)) for junctions in routes)
    return render(
        "map.svg",
        size=_MAP,
        streets="".join(path(streets.shapes[street]) for street in around),
        approach=approach,
        route=route,
        rivals=list(zip(rivals, others, strict=True)),
        ends=zip(
            ("Pickup", "Destination"),
            pixels(streets.xy_m[[driven.origin, driven.destination]]).round().tolist(),
            strict=True,
        ),
        bar=(bar, round(bar * scale)),
    )


def _lights(step: Step, shortcuts: Shortcuts) -> tuple[set[str], dict[str, str]]:
    task = step.task
    lit = {name for name, value in task.state_values(step.context).items() if value}
    lit.add(task.actions[step.chosen.action])
    chances = {}
    for name, by_context in zip(task.goal_names, shortcuts.effects, strict=True):
        effects = by_context[step.context]
        seen = any(effect.p is not None for effect in effects)
        chances[name] = f"{share(infer_max_prob(effects)[1])} at best" if seen else "not observed"
        if (effects[step.chosen.action].p or 0) > 0.5:
            lit.add(name)
    return lit, chances


def _arrow(cause: dict[str, Any], effect: dict[str, Any]) -> str:
    """A curve between the facing sides of two boxes, or round their right sides within one column."""
    out, back = (1, -1) if cause["x"] < effect["x"] else (-1, 1) if cause["x"] > effect["x"] else (1, 1)
    (x1, y1), (x2, y2) = (
        (node["x"] + _BOX[0] * (side > 0), node["y"] + _BOX[1] / 2)
        for node, side in ((cause, out), (effect, back))
    )
    reach = max(24, abs(x2 - x1) / 2)
    return f"M{x1} {y1}C{x1 + out * reach} {y1} {x2 + back * reach} {y2} {x2} {y2}"
