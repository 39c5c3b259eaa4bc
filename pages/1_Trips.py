"""Choose the streets and trips, and see them on a map."""

import streamlit as st

from qcogni.ui import session
from qcogni.ui.data import choosing, downloads, overview, own_files
from qcogni.ui.frame import page, refusals

with page("Trips"):
    session.autosave()
    with st.container():  # always there, so that the tabs keep their place
        downloads.show_progress()
        choosing.show_outcome(downloads.zones_button)
    parts = {
        choosing.FIRST_TAB: overview.show,
        "Download": downloads.show,
        "Your own files": own_files.show,
        "Sample data": own_files.show_samples,
    }
    tabs = st.tabs(list(parts), key=choosing.TAB_KEY, on_change="rerun")
    for tab, show in zip(tabs, parts.values(), strict=True):
        if tab.open:
            with tab, refusals():
                show()
