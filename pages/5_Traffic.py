"""Travel times learnt from the trips, and routes that are faster and not just shorter."""

import streamlit as st

from qcogni.study.traffic_study import Traffic
from qcogni.ui import session
from qcogni.ui.frame import page, working
from qcogni.ui.traffic import controls
from qcogni.ui.traffic.checks import show_checks
from qcogni.ui.traffic.route import show_route
from qcogni.ui.traffic.savings import saving_sentence, show_savings
from qcogni.ui.traffic.speeds import show_speeds

VIEWS = {"Route": show_route, "Speeds": show_speeds, "Time saved": show_savings, "Checks": show_checks}

with page("Traffic") as beside_title:
    view = beside_title.segmented_control(
        "View", list(VIEWS), key="traffic view", required=True, default="Route", label_visibility="collapsed"
    )
    lead = st.container(gap=None)
    conditions, generated, roles = controls.choose()
    with lead:
        with working("Learning travel times from the trips, and training the agent in them."):
            traffic = Traffic.of(session.study(), generated=generated)
            savings = traffic.savings(conditions)
        st.markdown(saving_sentence(traffic, savings, conditions))
        session.say_if_redone(f"Traffic {generated}", traffic.basis, "travel times")
    controls.explain(traffic, roles)
    VIEWS[view](traffic, conditions)
