"""Train agents side by side, with live reward curves."""

import streamlit as st

from qcogni.agents.settings import AGENTS
from qcogni.study.environments import ENVIRONMENTS
from qcogni.ui import session, training
from qcogni.ui.frame import page

with page("Training"):
    st.markdown("Each agent starts knowing no streets, and learns by driving. Higher is better.")
    study, running = session.study(), training.under_way()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        env = st.selectbox(
            "Environment",
            list(ENVIRONMENTS),
            format_func=ENVIRONMENTS.__getitem__,
            key="env",
            persist_state="session",
            width=170,
            help="The street map with your trips, Gymnasium's 5 × 5 Taxi from the paper, or a larger grid.",
        )
        if env == "grid":
            size = session.bind(
                "grid_size", study.choices.grid_size, lambda size: session.update(grid_size=size)
            )
            st.number_input("Side", 2, 128, width=130, help="Cells along each side of the grid.", **size)
        kinds = st.multiselect(
            "Agents",
            list(AGENTS),
            ["qcogni", "q-learning"],
            AGENTS.__getitem__,
            key="agents",
            persist_state="session",
            help="Q-learning has no causal model. Algorithm 2 as printed follows the paper to the letter.",
        )
        episodes = st.number_input(
            "Episodes",
            1,
            1_000_000,
            20_000 if env == "streets" else 1000,
            1000,
            key=f"episodes in {env}",
            persist_state="session",
            width=160,
            help="An episode is one trip: drive to the passenger, then to the destination.",
        )
    training.advanced_settings()
    with st.container(horizontal=True, vertical_alignment="center"):
        start = st.button(
            "Start",
            "start",
            "Train the chosen agents from scratch.",
            type="primary",
            disabled=bool(running) or not kinds,
        )
        if (
            st.button("Stop", "stop", "End training, and score what has been learnt.", disabled=not running)
            and running
        ):
            running[1].stop.set()
        watch = st.toggle(
            "Slow enough to watch",
            True,
            "watch",
            "Training can be over in milliseconds. This adds pauses, and changes no result.",
            persist_state="session",
        )
    if start or (kinds and not running and not session.runs() and "trained" not in st.session_state):
        st.session_state["trained"] = True
        training.start(study, env, kinds, episodes, watch=watch)
        st.rerun()
    if running:
        training.live(*running)
    elif session.runs():
        training.result(session.runs()[-1], study)
    if not kinds:
        st.info("Choose at least one agent to train.")
