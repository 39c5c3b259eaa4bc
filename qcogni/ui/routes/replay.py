"""The replay of one trip on the street map."""

from collections.abc import Sequence

import pydeck as pdk
import streamlit as st

from qcogni.palette import rgba
from qcogni.report.steps import itinerary
from qcogni.routing.baselines import route_metres
from qcogni.study.replay import RIVALS, Replay, Rival
from qcogni.study.study import Study
from qcogni.ui import maps, session
from qcogni.ui.frame import working
from qcogni.ui.pieces import piece
from qcogni.ui.routes import layers, live
from qcogni.ui.routes.desk import Desk
from qcogni.ui.routes.reasons import show_reasons
from qcogni.ui.text import plain
from qcogni.words import amount

HEIGHT = 470


def show_replay(study: Study, desk: Desk) -> None:
    lead = st.container(gap=None)
    methods, mode, with_costs = _choices(study, desk)
    # What comes and goes is kept in one container, so that the map keeps its place and its camera.
    with st.container(gap=None):
        with working("Driving."):
            replay = desk.replay(study)
            rivals = replay.rivals(study, methods)
        live.say_what_happened(study, desk, mode)
    lead.markdown(f"**{plain(replay.outcome)}** {plain(replay.real_trip)}")
    at = desk.player.controls(len(replay.steps))
    if desk.preview and desk.preview[0] != at:
        desk.preview = None

    left, right = st.columns([11, 10])
    with left:
        _map(study, desk, replay, rivals, mode, with_costs)
        live.training_slider(study, desk)
    with right:
        option = desk.preview[1] if desk.preview else None
        show_reasons(study, "streets", replay.steps[at], option=option, on_option=desk.click_option)
    st.markdown("**Every step.** Click one to move the taxi there.")
    piece(itinerary(replay.steps), key="itinerary", now=at, on_pick=desk.player.go_to)
    if not desk.player.playing:
        desk.write_link(study)


def _choices(study: Study, desk: Desk) -> tuple[list[str], str, bool]:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.number_input(
            f"Trip, of {study.trips.kept:,}",
            1,
            study.trips.kept,
            None,
            placeholder="your own",
            width=140,
            help="In order of pickup time. This page's address reopens the trip and the step.",
            **session.bind(
                "trip",
                None if desk.own_trip else desk.trip + 1,
                lambda number: desk.open_trip(number - 1) if number else None,
            ),
        )
        methods = st.multiselect(
            "Compare with",
            list(RIVALS),
            ["dijkstra", "fewest-hops"],
            RIVALS.__getitem__,
            key="rivals",
            persist_state="session",
            help="Dijkstra and A* are given the map. Q-learning drives, with no causal model: for as many steps as "
            "Q-Cogni and its discovery walk took, or for as many episodes as in the paper.",
        )
        mode = live.choose_mode(desk)
        with st.popover("Layers", icon=":material/layers:"):
            with_costs = st.toggle(
                "Learned cost to go",
                key="costs",
                persist_state="session",
                help="Colours each junction by the distance that the agent expects from there to its current target.",
            )
            maps.basemap_switch()
    return methods, mode, with_costs


def _map(
    study: Study, desk: Desk, replay: Replay, rivals: Sequence[Rival], mode: str, with_costs: bool
) -> None:
    streets, driven, at = study.streets, replay.drive, desk.player.step
    step, seconds = replay.steps[at], desk.player.seconds_per_step
    desk.camera = desk.camera or layers.camera(replay, HEIGHT)
    legend = [("qcogni", replay.label), *((rival.method, rival.label) for rival in rivals)]
    if len(driven.approach) > 1:
        legend.append(("#EAAE80", "On the way to the passenger"))
    drawn: list[pdk.Layer] = maps.base_layers(streets)
    if with_costs:
        costs, most = layers.cost_to_go(replay, step.goal)
        drawn.append(costs)
        legend += [
            (layers.COST_COLOURS[0], f"At {step.target}"),
            (layers.COST_COLOURS[-1], f"{amount(most)} to go"),
        ]
    drawn.append(layers.routes(replay, rivals))
    if option := next(
        (o for o in step.options if desk.preview == (at, o.action) and o.street is not None), None
    ):
        way = replay.by_way_of(at, option)
        drawn.append(layers.lines("preview", streets, [(way, rgba("option"), 5)]))
        arrives = way[-1] == (driven.destination if step.goal else driven.origin)
        length = f"{amount(route_metres(streets, way))} to {step.target}" if arrives else "it does not arrive"
        legend.append(("option", f"By {option.label}: {length}"))

    # Streamlit dims all else while something is selected, until the selection's layer has gone.
    picks = f"picks {mode} {desk.clicks}"
    ways, labels = layers.options(replay, at, desk.camera, picks if mode == live.EXPLAIN else "option labels")
    named = {"Pickup": driven.origin, "Destination": driven.destination}
    drawn += [
        ways,
        *layers.closures(streets, desk.closed),
        *layers.ends(streets, named if desk.first_click is None else {"New pickup": desk.first_click}),
        *layers.taxi(replay, at, seconds),
        live.pickable(streets, mode, picks) or labels,
    ]
    maps.show(
        drawn,
        desk.camera,
        key="replay map",
        alt=f"A street map. {replay.outcome}",
        height=HEIGHT,
        on_select=lambda: live.clicked(study, desk, st.session_state["replay map"].selection.objects),
    )
    maps.legend(legend)
    maps.credit(streets, "The driving is simulated, and the taxi's starting point is drawn at random.")
