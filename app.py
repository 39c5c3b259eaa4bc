"""The dashboard's Home page. Start it with ``streamlit run app.py``."""

import streamlit as st

from qcogni.ui.frame import PAGES, link, page, refusals

with page("Home", "Q-Cogni"):
    st.markdown(
        "A taxi that learns a city by driving it, and can give the reason for every turn. It first discovers "
        "**what causes a pickup and a delivery**, and you can inspect and correct that causal graph. It then "
        "uses the graph to learn routes for real New York taxi trips."
    )
    headline = st.container()

    does, does_not = st.columns(2, border=True)
    does.markdown(
        "**What the causal model contributes**\n"
        "- **When to act.** It tells the taxi where a pickup or drop-off will work, and where not to try.\n"
        "- **What can be shared.** It shows that only being at the target matters, so a street learnt on one "
        "trip serves every other.\n"
        "- **A handle for you.** Forbid an edge, and the agent loses the shortcuts that rested on it."
    )
    does_not.markdown(
        "**What it does not**\n"
        "- **It does not find the routes.** Those come from remembering every street driven, and planning over "
        "that memory.\n"
        "- **It cannot beat the shortest path.** Dijkstra's algorithm is given the map, and on distance it can "
        "only be tied.\n"
        "- **It is not free.** Discovering it takes a random walk, which is counted beside the training."
    )

    st.subheader("The way through", anchor=False)
    others = list(PAGES)[1:]
    for row in (others[:4], others[4:]):
        for column, name in zip(st.columns(4), row, strict=False):
            with column.container(border=True, height="stretch", gap=None):
                link(name)
                st.caption(PAGES[name].purpose)

    # Last, and imported late, so that the rest of the page is drawn while the pipeline loads.
    with headline, refusals(way_out=True):
        from qcogni.ui.headline import show_headline

        show_headline()
