"""What surrounds every page: its title, the navigation, and plain messages in place of tracebacks."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from qcogni.errors import InputError
from qcogni.ui.text import plain


class Page(NamedTuple):
    script: str
    icon: str
    purpose: str


PAGES = {
    "Home": Page("app.py", ":material/home:", "What this is, and the headline result."),
    "Trips": Page(
        "pages/1_Trips.py", ":material/map:", "Choose the streets and the taxi trips to work with."
    ),
    "Causal graph": Page(
        "pages/2_Causal_graph.py", ":material/schema:", "See what causes what, and correct it by clicking."
    ),
    "Training": Page(
        "pages/3_Training.py", ":material/monitoring:", "Watch Q-Cogni learn beside other agents."
    ),
    "Routes": Page("pages/4_Routes.py", ":material/route:", "Replay a trip, with the reason for every turn."),
    "Traffic": Page(
        "pages/5_Traffic.py", ":material/traffic:", "Find routes that are faster, not just shorter."
    ),
    "Evidence": Page(
        "pages/6_Evidence.py", ":material/fact_check:", "Each claim of the paper beside our result."
    ),
    "Project": Page("pages/7_Project.py", ":material/save:", "Save your work to a file, or open one."),
}


def link(name: str, label: str | None = None) -> None:
    work = {key: value for key, value in st.query_params.items() if key == "work"}  # names the tab's autosave
    st.page_link(PAGES[name].script, label=label or name, icon=PAGES[name].icon, query_params=work)


def scroll_to_top() -> None:
    st.html("<script>document.querySelector('.stMain').scrollTo(0, 0)</script>", unsafe_allow_javascript=True)


def working(what: str) -> AbstractContextManager[object]:
    """Progress for a stage that may be slow. It shows only if the stage takes over half a second."""
    return st.spinner(
        f"{what} The very first time, this also compiles the code that does it.", show_time=True
    )


@contextmanager
def refusals(*, way_out: bool = False) -> Iterator[None]:
    """Show an `InputError` as a message, and carry on after the block. ``way_out`` adds a link to the data."""
    try:
        yield
    except InputError as error:
        st.error(plain(error), icon=":material/error:")
        if way_out:
            link("Trips", "Choose other data")


@contextmanager
def page(name: str, title: str | None = None) -> Iterator[DeltaGenerator]:
    """Every page's script is one ``with page(name):`` block. It yields the room beside the title."""
    # A Material icon here would be fetched from Google, so the tab gets an emoji.
    st.set_page_config(f"{name} · Q-Cogni", "🚕", "wide", 210)
    st.html("<style>.stMainBlockContainer { padding-inline: min(3vw, 3rem); max-width: 112rem }</style>")
    with st.sidebar:
        st.subheader("Q-Cogni", anchor=False)
        for other in PAGES:
            link(other)
    top = st.container(horizontal=True, vertical_alignment="center")
    top.title(title or name, anchor=False)
    with refusals(way_out=name != "Trips"):
        yield top
