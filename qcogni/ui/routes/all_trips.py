"""All the trips: the verdicts, the extra distance, the streets most used, and a table that opens any one."""

import json
from collections.abc import Callable
from functools import lru_cache

import altair as alt
import numpy as np
import streamlit as st

from qcogni.palette import COLOURS, rgba
from qcogni.routing.lines import two_way_once
from qcogni.routing.names import street_name
from qcogni.storage.exports import export_routes
from qcogni.study.overview import METHODS, Overview, overview
from qcogni.study.study import Study
from qcogni.ui import maps
from qcogni.ui.data.exports import export_buttons
from qcogni.ui.frame import working
from qcogni.ui.routes.desk import Desk
from qcogni.words import counted

_METRES = ("Q-Cogni", "Dijkstra", "Q-Cogni's extra", "Fewest hops' extra", "Real meter")


def show_all_trips(study: Study, desk: Desk, open_trip: Callable[[int], None]) -> None:
    with working("Driving every trip."):
        summary = overview(*desk.known(study))
        table, busiest = summary.table(study.trips), summary.busiest
    cut_off = int(table["Dijkstra"].isna().sum())
    closed = (
        f" With the streets that you closed, {counted(cut_off, 'trip')} cannot be made."
        if desk.closed
        else ""
    )
    st.markdown(f"**{summary.headline}.** Nothing can be shorter than Dijkstra's route by length.{closed}")
    left, right = st.columns(2, gap="medium")
    with left:
        st.table(
            summary.verdicts.rename_axis("Q-Cogni's route, against").style.format("{:,}"), border="horizontal"
        )
        st.markdown("**Extra distance over the shortest route**")
        st.altair_chart(_extra_chart(summary))
        st.markdown("**Streets most used**")
        bars = alt.Chart(busiest.rename_axis("Street").reset_index(name="Routes")).mark_bar(
            color=COLOURS["qcogni"]
        )
        y = alt.Y("Street:N", sort=None, title=None, axis=alt.Axis(labelLimit=220, labelOverlap=False))
        st.altair_chart(
            bars.encode(
                alt.X("Routes:Q", axis=alt.Axis(tickMinStep=1)), y, tooltip=["Street", "Routes"]
            ).properties(height=280)
        )
    with right:
        streets = study.streets
        use = maps.layer(
            "PathLayer",
            "use",
            maps.served("use", _use_json(summary)),
            get_path="path",
            get_width="width",
            get_color=rgba("qcogni"),
            cap_rounded=True,
            pickable=True,
        )
        camera = maps.view(streets.lon, streets.lat, width=500, height=600)
        maps.show(
            [*maps.base_layers(streets), use],
            camera,
            key="use map",
            alt="The streets that Q-Cogni's routes use",
            height=640,
        )
        maps.credit(streets, "The wider a street, the more of Q-Cogni's routes take it.")

    def chosen() -> None:
        for row in st.session_state["trip table"].selection.rows:
            open_trip(int(table["Trip"].iloc[row]) - 1)

    st.markdown(
        "**Every trip.** Click a heading to sort, and tick a row to replay it. A failed drive has no length."
    )
    st.dataframe(
        table,
        hide_index=True,
        key="trip table",
        on_select=chosen,
        selection_mode="single-row",
        placeholder="–",
        column_config={name: st.column_config.NumberColumn(format="%,.0f m") for name in _METRES}
        | {"Picked up": st.column_config.DatetimeColumn(format="D MMM YYYY, HH:mm")},
    )
    export_buttons("routes", export_routes, study)
    if desk.closed:
        st.caption("Exports have the routes with every street open.")


def _extra_chart(summary: Overview) -> alt.Chart:
    counts = summary.extra_distance.rename(columns=METHODS).rename_axis("Extra").reset_index()
    scale = alt.Scale(domain=list(METHODS.values()), range=[COLOURS[method] for method in METHODS])
    chart: alt.Chart = (
        alt.Chart(counts.melt("Extra", var_name="Method", value_name="Trips"))
        .mark_bar()
        .encode(
            alt.X("Extra:N", sort=None, title=None, axis=alt.Axis(labelAngle=0)),
            alt.Y("Trips:Q", axis=alt.Axis(tickMinStep=1)),
            alt.Color("Method:N", scale=scale, legend=alt.Legend(title=None, orient="top", labelLimit=200)),
            alt.XOffset("Method:N", sort=None),
            tooltip=["Method", "Extra", "Trips"],
        )
        .properties(height=270)
    )
    return chart


@lru_cache(maxsize=2)
def _use_json(summary: Overview) -> bytes:
    """Both directions of a street are drawn as one."""
    streets = summary.comparison.env.streets
    drawn, same = two_way_once(streets)
    routes = np.bincount(same, summary.street_use).astype(int)
    rows = [
        {
            "path": maps.points(streets.shapes[street]),
            "width": round(1 + 8 * count / routes.max(), 1),
            "tip": f"{street_name(streets, street)}: {counted(count, 'route')}",
        }
        for street, count in zip(drawn.tolist(), routes.tolist(), strict=True)
        if count
    ]
    return json.dumps(rows).encode()
