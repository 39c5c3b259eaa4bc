"""Edit the causal graph by hand, and see what that does to the agent."""

import streamlit as st

from qcogni.ui.frame import page, refusals, working
from qcogni.ui.graph import controls, drawing, effect, exchange, rule_table, tables
from qcogni.ui.graph.agent import AgentView
from qcogni.ui.graph.bench import Bench
from qcogni.ui.graph.canvas import canvas
from qcogni.ui.text import plain
from qcogni.words import counted

with page("Causal graph") as beside_title:
    headline = st.container()
    toolbar = st.container(horizontal=True)
    with toolbar:
        name = controls.choose_source()
    with st.container(gap=None):  # progress shows here
        bench = Bench(name)
        with toolbar:
            controls.settings(bench)
        with beside_title:
            controls.history_buttons(bench)
        exchange.require_engine(bench)
        with working("Fitting the graph."):
            structure, source, wide = bench.structure, bench.source, drawing.columns(bench) > 3
    left, right = st.columns((3, 1) if not source.task else (2, 1) if wide else (5, 3), gap="medium")

    # The graph comes first, so that nothing slower holds up the answer to a click.
    shares = tables.known_shares(bench)
    with left:
        canvas(bench, drawing.draw(bench, shares or {}))
    agent = AgentView(bench) if source.task else None
    headline.markdown(
        f"The graph has **{counted(len(structure.edges), 'edge')}**"
        + (f", and earns the agent **{agent.kept()}**. " if agent else f". {effect.causes(bench)} ")
        + "To edit it, click an edge or a variable, or drag between two."
    )
    with right:
        with st.container():
            effect.refusal(bench)
            if agent:
                agent.offer_graph()
            effect.last_edit(bench)
            effect.demo(bench)
            for remark in source.remarks:
                st.caption(plain(remark))
        if agent:
            agent.changes()
            with st.container():
                agent.learning()
    with left, st.container(gap="xsmall"):
        effect.caveats(bench)
        tables.start_bootstrap(bench, shown=shares is not None)
    with left if agent else st.container():
        tables.probability_table(bench)

    panels = {
        "Constraints": lambda: rule_table.panel(bench),
        **({"Shortcuts": agent.shortcuts} if agent else {}),
        "Edges": lambda: tables.edge_table(bench, shares or {}),
        "What if": lambda: tables.what_if_panel(bench),
        "Import and export": lambda: exchange.files(bench),
        "CausalNex": lambda: exchange.engine(bench),
    }
    tabs = st.tabs(list(panels), key="graph tab", on_change="rerun")
    for tab, show in zip(tabs, panels.values(), strict=True):
        if tab.open:
            with tab, refusals():
                show()
    bench.close()
