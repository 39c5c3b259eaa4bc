"""Why the agent chose this step: the sentence, the table and the graph."""

from collections.abc import Callable

import streamlit as st

from qcogni.report.figures import dag
from qcogni.report.steps import step_table
from qcogni.routing.explain import Step
from qcogni.study.study import Study
from qcogni.ui.pieces import piece
from qcogni.ui.text import plain


def show_reasons(
    study: Study,
    env: str,
    step: Step,
    *,
    option: int | None = None,
    on_option: Callable[[int], object] | None = None,
) -> None:
    model = study.model(env)
    # A fixed height, so that the table does not jump as the sentences change.
    with st.container(height=66, border=False, key="sentence"):
        st.markdown(f"**{plain(step.sentence)}**")
    graph = dag(model.network.structure, study.source(env), (step, model.shortcuts))
    table = step_table(step, pickable=on_option is not None)
    piece(table, key=f"{env} options", now=option, on_pick=on_option)
    piece(graph, key=f"{env} graph")
    st.caption(
        "The causal graph is lit where it is true now. A preference is a softmax of costs, not a causal probability."
    )
