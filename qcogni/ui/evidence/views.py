"""The claims, and a section per experiment."""

import pandas as pd
import streamlit as st

from qcogni.experiments.claims import OURS, UNTESTED, claims
from qcogni.experiments.figures import taxi_entries
from qcogni.experiments.records import Records
from qcogni.experiments.sections import SECTIONS, Rows, learning, provenance
from qcogni.experiments.verdicts import origins, tallied
from qcogni.ui.evidence import rerun
from qcogni.ui.frame import refusals
from qcogni.ui.text import plain

_BADGES = {
    "exceeded": ":blue-badge[:material/done_all: Exceeded]",
    "confirmed": ":green-badge[:material/check: Confirmed]",
    "not supported": ":orange-badge[:material/close: Not supported]",
}


def headline(records: Records) -> None:
    st.markdown(f"**{plain(tallied(claims(records)))}** {plain(learning(records).answer[0])}")


def claim_rows(records: Records) -> None:
    st.caption(OURS)
    rows = [
        {
            "The paper claims": f"{plain(claim.claim)} :gray[(§{claim.section})]",
            "We measure": f"{plain(claim.measured)} :gray[({origins(claim, records)})]",
            "Verdict": _BADGES[claim.verdict],
            "Rule": f":gray[{plain(claim.rule)}]",
        }
        for claim in claims(records)
    ]
    _table(rows)
    st.caption(f"{UNTESTED} Each section says how its results were measured.")


def section(title: str, records: Records) -> None:
    shown = SECTIONS[title](records)
    for paragraph in shown.answer[title == "Learning" :]:  # whose first is the headline
        st.markdown(plain(paragraph))
    if title == "New York":
        _your_trips(records)
    else:
        _chart(title, records)
    for table in shown.tables:
        st.markdown(f"##### {plain(table.title)}", anchors=False)
        _table([{name: plain(text) for name, text in row.items()} for row in table.rows])
        st.caption(plain(table.note))
    st.markdown("##### Where these results come from", anchors=False)
    for name in shown.experiments:
        st.caption(
            f"{plain(provenance(records, name))} To run it again: `qcogni reproduce --full --only {name}`"
        )


def _table(rows: Rows) -> None:
    st.table(pd.DataFrame(rows), hide_index=True, border="horizontal")


def _chart(title: str, records: Records) -> None:
    from qcogni.ui.evidence import charts  # Altair is slow to import, and the claims need none

    if title == "Learning":
        axis = st.radio(
            "Count experience in",
            ["Episodes", "Steps"],
            key="evidence axis",
            horizontal=True,
            help="An episode is one trip. A lost agent takes up to 200 steps over it, so steps are the fairer count.",
        )
        entries, optimum = taxi_entries(records), records["learning"].result.optimum
        st.altair_chart(charts.learning_chart(entries, optimum, by_steps=axis == "Steps"))
        st.caption(
            "Reward during training on Taxi-v4, exploration included; the walk is not shown. Bands are 95% intervals "
            "over the seeds. Later points average more episodes, and a short trip can beat the dashed line."
        )
    elif title == "Ablations":
        entries = records["ablations"].result.entries
        st.altair_chart(charts.steps_chart(entries, {"all": "qcogni", "q-learning": "q-learning"}))
    elif title == "Scale":
        st.altair_chart(charts.scale_chart(records["scale"].result))


def _your_trips(records: Records) -> None:
    record = records["new-york"]
    if not record.stored:
        from qcogni.experiments.new_york import fingerprint
        from qcogni.ui import session

        with refusals():
            if fingerprint(session.study()) != record.result.fingerprint:
                st.warning(
                    "This run is stale: it is of another map, or other trips, than those loaded now.",
                    icon=":material/update:",
                )
    rerun.button(
        "Run on the loaded trips",
        "The full experiment on the map and trips of the Trips page. It can take a few minutes.",
        ("new-york",),
    )
