"""Trying things live: a new trip, a closed street, and an agent part of the way through training."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import pydeck as pdk
import streamlit as st

from qcogni.agents.settings import Settings
from qcogni.city.streets import StreetMap
from qcogni.envs.streets import StreetTaxiEnv
from qcogni.pipeline import CausalModel
from qcogni.routing.closures import MOST_STEPS, Adjustment, both_ways
from qcogni.study.study import Study
from qcogni.ui import session
from qcogni.ui.frame import working
from qcogni.ui.routes import layers
from qcogni.ui.routes.desk import Desk
from qcogni.words import counted

EXPLAIN, NEW_TRIP, CLOSE = "Explain a turn", "New trip", "Close a street"
_SLIDER_STOPS = 20


def choose_mode(desk: Desk) -> str:
    return st.segmented_control(
        "A click on the map will",
        [EXPLAIN, NEW_TRIP, CLOSE],
        default=EXPLAIN,
        required=True,
        key="click mode",
        persist_state="session",
        on_change=lambda: setattr(desk, "first_click", None),
        help="Click a label at the taxi for the route by that street, two junctions for a trip of your own, or a "
        "street to close or reopen it.",
    )


def pickable(streets: StreetMap, mode: str, name: str) -> pdk.Layer | None:
    if mode == EXPLAIN:
        return None
    return (layers.junction_picks if mode == NEW_TRIP else layers.street_picks)(streets, name)


def clicked(study: Study, desk: Desk, selected: Mapping[str, list[dict[str, Any]]]) -> None:
    for row in (row for rows in selected.values() for row in rows):
        desk.clicks += 1
        if "junction" in row:
            desk.click_junction(row["junction"])
        elif "street" in row:
            desk.click_street(study, row["street"])
        elif "action" in row:
            desk.click_option(row["action"])


def say_what_happened(study: Study, desk: Desk, mode: str) -> None:
    met = desk.met_change(study) if desk.trained_steps is None else None
    if mode == NEW_TRIP:
        text = (
            "Click a junction for the pickup." if desk.first_click is None else "Now click the destination."
        )
        if desk.own_trip and desk.first_click is None and not met:
            text = "That answer needed no retraining. Click two more junctions for another trip."
    elif met:
        text = _adjustment_in_words(study, met)
    elif mode == CLOSE:
        text = "Click a street to close it, or a closed one to reopen it. The agent is not told of a closure."
    elif desk.closed:
        text = f"{_closed(study, desk.closed)} on this map."
    else:
        return
    words, buttons = st.columns([5, 2], vertical_alignment="center")
    words.markdown(f":material/touch_app: {text}")
    with buttons.container(horizontal=True, vertical_alignment="center", horizontal_alignment="right"):
        if met:
            st.toggle(
                "First drive",
                help="On: the drive that it set out on before it knew of the change. Off: the route that it takes now.",
                **session.bind("first drive", desk.first_drive, desk.show_first_drive),
            )
        if desk.closed:
            st.button(
                "Reopen all",
                on_click=desk.set_closed,
                args=(frozenset(),),
                help="The agent is told only to forget those streets.",
            )


def training_slider(study: Study, desk: Desk) -> None:
    total = study.agent().env_steps
    stops = np.unique(np.linspace(0, total, _SLIDER_STOPS + 1).round().astype(int))[1:].tolist()

    def store(steps: int) -> None:
        desk.trained_steps, desk.preview = None if steps == total else steps, None
        desk.player.go_to(0)

    st.select_slider(
        "The agent after this much training",
        stops if len(stops) > 1 else [0, total],
        format_func=lambda steps: counted(steps, "step"),
        disabled=bool(desk.closed),
        help="Drag left to see the route that the agent knew earlier, from the pickup on. Reopen all streets first.",
        **session.bind(f"trained of {total}", desk.trained_steps or total, store),
    )


def _closed(study: Study, closed: frozenset[int]) -> str:
    count = len({both_ways(study.streets, street) for street in closed})
    return f"{counted(count, 'street')} {'is' if count == 1 else 'are'} closed"


def _adjustment_in_words(study: Study, met: Adjustment) -> str:
    first, choices = met.first_drive, study.choices
    with working("Training from scratch, to compare."):
        scratch = _from_scratch(study.model("streets"), met.env, choices.settings, choices.seed)
    if met.closures_met:
        news = f"It ran into {counted(met.closures_met, 'closure')} on this drive, and corrected its memory."
    else:
        news = "It met no closure on this drive."
    if met.reopened:
        news = f"It was told only to forget what reopened, so it must drive there again. {news}"
    others = met.steps - met.first_steps
    caught_up = "Catching up took" if met.settled else "It had still not caught up after"
    return (
        f"{_closed(study, first.env.closed) if first.env.closed else 'All streets are open'}. {news} {caught_up} "
        f"**{counted(met.steps, 'step')}** ({met.first_steps:,} on this drive, {others:,} practising other trips "
        f"that met the change). Training from scratch takes **{scratch}**."
    )


@lru_cache(maxsize=4)
def _from_scratch(model: CausalModel, env: StreetTaxiEnv, settings: Settings, seed: int) -> str:
    agent = model.agent("qcogni", settings, seed=seed).train(env, most_steps=MOST_STEPS)
    return f"{'' if agent.ending == 'settled' else 'more than '}{counted(agent.env_steps, 'step')}"
