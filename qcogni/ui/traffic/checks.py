"""How far the travel times and the chances can be trusted."""

import altair as alt
import pandas as pd
import streamlit as st

from qcogni.palette import COLOURS
from qcogni.study.traffic_study import Traffic
from qcogni.traffic.conditions import Conditions
from qcogni.traffic.records import RULE
from qcogni.ui.frame import refusals, working
from qcogni.ui.text import plain
from qcogni.words import counted, share


def show_checks(traffic: Traffic, conditions: Conditions) -> None:
    left, right = st.columns(2, border=True)
    with right:
        _simulated(traffic, conditions)
    with left, refusals():
        _held_out(traffic)
    left_out = "; ".join(f"{count:,} {reason}" for reason, count in traffic.records.dropped.items())
    st.caption(plain(f"{RULE} Left out: {left_out or 'none'}. {' '.join(traffic.records.weather.remarks)}"))


def _held_out(traffic: Traffic) -> None:
    kind = "generated" if traffic.records.made_up else "real"
    st.subheader(f"Measured on {kind} held-out trips", anchor=False)
    bar = st.empty()
    held = traffic.held_out(
        lambda done, of: bar.progress(done / of, f"Refitting without fold {done + 1} of {of}")
    )
    bar.empty()
    gain = held.gain(traffic.seed)
    if gain.low > 0:
        verdict = f"{gain.value:.0%} less than with one speed"
    else:
        verdict = "more than with one speed" if gain.high < 0 else "not clearly less than with one speed"
    st.markdown(f"**A predicted duration is off by {held.mae_seconds:.0f} seconds on average, {verdict}.**")
    with st.container(horizontal=True):
        st.metric(
            "This model", f"{held.mae_seconds:.1f} s", help="The mean absolute error of a trip's duration."
        )
        st.metric(
            "One speed",
            f"{held.one_speed_mae_seconds:.1f} s",
            help="Shortest-path metres times the median pace of the training trips.",
        )
    st.table(
        [
            {"Predicted interval": f"{size:.0%}", "Durations inside it": share(inside)}
            for size, inside in held.coverage.items()
        ],
        border="horizontal",
        hide_index=True,
    )
    st.caption(
        f"{counted(len(held.table), 'trip')} in {held.folds} folds of whole days, each predicted from its ends, "
        "pickup time and weather by a graph and a model that never saw its day. The 95% confidence interval of "
        f"the gain is {gain.low:.1%} to {gain.high:.1%}."
    )


def _simulated(traffic: Traffic, conditions: Conditions) -> None:
    st.subheader("Simulated", anchor=False)
    with st.container(gap=None), working("Checking the chances by driving."):
        table = traffic.calibration(conditions)
    if table.empty:
        st.markdown(
            "The agent may not share its moves between trips, so it keeps no timings to forecast from."
        )
        return
    gap = (table["forecast"] - table["arrived"]).abs().max()
    st.markdown(f"**The chances of arriving in time are right to within {100 * gap:.1f} points.**")
    axis, scale = alt.Axis(format="%", tickCount=5), alt.Scale(domain=[0, 1])
    x = alt.X("forecast:Q", title="Forecast chance of arriving within the budget", axis=axis, scale=scale)
    y = alt.Y("arrived:Q", title="Share that did", axis=axis, scale=scale)
    ideal = alt.Chart(pd.DataFrame({"forecast": [0, 1], "arrived": [0, 1]})).mark_line(
        strokeDash=[6, 4], color=COLOURS["optimum"], strokeWidth=1.5
    )
    tips = [
        alt.Tooltip("forecast:Q", format=".1%"),
        alt.Tooltip("arrived:Q", format=".1%"),
        alt.Tooltip("cases:Q"),
    ]
    dots = (
        alt.Chart(table).mark_circle(size=90, color=COLOURS["qcogni"], opacity=1).encode(x, y, tooltip=tips)
    )
    st.altair_chart(alt.layer(ideal.encode(x, y), dots).properties(height=300))
    st.caption(
        f"{table['cases'].sum():,} forecasts for random streets, destinations and budgets in these conditions, each "
        "then driven once. A dot is a tenth of the range, and the dashed line is perfect."
    )
