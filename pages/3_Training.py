"""Train agents side by side, with live reward curves."""

import streamlit as st

from qcogni.study.environments import environments
from qcogni.ui import run_results, session, training
from qcogni.ui.frame import page
from qcogni.ui.text import plain

EPISODES = {"streets": 20_000, "taxi": 1000, "grid": 1000, "doorkey": 100}

with page("Training"):
    st.markdown("Each agent starts with no experience, and learns by acting. Higher rewards are better.")
    study, running, runs = session.study(), training.under_way(), session.runs()
    # A project file can bring runs from an environment that is not registered here.
    available = environments()
    titles = available | {run.env: run.title for run in runs if run.env not in available}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        env = st.selectbox(
            "Environment",
            list(titles),
            list(titles).index(runs[-1].env) if runs else 0,
            titles.__getitem__,
            key="env",
            persist_state="session",
            width=200,
            disabled=bool(running),
            help="The street map with your trips, the paper's Taxi, a larger grid, or another Gymnasium environment.",
        )
        if env == "grid":
            side = study.choices.grid_size
            size = session.bind("grid_size", side, lambda size: session.update(grid_size=size))
            st.number_input(
                "Side", 2, max(128, side), width=130, help="Cells along each side of the grid.", **size
            )
        kinds = training.choose_agents()
        episodes = st.number_input(
            "Episodes",
            1,
            1_000_000,
            EPISODES.get(env, 500),
            100,
            key=f"episodes in {env}",
            persist_state="session",
            width=160,
            help="An episode is one attempt at the task. For a taxi: drive to the passenger, then to the destination.",
        )
        seeds = st.number_input(
            "Seeds",
            1,
            20,
            3,
            key="seeds",
            persist_state="session",
            width=130,
            help="How many times each agent is trained, with different luck. The chart draws the spread as a band.",
        )
    training.advanced_settings()
    objection = training.objection(env, kinds)
    with st.container(horizontal=True, vertical_alignment="center"):
        start = st.button(
            "Start",
            "start",
            "Train the chosen agents from scratch, as a new run.",
            type="primary",
            disabled=bool(running or objection),
        )
        st.button(
            "Stop",
            "stop",
            "End training, and score what has been learnt.",
            running[1].stop.set if running else None,
            disabled=not running,
        )
        watch = st.toggle(
            "Slow enough to watch",
            True,
            "watch",
            "Training can be over in milliseconds. This adds pauses, and changes no result.",
            persist_state="session",
        )
    if objection:
        st.info(objection)
    elif not running and (start or not (runs or "trained" in st.session_state)):
        st.session_state["trained"] = True
        training.start(study, env, kinds, episodes, seeds, watch=watch)
        st.rerun()

    here = [run for run in runs if run.env == env]
    if running:
        earlier = [run for run in runs if run.env == running[0].run.env]
        shown, axis, smoothing = run_results.view_controls(earlier, 1)
        training.live(running[0], running[1], shown, axis, smoothing)
    elif here:
        run_results.results(here, study)
    elif not objection:
        st.info(f"Nothing has been trained in {plain(titles[env])} yet. Press Start.")
