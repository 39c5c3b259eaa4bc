"""Replay the agent's routes against Dijkstra's, with the reason for every step."""

import streamlit as st

from qcogni.ui import session
from qcogni.ui.frame import page, scroll_to_top, working
from qcogni.ui.routes import desk as desks
from qcogni.ui.routes.all_trips import show_all_trips
from qcogni.ui.routes.player import Player
from qcogni.ui.routes.replay import show_replay
from qcogni.ui.routes.report import offer_report
from qcogni.ui.routes.taxi_game import show_taxi_game

VIEWS = REPLAY, ALL_TRIPS, TAXI, REPORT = "Replay", "All trips", "Taxi game", "Report"

with page("Routes") as beside_title:
    view = beside_title.segmented_control(
        "View", VIEWS, key="routes view", required=True, default=REPLAY, label_visibility="collapsed"
    )
    study = session.study()
    taxi_player: Player = st.session_state.setdefault("taxi player", Player("taxi"))
    taxi_player.playing &= view == TAXI
    if view != REPLAY:
        desks.pause()

    if view == TAXI:
        taxi_player.run(lambda: show_taxi_game(study, taxi_player))
    else:
        with st.container(gap=None):
            with working("Discovering the causal graph and training the agent."):
                desk = desks.current(study)
            session.say_if_redone("Routes", desk.basis, "replay")
            if st.session_state.pop("opened from the table", False):
                scroll_to_top()

        def open_trip(trip: int) -> None:
            desk.open_trip(trip)
            st.session_state.update({"routes view": REPLAY, "opened from the table": True})

        if view == REPLAY:
            desk.player.run(lambda: show_replay(study, desk))
        elif view == ALL_TRIPS:
            show_all_trips(study, desk, open_trip)
        elif view == REPORT:
            offer_report(study, desk)
