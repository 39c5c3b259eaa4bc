"""Each claim of the paper beside what we measure."""

import streamlit as st

from qcogni.experiments.sections import SECTIONS
from qcogni.ui.evidence import rerun, views
from qcogni.ui.frame import page

with page("Evidence"):
    headline = st.container()
    records = rerun.controls()
    with headline:
        views.headline(records)
    titles = ["Claims", *SECTIONS]
    for title, tab in zip(titles, st.tabs(titles, key="evidence tab", on_change="rerun"), strict=True):
        if tab.open:
            with tab:
                views.claim_rows(records) if title == "Claims" else views.section(title, records)
