"""Shows the HTML pieces of `qcogni.report` on a page, and reports clicks on them."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st
from markupsafe import Markup

from qcogni.report.render import STYLE

_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


def piece(
    html: Markup, *, key: str, now: int | None = None, on_pick: Callable[[int], object] | None = None
) -> None:
    """An element with ``data-pick`` hands that number to ``on_pick``. The one numbered ``now`` is marked."""

    def picked() -> None:
        if on_pick and (number := st.session_state[key].get("pick")) is not None:
            on_pick(int(number))

    # Declared at each use, because a declaration lasts only as long as one server's runtime.
    component = st.components.v2.component("qcogni_piece", html="<section></section>", css=STYLE, js=_SCRIPT)
    component(key=key, data={"html": str(html), "now": now}, on_pick_change=picked)
