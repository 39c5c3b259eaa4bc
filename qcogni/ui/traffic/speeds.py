"""Speeds on the map, where the evidence for them is thin, and what each condition does."""

import json
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import streamlit as st

from qcogni.palette import rgba
from qcogni.routing.lines import two_way_once
from qcogni.routing.names import street_name
from qcogni.study.traffic_study import Traffic
from qcogni.traffic import effects
from qcogni.traffic.conditions import LABELS, LEVELS, Conditions
from qcogni.traffic.model import TravelTimes
from qcogni.ui import maps
from qcogni.ui.text import plain
from qcogni.ui.traffic.controls import open_page
from qcogni.words import counted, share

#: From slow to fast. Each reads on the light theme and on the dark one.
_COLOURS = ("#C51B7D", "#EF6F3C", "#E3B505", "#41B6A6", "#2F6FD6")
_HEIGHT = 540


class _Drawn(NamedTuple):
    rows: bytes
    km_h: list[float]  #: at each of `_COLOURS`
    thin: float  #: the share of the streets


def show_speeds(traffic: Traffic, conditions: Conditions) -> None:
    times, streets = traffic.times, traffic.records.streets
    drawn = _drawn(times, conditions.only(times.causes.conditions))
    left, right = st.columns([3, 2])
    with right:
        where = "through their zone" if traffic.records.zones_only else "along them"
        alike = f" under “{conditions.describe(times.by_place)}”" if times.by_place else ""
        few = f"fewer than {effects.thin_below(times)} trips {where}{alike}"
        st.markdown(
            f"**Taxis average {effects.mean_km_h(times, conditions):.1f} km/h between stops.** "
            + (
                f"The evidence is thin for {share(drawn.thin)} of the streets. They have {few}, so their speeds "
                "lean on those of their surroundings."
                if drawn.thin
                else f"No streets have {few}."
            )
        )
        with st.container(horizontal=True):
            fade = st.toggle(
                "Fade thin evidence",
                True,
                "traffic fade",
                "Draws the streets with few trips as faint lines.",
                persist_state="session",
            )
            maps.basemap_switch()
        for name in LEVELS:
            role, detail = effects.effect(times, name)
            st.markdown(f"**{LABELS[name]}:** {plain(role.lower())}. :small[{plain(detail)}]")
        st.caption(
            "A condition counts only if the trips' causal graph gives it an edge into slowness. It can change a "
            "route only if its effect differs by place."
        )
        open_page(
            "Causal graph",
            "Edit the graph of the real trips",
            "Its edits apply here at once.",
            {"graph source": "trips"},
        )
    with left:
        speeds = maps.layer(
            "PathLayer",
            f"speeds {fade}",
            maps.served("speeds", drawn.rows),
            get_path="path",
            get_color="faded" if fade else "colour",
            get_width="width" if fade else 3,
            cap_rounded=True,
            pickable=True,
        )
        maps.show(
            [speeds],
            maps.view(streets.lon, streets.lat, width=560, height=_HEIGHT),
            key="speeds map",
            alt="The streets, coloured by their expected speed.",
            height=_HEIGHT,
        )
        labels = [f"{speed:.0f}" for speed in drawn.km_h]
        labels[0], labels[-1] = f"{labels[0]} km/h or less", f"{labels[-1]} or more"
        maps.legend(zip(_COLOURS, labels, strict=True))
        maps.credit(
            streets, "Speeds are estimated from whole trips' durations, for both directions together."
        )


@lru_cache(maxsize=12)
def _drawn(times: TravelTimes, conditions: Conditions) -> _Drawn:
    streets, zones_only = times.records.streets, times.records.zones_only
    shown, stands_for = two_way_once(streets)
    km_h = np.bincount(stands_for) / np.bincount(stands_for, 1 / effects.street_km_h(times, conditions))
    behind = effects.trips_behind(times, conditions)
    trips = behind[shown] if zones_only else np.bincount(stands_for, behind).astype(int)
    thin = trips < effects.thin_below(times)
    # One scale for all conditions, so that a change of conditions shows as a change of colour.
    usual = 3.6 * streets.length_m.sum() / times.all_day_seconds.sum()
    stops = round(usual) + max(1, round(usual / 6)) * np.arange(-2.0, 3.0)
    parts = np.array([rgba(colour)[:3] for colour in _COLOURS]).T
    colours = np.column_stack([np.interp(km_h, stops, part) for part in parts]).astype(int).tolist()
    districts = times.records.districts
    rows = [
        {
            "path": maps.points(streets.shapes[street]),
            "colour": colour,
            "faded": [*colour, 120 if few else 255],
            "width": 1.3 if few else 3.5,
            "tip": f"{street_name(streets, street)}, {districts.names[districts.of_junction[streets.tail[street]]]}"
            f"\n{speed:.1f} km/h; {counted(count, 'trip')}{' in the zone' if zones_only else ''}",
        }
        for street, colour, speed, count, few in zip(shown, colours, km_h, trips.tolist(), thin, strict=True)
    ]
    return _Drawn(json.dumps(rows, separators=(",", ":")).encode(), stops.tolist(), float(thin.mean()))
