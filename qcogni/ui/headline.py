"""The Home page's result, computed from the current data."""

from typing import Any

import streamlit as st

from qcogni.agents.settings import ENDINGS
from qcogni.study.overview import overview
from qcogni.ui import session
from qcogni.ui.frame import working
from qcogni.ui.text import plain
from qcogni.words import counted, share

_NOTE: dict[str, Any] = {"delta_color": "off", "delta_arrow": "off"}  # a second line, not a change


def show_headline() -> None:
    study = session.study()
    with working("Discovering the causal graph and training the agent."):
        agent = study.agent()
        summary = overview(agent, study.street_env)
        comparison = summary.comparison
        shortest, fewest = comparison.verdict("dijkstra"), comparison.verdict("fewest-hops")
    session.say_if_redone("Home", study.basis("streets"), "result")
    trips, streets, walk = study.trips, study.streets, study.choices.walk_steps
    with st.container(border=True):
        st.subheader(f"Without being shown the map, {summary.headline}", anchor=False)
        columns = st.columns(4)
        columns[0].metric(
            "As short as Dijkstra's",
            share(shortest.equal / len(comparison.trips)),
            f"{shortest.longer:,} longer, {shortest.failed:,} failed",
            help="Dijkstra's algorithm by street length gives the shortest route there is. A tie is within 0.1 m.",
            **_NOTE,
        )
        columns[1].metric(
            "Shorter than fewest hops",
            share(fewest.shorter / len(comparison.trips)),
            f"{fewest.equal:,} equal, {fewest.longer:,} longer",
            help="A weaker baseline: the route through the fewest junctions, whatever its length.",
            **_NOTE,
        )
        columns[2].metric(
            "Steps to learn, per street",
            f"{agent.env_steps / streets.streets:,.1f}",
            f"{(agent.env_steps + walk) / streets.streets:,.1f} with the discovery walk",
            help=f"{agent.env_steps:,} steps of training, and a random walk of {walk:,}, on {streets.streets:,} "
            "streets. Each direction of a two-way street counts as one.",
            **_NOTE,
        )
        columns[3].metric(
            "Training time",
            f"{agent.train_seconds * 1000:,.0f} ms"
            if agent.train_seconds < 1
            else f"{agent.train_seconds:,.1f} s",
            counted(len(agent.episodes), "episode"),
            help=f"Measured on this computer. Training ended because {ENDINGS[agent.ending or 'stopped']}.",
            **_NOTE,
        )
        drawn = trips.table["drawn"].any() and not study.choices.data.random_trips
        which = ", ".join(
            filter(None, [study.choices.data.describe_trips(trips), study.choices.trip_filter.words])
        )
        st.caption(
            f"Computed from {plain(which)}, on {plain(streets.name)}. The driving "
            f"is simulated.{' Where a record gives only zones, its ends were drawn inside them.' if drawn else ''}"
        )
