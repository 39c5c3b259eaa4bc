"""The report to leave behind."""

import streamlit as st

from qcogni.report.document import MOST_TRIPS, write_report
from qcogni.study.overview import overview
from qcogni.study.replay import showcase
from qcogni.study.study import Study
from qcogni.ui import session
from qcogni.ui.routes.desk import Desk

_LISTED = 2_000


def offer_report(study: Study, desk: Desk) -> None:
    st.markdown(
        "**One HTML file that opens anywhere, with no network.** It has the data and its credits, the causal graph "
        "with your constraints and notes, the learning curves, the comparison with Dijkstra, the trips that you "
        "choose with their maps and steps, and the settings that reproduce it."
    )
    usual = list(
        dict.fromkeys([desk.trip, *showcase(overview(study.agent(), study.street_env).comparison, 3)])
    )[:3]
    trips = st.multiselect(
        "Trips to show in full",
        sorted({*range(min(study.trips.kept, _LISTED)), *usual}),
        usual,
        lambda trip: f"Trip {trip + 1}",
        max_selections=MOST_TRIPS,
        help="At first, the loaded trip that you replayed last, and others where the fewest-hops route is longer.",
    )
    runs = session.runs()
    st.download_button(
        "Download the report",
        lambda: write_report(study, trips, runs),
        "qcogni-report.html",
        "text/html",
        help="The curves are those of your last training run on this map, or else of a short new one.",
        on_click="ignore",
        type="primary",
        icon=":material/description:",
    )
    if desk.closed:
        st.caption("The report has the routes with every street open.")
