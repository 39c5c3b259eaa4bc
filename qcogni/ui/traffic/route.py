"""One trip: each method's route, why the agent's differs, and its options at each step."""

import math

import numpy as np
import pydeck as pdk
import streamlit as st

from qcogni.palette import rgba
from qcogni.report.steps import itinerary, step_table
from qcogni.routing.baselines import Junctions, route_metres
from qcogni.routing.names import junction_name
from qcogni.study.traffic_study import Traffic, alternatives
from qcogni.study.traffic_trip import TrafficTrip, traffic_trip
from qcogni.traffic.conditions import LEVELS, Conditions
from qcogni.traffic.reasons import against_other_conditions, against_shortest
from qcogni.traffic.records import route_matrix
from qcogni.traffic.savings import METHODS
from qcogni.ui import maps
from qcogni.ui.frame import working
from qcogni.ui.pieces import piece
from qcogni.ui.routes import layers
from qcogni.ui.text import plain
from qcogni.ui.traffic.savings import METHOD_COLOURS
from qcogni.words import share

_HEIGHT = 480
_OTHER, _SLOWED, _SLOWED_BY = "option", "#E3B505", 0.1


def show_route(traffic: Traffic, conditions: Conditions) -> None:
    times, trips, streets = traffic.times, traffic.telling_trips, traffic.records.streets
    left, right = st.columns([11, 10])
    with right.container(horizontal=True):
        number = st.number_input(
            f"Trip, of {len(trips):,}",
            1,
            len(trips),
            key="traffic trip",
            persist_state="session",
            width=140,
            help="The trips whose route depends most on the traffic come first, so the first are not typical.",
        )
        other = _choose_other(traffic, conditions)
    origin, destination = map(int, trips[["origin", "destination"]].iloc[number - 1])
    with right.container(gap=None), working("Driving."):
        trip = traffic_trip(times, traffic.driver(conditions), origin, destination)
        before = other and traffic_trip(times, traffic.driver(other), origin, destination).routes.get(
            "qcogni"
        )
    with right:
        st.caption(
            plain(f"From {junction_name(streets, origin)} to {junction_name(streets, destination)}.")
            + (" The ends were drawn within the trip's zones." if trips["drawn"].iloc[number - 1] else "")
            + (" This trip's route depends most on the traffic: it is not typical." if number == 1 else "")
        )
        if not trip.drive.delivered:
            st.warning(f"The taxi {trip.drive.failure}.")
        else:
            route = trip.drive.route
            if other and before is not None:
                st.markdown(plain(against_other_conditions(times, conditions, route, other, before)))
            st.markdown(plain(against_shortest(times, conditions, route, trip.routes["dijkstra"])))
        _table(trip)
    step = _steps(trip) if trip.drive.delivered else None
    with left:
        _map(trip, conditions, other, before, step)


def _choose_other(traffic: Traffic, conditions: Conditions) -> Conditions | None:
    others = {_difference(other, conditions): other for other in alternatives(traffic.times, conditions)}
    if not others:
        return None
    chosen = st.selectbox(
        "Compare with its route for",
        list(others),
        format_func=str.capitalize,
        key="traffic other",
        help="The same trip, with one condition changed.",
    )
    return others[chosen]


def _difference(other: Conditions, conditions: Conditions) -> str:
    return other.describe(name for name in LEVELS if getattr(other, name) != getattr(conditions, name))


def _table(trip: TrafficTrip) -> None:
    rows = [
        {
            "Simulated": METHODS[method],
            "Expected minutes": f"{trip.seconds(route) / 60:.1f}",
            "Kilometres": f"{route_metres(trip.times.records.streets, route) / 1000:.2f}",
        }
        for method, route in trip.routes.items()
    ]
    st.table(rows, border="horizontal", hide_index=True)
    if trip.drive.delivered:
        low, high = (seconds / 60 for seconds in trip.whole_trip_seconds(0.8))
        st.caption(
            f"With the stops at both ends, 80% of Q-Cogni's trips take {low:.1f} to {high:.1f} minutes."
        )


def _steps(trip: TrafficTrip) -> int:
    """Draws the step table, and returns the step that it shows."""
    steps, ends = trip.steps, f"{trip.origin} {trip.destination}"
    key = f"traffic step {ends}"
    st.session_state[key] = min(st.session_state.get(key, 2), len(steps))
    st.subheader("Will it arrive in time?", anchor=False)
    with st.container(horizontal=True):
        at = -1 + st.number_input(
            f"Step, of {len(steps)}",
            1,
            len(steps),
            key=key,
            width=140,
            help="The junction marked on the map. You can also click a step in the list below.",
        )
        # The default does not depend on the conditions, so that changing them changes the chances.
        usual_s = (
            route_matrix(trip.times.records.streets, [trip.routes["all-day"]]) @ trip.times.all_day_seconds
        )[0]
        budget = st.number_input(
            "Time budget (minutes)",
            0.5,
            1440.0,
            min(1440.0, max(0.5, math.ceil(1.15 * usual_s / 30) / 2)),
            0.5,
            "%.1f",
            key=f"traffic budget {ends}",
            width=180,
            help="For the whole drive, from pickup to destination.",
        )
    outlook, elapsed = trip.outlook(at), trip.elapsed_seconds(at)
    more = {
        "Expected minutes": ["–" if np.isnan(s) else f"{s / 60:.1f}" for s in outlook.seconds],
        f"P(within {budget:g} min)": [
            "–" if np.isnan(p) else share(min(max(p, 1e-9), 1 - 1e-9))
            for p in outlook.within(60 * budget - elapsed)
        ],
    }
    st.markdown(f"**{plain(steps[at].sentence)}**")
    piece(step_table(steps[at], more), key="traffic options")
    st.caption(
        f"Expected minutes are from here on. The chance is of arriving within the budget if it takes that street, "
        f"with {elapsed / 60:.1f} minutes gone as expected. Both come from the means and spreads of the agent's own "
        "simulated timings."
    )
    piece(
        itinerary(steps),
        key="traffic itinerary",
        now=at,
        on_pick=lambda picked: st.session_state.update({key: picked + 1}),
    )
    return at


def _map(
    trip: TrafficTrip,
    conditions: Conditions,
    other: Conditions | None,
    before: Junctions | None,
    step: int | None,
) -> None:
    streets, routes = trip.times.records.streets, trip.routes
    drawn, legend = maps.base_layers(streets), []
    lines = [(routes["dijkstra"], rgba("dijkstra"), 9.0 if before is None else 13.0)]
    if other and before is not None:
        lines.append((before, rgba(_OTHER), 8.5))
        legend.append((_OTHER, f"Q-Cogni for “{_difference(other, conditions)}”"))
        if slowed := _slowed(trip, other):
            drawn.insert(1, slowed)
            legend.append((_SLOWED, f"Slowed most, compared with “{_difference(other, conditions)}”"))
    if "qcogni" in routes:
        lines.append((routes["qcogni"], rgba("qcogni"), 4.0))
    drawn += [
        layers.lines("routes", streets, lines),
        *layers.ends(streets, {"Pickup": trip.origin, "Destination": trip.destination}),
    ]
    if step is not None:
        here = [{"at": maps.position(streets, trip.steps[step].place)}]
        drawn.append(
            maps.layer(
                "ScatterplotLayer", "taxi", here, get_position="at", get_radius=6, get_fill_color=rgba("taxi")
            )
        )
    # The camera follows the trip and not the conditions, so that a change of route is easy to see.
    seen = np.concatenate([routes["dijkstra"], routes["all-day"]])
    maps.show(
        drawn,
        maps.view(streets.lon[seen], streets.lat[seen], width=360, height=_HEIGHT - 170),
        key="traffic map",
        alt="A street map with Q-Cogni's route and the shortest path.",
        height=_HEIGHT,
    )
    maps.legend([*((METHOD_COLOURS[method], METHODS[method]) for method in ("qcogni", "dijkstra")), *legend])
    maps.credit(streets)


def _slowed(trip: TrafficTrip, other: Conditions) -> pdk.Layer | None:
    times, streets = trip.times, trip.times.records.streets
    change = (times.pace_in(trip.driver.env.conditions) / times.pace_in(other))[: streets.streets]
    worst = np.flatnonzero(change > (1 + _SLOWED_BY) * np.median(change))
    rows = [{"path": maps.points(streets.shapes[street])} for street in worst]
    colour = rgba(_SLOWED, 130)
    return (
        maps.layer("PathLayer", "slowed", rows, get_path="path", get_color=colour, get_width=3)
        if rows
        else None
    )
