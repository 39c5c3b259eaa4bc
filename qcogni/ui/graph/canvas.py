"""Shows a pyvis drawing with the vis-network script that pyvis ships, and reports the edits made on it."""

from functools import cache
from importlib.resources import files
from typing import Any

import streamlit as st

from qcogni.study import edits
from qcogni.ui.graph.bench import Bench


def canvas(bench: Bench, drawing: dict[str, Any]) -> None:
    key = f"canvas of {bench.name}".replace("_", "-")

    def edit() -> None:
        event = st.session_state[key]["edit"]
        bench.ask(edits.act, event["action"], event["names"], event.get("tier", 0))

    def select() -> None:
        st.session_state[f"table of {bench.name}"] = st.session_state[key]["node"]

    library, script, style = _sources()
    with st.container(gap=None):
        # A component's script travels with its data. So the library, at 470 kB, is one with no data to change.
        st.components.v2.component("vis_network", js=library)(key="vis network")
        st.components.v2.component("graph_canvas", js=script, css=style)(
            key=key, data=drawing, on_edit_change=edit, on_node_change=select
        )


@cache
def _sources() -> tuple[str, str, str]:
    library = (files("pyvis") / "lib" / "vis-9.1.2" / "vis-network.min.js").read_text("utf-8")
    announce = 'dispatchEvent(new Event("vis-network"));\nexport default () => {};\n'
    here = files("qcogni.ui.graph")
    script, style = ((here / name).read_text("utf-8") for name in ("canvas.js", "canvas.css"))
    return f"{library}\n{announce}", script, style
