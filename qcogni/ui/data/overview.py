"""The data in use: its map, the filter on dates and hours, and the account of its rows."""

import datetime as dt
import json
from collections import Counter
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from qcogni.city.request import PAPER_DAY
from qcogni.city.streets import StreetMap
from qcogni.city.trips import Trips
from qcogni.errors import InputError
from qcogni.palette import rgba
from qcogni.storage.exports import export_trips
from qcogni.study.data import PAPER_DAY_ONLY, Data, TripFilter
from qcogni.study.study import Study
from qcogni.ui import maps, session
from qcogni.ui.data import choosing, downloads
from qcogni.ui.data.exports import export_buttons
from qcogni.ui.text import plain
from qcogni.words import counted, share

MOST_DRAWN = 600
_PICKUP, _DROPOFF, _STREET = "#009E73", "#8E6CC4", "#80848C"


def show() -> None:
    study = session.study()
    data = study.choices.data
    try:
        with st.spinner("Reading the streets and the trips.", show_time=True):
            streets, trips = study.streets, study.trips
    except InputError as error:
        st.error(f"{plain(error)} Your constraints and settings are safe.", icon=":material/error:")
        st.markdown("Put the file back, choose other data in the tabs above, or go back to the sample.")
        if st.button(
            "Use the Astoria sample", "recover", "Your constraints and settings stay.", type="primary"
        ):
            choosing.choose(Data())
        return
    st.markdown(
        f"**{counted(trips.kept, 'trip')}** to route on **{plain(streets.name)}**, from "
        f"{plain(data.describe_trips(trips))}."
    )
    if data.map is None:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown(
                "This sample map is a simplified skeleton, with most streets missing.",
                width="stretch",
            )
            downloads.paper_button("real astoria")
    left, right = st.columns([3, 2], gap="medium")
    with left:
        _show_map(study)
    with right:
        if not data.random_trips and study.all_trips.kept:
            _show_filter(study)
            if not trips.kept:
                st.warning("No trip was picked up in these dates and hours.", icon=":material/filter_alt:")
        if not data.random_trips:
            _show_account(trips)
        st.caption(_map_facts(streets))
        export_buttons("trips", export_trips, study)


def _show_map(study: Study) -> None:
    streets, trips = study.streets, study.trips
    rows = maps.served("trips", _trips_json(streets, trips))
    few = trips.kept <= MOST_DRAWN / 2
    layers = [
        *maps.base_layers(streets, pickable=True),
        maps.layer(
            "LineLayer",
            "trips",
            rows,
            get_source_position="start",
            get_target_position="end",
            get_color=rgba(_DROPOFF, 60 if few else 35),
            pickable=True,
            auto_highlight=True,
            highlight_color=rgba("qcogni"),
        ),
        *(
            maps.layer(
                "ScatterplotLayer",
                f"trip {end}",
                rows,
                get_position=end,
                get_radius=radius if few else radius - 1,
                get_fill_color=rgba(colour, 220),
                pickable=True,
            )
            for end, colour, radius in (("end", _DROPOFF, 4.5), ("start", _PICKUP, 3))
        ),
    ]
    alt_text = "A map of the streets, with each trip's pickup and drop-off"
    maps.show(
        layers,
        maps.view(streets.lon, streets.lat, width=540),
        key=f"trips on {streets.fingerprint}",
        alt=alt_text,
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        maps.legend([(_PICKUP, "Pickup"), (_DROPOFF, "Drop-off"), (_STREET, "Street")])
        maps.basemap_switch()
    notes = ["A straight line joins each trip's ends."]
    if streets.streets > maps.MOST_SHAPED:
        notes.append("On a map this large, streets are drawn without their bends.")
    if trips.kept > MOST_DRAWN:
        notes.append(
            f"The map shows a random sample of {MOST_DRAWN} of the {trips.kept:,} trips. Routing uses them all."
        )
    if not study.choices.data.random_trips and (drawn := int(trips.table["drawn"].sum())):
        notes.append(
            f"{'All the' if drawn == trips.kept else f'{drawn:,}'} records give only taxi zones, so their ends "
            "were drawn at random among each zone's junctions."
        )
    maps.credit(streets, " ".join(notes))


def _show_filter(study: Study) -> None:
    wanted, days = study.choices.trip_filter, _days(study.all_trips)
    first, last = wanted.dates or (days[0], days[-1])
    days = sorted({*days, first, last})
    every_day, key = (days[0], days[-1]), f"dates of {study.all_trips.fingerprint}"

    def store(**changes: Any) -> None:
        session.update(trip_filter=replace(session.choices().trip_filter, **changes))

    def preset(chosen: TripFilter) -> None:
        session.update(trip_filter=chosen)
        st.session_state[key] = chosen.dates or every_day

    def store_dates() -> None:
        store(dates=None if st.session_state[key] == every_day else st.session_state[key])

    if len(days) > 1:
        help_ = "The first and last day to keep. The slider stops only at days that have trips."
        st.select_slider("Pickup dates", days, (first, last), _day, key, help_, store_dates)
    st.slider(
        "Pickup hours",
        0,
        24,
        format="%d:00",
        help="New York time. 7:00 to 10:00 keeps pickups from 7:00 up to 9:59.",
        **session.bind("hours", wanted.hours, lambda hours: store(hours=hours)),
    )
    with st.container(horizontal=True):
        has_day = PAPER_DAY in days
        st.button(
            "The paper's day",
            "paper day",
            f"{_day(PAPER_DAY)}, the day whose trips the paper routes."
            + ("" if has_day else " These trips have none on it: download October 2022."),
            lambda: preset(PAPER_DAY_ONLY),
            disabled=not has_day or wanted == PAPER_DAY_ONLY,
        )
        st.button(
            "All dates and hours",
            "no filter",
            "Remove the filter.",
            lambda: preset(TripFilter()),
            disabled=wanted == TripFilter(),
        )


def _show_account(trips: Trips) -> None:
    dropped = trips.rows - trips.kept
    st.markdown(f"**{counted(trips.rows, 'row')} read = {trips.kept:,} kept + {dropped:,} dropped**")
    if dropped:
        rows = [
            (plain(reason[:1].upper() + reason[1:]), f"{count:,}", share(count / trips.rows))
            for reason, count in Counter(trips.dropped).most_common()
        ]
        table = pd.DataFrame(rows, columns=["Dropped because", "Rows", "Share"])
        st.table(table, hide_index=True, border="horizontal")


def _map_facts(streets: StreetMap) -> str:
    facts = f"The map has {streets.junctions:,} junctions and {streets.streets:,} streets, counting each direction."
    if streets.dropped_junctions:
        facts += (
            f" It leaves out {counted(streets.dropped_junctions, 'junction')} with no way in or no way back."
        )
    return facts


def _day(day: dt.date) -> str:
    return f"{day.day} {day:%b %Y}"


@lru_cache(maxsize=4)
def _days(trips: Trips) -> list[dt.date]:
    return list(np.unique(trips.table["pickup_time"].to_numpy().astype("datetime64[D]")).tolist())


@lru_cache(maxsize=8)
def _trips_json(streets: StreetMap, trips: Trips) -> bytes:
    shown = trips.table.iloc[
        np.random.default_rng(0).choice(trips.kept, min(trips.kept, MOST_DRAWN), replace=False)
    ]
    rows = [
        {
            "start": maps.position(streets, origin),
            "end": maps.position(streets, destination),
            "tip": f"Trip {trip + 1:,}"
            + ("" if pd.isna(time) else f", picked up {_day(time)} at {time:%H:%M}"),
        }
        for trip, origin, destination, time in shown[["origin", "destination", "pickup_time"]].itertuples()
    ]
    return json.dumps(rows).encode()
