"""Buttons that download an export."""

from collections.abc import Callable, Iterable
from functools import partial

import streamlit as st

from qcogni.storage.exports import FORMATS
from qcogni.study.study import Study

MOST_TRIPS = 200_000  #: a download is built in memory
_LABELS = {"csv": ("CSV", "for a spreadsheet"), "geojson": ("GeoJSON", "for a map program such as QGIS")}


def export_buttons(what: str, export: Callable[[Study, str], Iterable[bytes]], study: Study) -> None:
    """``what`` is "trips" or "routes". The file is made only when its button is clicked."""
    too_many = study.trips.kept > MOST_TRIPS
    with st.container(horizontal=True):
        for kind, (label, use) in _LABELS.items():
            st.download_button(
                f"{what.capitalize()} as {label}",
                partial(lambda kind: b"".join(export(study, kind)), kind),
                f"qcogni-{what}.{kind}",
                FORMATS[kind],
                f"export {what} {kind}",
                f"The {what} that pass the filter on dates and hours, {use}.",
                "ignore",
                icon=":material/download:",
                disabled=too_many or not study.trips.kept,
            )
    if too_many:
        st.caption(
            f"The dashboard exports up to {MOST_TRIPS:,} {what}. Narrow the dates, or use the command line's "
            "`--export`, which has no limit."
        )
