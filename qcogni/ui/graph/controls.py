"""The controls above the graph: its data, preset, engine and threshold, and undo, redo and reset."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from qcogni.study import edits
from qcogni.study.edits import Edit, History
from qcogni.study.knowledge import METHODS, PRESETS, Knowledge, presets_for
from qcogni.ui import session
from qcogni.ui.graph.bench import Bench
from qcogni.ui.text import plain

_THRESHOLDS = (0, 0.005, 0.01, 0.02, 0.03, 0.04, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7, 1)
_LOG_ODDS_THRESHOLDS = (1.5, 2, 3, 4, 5, 6, 7, 8, 10)


def choose_source() -> str:
    study = session.study()
    names = list(study.sources)
    linked = st.query_params.pop("source", None)  # other pages link to one source
    options = (linked, st.session_state.get("graph source"), study.choices.graph_from, names[0])
    st.session_state["graph source"] = next(name for name in options if name in names)
    chosen: str = st.selectbox(
        "Data",
        names,
        0,
        study.sources.__getitem__,
        "graph source",
        "What the graph is discovered from. Each has its own constraints.",
        persist_state="session",
        width=190,
    )
    return chosen


def settings(bench: Bench) -> None:
    knowledge, source = bench.knowledge, bench.source

    def bound(key: str, value: Any, make: Callable[..., Edit]) -> dict[str, Any]:
        return bench.bind(key, value, lambda new: bench.ask(make, new))

    presets = presets_for(source)
    st.segmented_control(
        "Preset",
        presets,
        required=True,
        size="large",
        format_func=PRESETS.__getitem__,
        help="The default constraints. Time order says only what comes before what. The paper's say that "
        "locations have no causes, and that a later sub-goal does not cause an earlier one. Your edits stay on top.",
        **bound("preset", knowledge.preset if knowledge.preset in presets else presets[0], edits.with_preset),
    )
    st.selectbox(
        "Engine",
        list(METHODS),
        format_func=METHODS.__getitem__,
        width=200,
        help="What fits the graph. The logistic loss suits yes-or-no data; least squares is CausalNex's loss.",
        **bound("engine", knowledge.method, edits.with_method),
    )
    now = bench.constraints.w_threshold
    steps = {*_THRESHOLDS, now, knowledge.defaults(source).w_threshold}
    st.select_slider(
        "Threshold",
        sorted(map(float, steps.union(_LOG_ODDS_THRESHOLDS if knowledge.loss == "logistic" else ()))),
        format_func="{:g}".format,
        width=240,
        help="Edges with a smaller weight are cut, unless they are required. Moving this needs no refit.",
        **bound("threshold", now, edits.with_threshold),
    )


def history_buttons(bench: Bench) -> None:
    history, knowledge = bench.history, bench.knowledge
    undo = f"Undo: {history.done[-1].words}." if len(history.done) > 1 else None
    redo = f"Redo: {history.undone[-1].words}." if history.undone else None
    with st.container(horizontal=True, gap="xsmall", width="content"):
        for label, words, step in (("Undo", undo, History.undo), ("Redo", redo, History.redo)):
            help_ = plain(words or f"Nothing to {label.lower()}.")
            st.button(label, label, help_, bench.step, (step,), disabled=not words)
        st.button(
            "Reset",
            "Reset",
            "Go back to the default preset, engine and threshold, with no edits. You can undo this.",
            bench.do,
            (Edit("Reset to the defaults", Knowledge()),),
            disabled=knowledge == Knowledge(),
        )
