"""Save the work to a file, open one, and export trips and routes."""

import streamlit as st

from qcogni.ui.data import projects
from qcogni.ui.frame import page

with page("Project"):
    with st.container():  # always there, so that what follows keeps its place
        projects.show_summary()
    save, open_ = st.columns(2, border=True)
    export, earlier = st.columns(2, border=True)
    with save:
        projects.show_save()
    with open_:
        projects.show_open()
    with earlier:
        projects.show_earlier()
    with export:  # last, because it may have to discover the graph
        projects.show_exports()
