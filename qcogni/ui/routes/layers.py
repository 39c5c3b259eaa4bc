"""What the replay draws on the map."""

import json
import math
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pydeck as pdk

from qcogni.agents.agent import Agent
from qcogni.city.streets import METRES_PER_DEGREE, StreetMap
from qcogni.envs.streets import StreetTaxiEnv
from qcogni.envs.world import ABOARD
from qcogni.palette import rgba
from qcogni.routing.baselines import Junctions
from qcogni.routing.evaluation import TIE_M
from qcogni.routing.lines import route_line
from qcogni.routing.names import junction_name
from qcogni.study.replay import Replay, Rival
from qcogni.ui import maps
from qcogni.words import amount

#: From the target to the farthest junction. These stops of the viridis scale lie closer near the target.
COST_COLOURS = ("#FDE725", "#5EC962", "#21918C", "#3B528B", "#6A2C8F")
_INK, _WHITE = [34, 34, 40], [255, 255, 255]
_ROUND = {"cap_rounded": True, "joint_rounded": True}
_LABEL = {
    "get_size": 13,
    "background": True,
    "background_padding": [5, 2],
    "background_border_radius": 4,
    "font_family": "'sans-serif'",
    "font_weight": 600,
}


def camera(replay: Replay, height: int) -> pdk.ViewState:
    """Takes in the whole drive and the baselines, with room for the labels."""
    driven, streets = replay.drive, replay.drive.env.streets
    others = replay.baseline("dijkstra").route, replay.baseline("fewest-hops").route
    seen = np.concatenate([driven.approach, driven.route, *others, [driven.origin, driven.destination]])
    return maps.view(streets.lon[seen], streets.lat[seen], width=450, height=height - 90)


def lines(name: str, streets: StreetMap, routes: Sequence[tuple[Junctions, list[int], float]]) -> pdk.Layer:
    """Each route with its colour and width. Later ones lie on top."""
    rows = [
        {"path": maps.points(route_line(streets, route)), "colour": colour, "width": width}
        for route, colour, width in routes
        if len(route) > 1
    ]
    return maps.layer(
        "PathLayer", name, rows, get_path="path", get_color="colour", get_width="width", **_ROUND
    )


def routes(replay: Replay, rivals: Sequence[Rival]) -> pdk.Layer:
    """Each rival is wider than the one above it, so that all show where they overlap."""
    driven = replay.drive
    under = [
        (rival.route, rgba(rival.method, 160 if n else 255), 8.5 + 4.5 * n) for n, rival in enumerate(rivals)
    ]
    own = [(driven.approach, rgba("qcogni", 130), 3.0), (driven.route, rgba("qcogni"), 4.0)]
    return lines("routes", driven.env.streets, [*under[::-1], *own])


def taxi(replay: Replay, at: int, seconds: float | None) -> list[pdk.Layer]:
    """A short trail that the browser slides along the streets' shapes, taking ``seconds`` per step."""
    track = _track(replay)
    moves = seconds and track.at_step[at] > 0
    here = [] if moves else [{"at": maps.position(replay.drive.env.streets, replay.steps[at].place)}]
    moving = {
        "get_path": "path",
        "get_timestamps": "metres",
        "current_time": track.at_step[at],
        "trail_length": track.trail_m,
        "transitions": {"currentTime": round(1000 * seconds) if seconds else 0},
        "opacity": 1 if seconds else 0,
    }
    rows = [{"path": track.path, "metres": track.metres}]
    return [
        maps.layer("TripsLayer", "taxi edge", rows, get_color=_INK, get_width=16, **moving),
        maps.layer("TripsLayer", "taxi", rows, get_color=rgba("taxi"), get_width=12, **moving),
        _dots("taxi at rest", here, 9, rgba("taxi")),
    ]


def ends(streets: StreetMap, named: dict[str, int]) -> list[pdk.Layer]:
    rows = [{"at": maps.position(streets, junction), "name": name} for name, junction in named.items()]
    return [
        _dots("ends", rows, 6, _WHITE),
        maps.layer(
            "TextLayer",
            "end names",
            rows,
            get_position="at",
            get_text="name",
            get_pixel_offset=[0, -20],
            get_color=_WHITE,
            get_background_color=[*_INK, 220],
            **_LABEL,
        ),
    ]


def options(replay: Replay, at: int, view: pdk.ViewState, name: str) -> list[pdk.Layer]:
    """Every way out of the junction, with its extra metres on a label that can be clicked.

    At the zoom of ``view``, the labels keep clear of each other and of the names of the trip's ends.
    """
    driven, step = replay.drive, replay.steps[at]
    streets, rows = driven.env.streets, []
    pixels_per_m = 2**view.zoom * 512 / (360 * METRES_PER_DEGREE * math.cos(math.radians(view.latitude)))
    ends_at = (streets.xy_m[[driven.origin, driven.destination]] - streets.xy_m[step.place]) * pixels_per_m
    taken = [(east + side, -north - 20) for east, north in ends_at.tolist() for side in (-18, 18)]
    for option in step.options:
        if option.street is None:
            continue
        east, north = streets.xy_m[streets.head[option.street]] - streets.xy_m[step.place]
        angle, reach = math.atan2(-north, east), 50
        offset = [round(reach * math.cos(angle)), round(reach * math.sin(angle))]
        while any(abs(offset[0] - x) < 58 and abs(offset[1] - y) < 21 for x, y in taken):
            reach += 8
            offset = [round(reach * math.cos(angle)), round(reach * math.sin(angle))]
        taken.append((offset[0], offset[1]))
        extra = (
            "?" if option.extra is None else "best" if option.extra <= TIE_M else f"+{amount(option.extra)}"
        )
        rows.append(
            {
                "at": maps.position(streets, step.place),
                "path": maps.points(streets.shapes[option.street]),
                "offset": offset,
                "text": extra,
                "colour": rgba("qcogni" if option.chosen else "option"),
                "action": option.action,
                "tip": f"{option.label}. Click for the route from there.",
            }
        )
    return [
        maps.layer("PathLayer", "options", rows, get_path="path", get_color="colour", get_width=4, **_ROUND),
        maps.layer(
            "TextLayer",
            name,
            rows,
            get_position="at",
            get_text="text",
            get_pixel_offset="offset",
            get_color=_WHITE,
            get_background_color="colour",
            pickable=True,
            **_LABEL,
        ),
    ]


def closures(streets: StreetMap, closed: Collection[int]) -> list[pdk.Layer]:
    rows = [
        {
            "path": maps.points(streets.shapes[street]),
            "at": maps.points(streets.shapes[street].mean(axis=0)),
            "text": "X",
        }
        for street in sorted(closed)
    ]
    return [
        maps.layer("PathLayer", "closed", rows, get_path="path", get_color=rgba("closed"), get_width=7),
        maps.layer(
            "TextLayer",
            "closed signs",
            rows,
            get_position="at",
            get_text="text",
            get_color=_WHITE,
            get_background_color=rgba("closed"),
            **_LABEL,
        ),
    ]


def junction_picks(streets: StreetMap, name: str) -> pdk.Layer:
    rows = maps.served("junctions", _junctions_json(streets))
    return maps.layer(
        "ScatterplotLayer",
        name,
        rows,
        get_position="at",
        get_radius=3,
        get_fill_color=[128, 132, 140, 200],
        pickable=True,
        auto_highlight=True,
        highlight_color=rgba("taxi"),
    )


def street_picks(streets: StreetMap, name: str) -> pdk.Layer:
    """Unseen, wide copies of the streets, which light up under the pointer."""
    return maps.layer(
        "PathLayer",
        name,
        maps.street_rows(streets),
        get_path="path",
        get_width=7,
        get_color=[0, 0, 0, 1],
        pickable=True,
        auto_highlight=True,
        highlight_color=rgba("closed", 170),
    )


def cost_to_go(replay: Replay, goal: int) -> tuple[pdk.Layer, float]:
    """What the agent expects from each junction to the sub-goal's target, and the largest such cost."""
    driven = replay.drive
    rows, most = _costs_json(replay.agent, driven.env, ABOARD if goal else driven.origin, driven.destination)
    layer = maps.layer(
        "ScatterplotLayer",
        "cost to go",
        maps.served("costs", rows),
        get_position="at",
        get_fill_color="colour",
        get_radius=4.5,
        pickable=True,
    )
    return layer, most


class _Track(NamedTuple):
    path: list[Any]
    metres: list[float]  #: driven up to each point of ``path``
    at_step: list[float]
    trail_m: float


@lru_cache(maxsize=8)
def _track(replay: Replay) -> _Track:
    streets = replay.drive.env.streets
    parts = [np.array([maps.position(streets, replay.steps[0].place)])]
    for step in replay.steps:
        shape = (
            streets.shapes[step.chosen.street]
            if step.chosen.street is not None and step.metres
            else parts[-1][:0]
        )
        middle = (shape[:1] + shape[1:2]) / 2
        parts.append(np.concatenate([middle, shape[:1]]) if step.blocked else shape[1:])
    path = np.concatenate(parts)
    xy = streets.to_metres(*path.T)
    metres = np.append(0, np.hypot(*np.diff(xy, axis=0).T).cumsum()).round(1)
    at_step = metres[np.cumsum([len(part) for part in parts[:-1]]) - 1]
    return _Track(
        maps.points(path), metres.tolist(), at_step.tolist(), max(60.0, float(np.ptp(xy, axis=0).max()) / 9)
    )


def _dots(name: str, rows: list[dict[str, Any]], radius: float, colour: list[int]) -> pdk.Layer:
    edge = {"stroked": True, "get_line_color": _INK, "get_line_width": 2, "line_width_units": "'pixels'"}
    return maps.layer(
        "ScatterplotLayer", name, rows, get_position="at", get_radius=radius, get_fill_color=colour, **edge
    )


@lru_cache(maxsize=2)
def _junctions_json(streets: StreetMap) -> bytes:
    at = maps.points(np.column_stack([streets.lon, streets.lat]))
    rows = [{"at": at[j], "junction": j, "tip": junction_name(streets, j)} for j in range(streets.junctions)]
    return json.dumps(rows).encode()


@lru_cache(maxsize=8)
def _costs_json(agent: Agent, env: StreetTaxiEnv, passenger: int, destination: int) -> tuple[bytes, float]:
    streets = env.streets
    starts = np.column_stack(
        [np.arange(streets.junctions), np.full((streets.junctions, 2), (passenger, destination))]
    )
    cost = 0.0 - np.fmax.reduce(agent.compared(env, starts), axis=1)
    known = np.flatnonzero(~np.isnan(cost))
    most = float(cost[known].max(initial=1.0))
    stops = np.array([rgba(colour)[:3] for colour in COST_COLOURS])
    colours = np.column_stack(
        [np.interp(cost[known], np.linspace(0, 1, len(stops)) ** 2 * most, part) for part in stops.T]
    )
    at = maps.points(np.column_stack([streets.lon, streets.lat])[known])
    rows = [
        {"at": point, "colour": colour, "tip": f"{amount(metres)} to go"}
        for point, colour, metres in zip(at, colours.astype(int).tolist(), cost[known].tolist(), strict=True)
    ]
    return json.dumps(rows).encode(), most
