"""How much time the agent saves, in simulation."""

import altair as alt
import pandas as pd
import streamlit as st

from qcogni.palette import COLOURS
from qcogni.study.traffic_study import Traffic
from qcogni.traffic.conditions import Conditions
from qcogni.traffic.savings import METHODS, RIVALS, Savings
from qcogni.ui.text import plain
from qcogni.words import counted

METHOD_COLOURS = {
    "qcogni": COLOURS["qcogni"],
    "dijkstra": COLOURS["dijkstra"],
    "all-day": COLOURS["fewest-hops"],
    "oracle": COLOURS["optimum"],
}
_SMALL_S = 30
_KNOWS = {
    "qcogni": "Only the times that it has experienced, in these conditions",
    "dijkstra": "The map and its lengths",
    "all-day": "Each street's mean time over all conditions",
    "oracle": "Each street's true expected time in these conditions",
}


def saving_sentence(traffic: Traffic, savings: Savings, conditions: Conditions) -> str:
    """The page's answer, as Markdown."""
    records, trips = traffic.records, len(savings.seconds)
    rests_on = plain(
        f"The driving is simulated, in travel times learnt from {len(records):,} "
        + (f"generated trips, in which {records.made_up}." if records.made_up else "real trips.")
    )
    if savings.delivered < trips:
        rests_on += (
            f" Q-Cogni delivered only {savings.delivered:,} of {trips:,} trips, and only those count: the street "
            "taxi's causal graph has cost it shortcuts."
        )
    if not savings.delivered:
        return f"**Q-Cogni did not learn to drive in this traffic.** {rests_on}"
    saved, low, high = savings.saved_seconds("dijkstra", traffic.seed)
    when = conditions.describe(traffic.times.causes.conditions)
    if low <= 0 <= high or abs(saved) < 0.05:
        answer = "Q-Cogni is no faster than the shortest path"
    else:
        verdict = "loses" if saved < 0 else "saves only" if saved < _SMALL_S else "saves"
        answer = (
            f"Q-Cogni {verdict} {abs(saved):.1f} seconds against the shortest path, on an average drive of "
            f"{savings.mean_seconds('dijkstra') / 60:.1f} minutes"
        )
    return f"**{f'{when.capitalize()}: ' if when else ''}{answer}.** {rests_on}"


def show_savings(traffic: Traffic, conditions: Conditions) -> None:
    savings = traffic.savings(conditions)
    if not savings.delivered:
        return
    saved = pd.DataFrame([savings.saved_seconds(rival, traffic.seed) for rival in RIVALS], list(RIVALS)) / 60
    st.subheader("Minutes saved per trip", anchor=False)
    rows = saved.assign(rival=[f"Against {name.replace('Oracle', 'the oracle')}" for name in RIVALS.values()])
    base = alt.Chart(rows).encode(
        alt.Y("rival:N", sort=None, title=None, axis=alt.Axis(labelLimit=320, labelFontSize=13)),
        tooltip=[alt.Tooltip(field, format=".3f") for field in ("value", "low", "high")],
    )
    colour = alt.Color(
        "rival:N",
        scale=alt.Scale(domain=rows["rival"], range=[METHOD_COLOURS[r] for r in RIVALS]),
        legend=None,
    )
    # The axis spans at least half a minute, so that a small saving looks small.
    span = [min(-0.05, 1.1 * rows["low"].min()), max(0.5, 1.1 * rows["high"].max())]
    x = alt.X("value:Q", title="Minutes saved by Q-Cogni (simulated)").scale(domain=span).axis(tickCount=6)
    bars = base.mark_bar(size=26, opacity=0.85).encode(x, color=colour)
    ink = "#FAFAFA" if st.context.theme.type == "dark" else "#24262E"
    whiskers = base.mark_rule(strokeWidth=2, color=ink).encode(x="low:Q", x2="high:Q")
    st.altair_chart(alt.layer(bars, whiskers).properties(height=220))

    seconds = savings.seconds.dropna()
    table = [
        {
            "Method": name,
            "What it knows": _KNOWS[method],
            "Mean drive (min)": f"{savings.mean_seconds(method) / 60:.2f}",
            "Q-Cogni saves (min)": _interval(*saved.loc[method]) if method in RIVALS else "",
            "Trips where Q-Cogni is faster / slower": (
                " / ".join(
                    f"{(sign * (seconds[method] - seconds['qcogni']) > 0.5).sum():,}" for sign in (1, -1)
                )
                if method in RIVALS
                else ""
            ),
        }
        for method, name in METHODS.items()
    ]
    st.table(table, border="horizontal", hide_index=True)
    st.caption(
        f"Simulated: the ends of {counted(len(seconds), 'trip')}, all driven in these conditions. Q-Cogni is "
        f"{savings.above_oracle:.2%} above the oracle, after {traffic.driver(conditions).agent.env_steps:,} steps of "
        "training. Lines and brackets are 95% confidence intervals over trips, and faster means by half a second. "
        "They take the travel-time model as true. Nobody drove the other routes, so real trips cannot confirm "
        "the saving."
    )


def _interval(value: float, low: float, high: float) -> str:
    return f"{value:z.2f} ({low:z.2f} to {high:z.2f})".replace("-", "−")
