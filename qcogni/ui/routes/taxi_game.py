"""The replay of one episode of Gymnasium's Taxi."""

import numpy as np
import streamlit as st

from qcogni.envs.taxi import TaxiEnv
from qcogni.envs.world import State
from qcogni.report.figures import taxi_grid
from qcogni.report.steps import itinerary
from qcogni.routing.explain import explain
from qcogni.study.study import Study
from qcogni.ui.frame import working
from qcogni.ui.pieces import piece
from qcogni.ui.routes.player import Player
from qcogni.ui.routes.reasons import show_reasons


def show_taxi_game(study: Study, player: Player) -> None:
    with st.container(gap=None), working("Training in Taxi."):
        env, agent, exam = study.env("taxi"), study.agent("taxi"), study.exam("taxi")
    assert isinstance(env, TaxiEnv)
    lead = st.empty()
    number = st.number_input(
        f"Start, of {len(exam.starts)}",
        1,
        len(exam.starts),
        int(np.argmin(exam.optimum)) + 1,
        key="taxi start",
        persist_state="session",
        on_change=player.go_to,
        args=(0,),
        width=140,
        help="Where the taxi, the passenger and the destination begin.",
    )
    start = exam.starts[number - 1 : number]
    played = next(agent.play(env, start))
    steps = explain(study.model("taxi").shortcuts, env, played.decisions, played.worth)
    reward, best = agent.score(env, start)["return"][0], exam.optimum[number - 1]
    result = (
        f"delivers in {len(steps)} steps for a reward of {reward:g}"
        if played.delivered
        else "fails to deliver"
    )
    lead.markdown(
        f"**In the paper's own game, Gymnasium's Taxi, Q-Cogni {result}. The best possible reward is {best:g}.** "
        "Each step costs 1 point, and a delivery pays 20."
    )
    at = player.controls(len(steps))
    left, right = st.columns([11, 10])
    with left:
        piece(taxi_grid(env, State(*start[0].tolist()), steps, at), key="grid")
    with right:
        show_reasons(study, "taxi", steps[at])
    st.markdown("**Every step.** Click one to move the taxi there.")
    piece(itinerary(steps), key="taxi itinerary", now=at, on_pick=player.go_to)
