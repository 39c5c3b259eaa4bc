"""Files in and out, and CausalNex as a second engine."""

import streamlit as st

from qcogni.causal import causalnex, export
from qcogni.study import edits
from qcogni.study.edits import Edit
from qcogni.study.knowledge import Knowledge
from qcogni.study.sources import Source
from qcogni.ui.graph.bench import Bench
from qcogni.ui.text import plain


def files(bench: Bench) -> None:
    source = bench.source
    levels = {name: source.levels(name) for name in source.patterns.names}
    # Made now and not on the click, which would be lost if background work ended and reran the page just then.
    exports = (
        (
            "Constraints (JSON)",
            "constraints.json",
            bench.constraints.to_json(),
            "For `--constraints` on the command line, or to import here. Notes are kept in the project file.",
        ),
        ("Graph (DOT)", "graph.dot", export.to_dot(bench.structure, source.labels), "For Graphviz."),
        (
            "Network (BIF)",
            "network.bif",
            export.to_bif(bench.network, levels),
            "The graph with its probability tables, for other Bayesian-network tools.",
        ),
    )
    with st.container(horizontal=True):
        for label, name, text, help_ in exports:
            st.download_button(label, text, name, help=help_, on_click="ignore", icon=":material/download:")

    # A new key empties the uploader, so that the same file can be imported again.
    key = f"constraints file {st.session_state.setdefault('imports', 0)}"

    def take() -> None:
        if file := st.session_state[key]:
            bench.ask(edits.from_file, file.getvalue(), file.name)
            st.session_state["imports"] += 1

    st.file_uploader(
        "Import a constraints file",
        key=key,
        on_change=take,
        max_upload_size=1,
        help="It replaces the constraints and the threshold. A key that it leaves out keeps its default. "
        "You can undo it.",
    )
    if bench.refusal:
        st.caption(f":red[Nothing was changed. {plain(bench.refusal)}]")
    with st.expander("The variables' names in these files"):
        names = {
            "Name": list(source.patterns.names),
            "Variable": list(map(source.label, source.patterns.names)),
        }
        st.dataframe(names, alt="Each variable's name in files")


def engine(bench: Bench) -> None:
    st.markdown(
        f"The paper used CausalNex. Here the real package, version {causalnex.VERSION}, is a second engine. "
        "Switch to it, and the panel beside the graph compares the two engines' edges and times. It is not the "
        "default because it is no longer maintained, it is slower, and its least-squares loss keeps false edges "
        "on yes-or-no data."
    )
    st.caption(
        "It can state forbidden edges, and variables with no parents or no children. Tiers become the equivalent "
        "forbidden edges. It cannot require an edge: we forbid the reverse, and add the edge after the fit. "
        f"Each fit runs in a process of its own, and is stopped after {causalnex.DEADLINE_S:g} seconds."
    )
    if not causalnex.is_installed():
        install_button(bench, "install")
    elif bench.knowledge.method == "causalnex":
        help_ = "Refit with our own engine, under the same constraints."
        st.button("Compare with Q-Cogni", "compare", help_, bench.ask, (edits.with_method, "logistic"))
    else:
        help_ = "Refit with CausalNex, under the same constraints."
        st.button("Compare with CausalNex", "compare", help_, bench.ask, (edits.with_method, "causalnex"))


def require_engine(bench: Bench) -> None:
    """Saved work can name an engine that this computer lacks. There is no graph to show until that is settled."""
    if bench.knowledge.method == "causalnex" and not causalnex.is_installed():
        st.warning(
            "This graph was fitted with CausalNex, which is not installed. Install it, or choose another engine."
        )
        if bench.refusal and not isinstance(bench.refusal, causalnex.NotInstalled):
            st.error(plain(bench.refusal))
        install_button(bench, "install for saved work")
        st.stop()


def install_button(bench: Bench, key: str) -> None:
    st.button(
        "Install CausalNex and use it",
        key,
        "Downloads that one package with pip, without torch, into Q-Cogni's own data folder.",
        bench.ask,
        (_install,),
        type="primary",
    )


def _install(knowledge: Knowledge, source: Source) -> Edit:
    with st.spinner(f"Installing CausalNex {causalnex.VERSION}.", show_time=True):
        causalnex.install()
    return edits.with_method(knowledge, source, "causalnex")
