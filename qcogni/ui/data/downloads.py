"""Download real streets and trips, with progress and a way to cancel."""

import datetime as dt
from collections.abc import Callable
from pathlib import Path

import streamlit as st

from qcogni.city.download import (
    DEADLINE_S,
    FIRST_MONTH,
    KIND_LABELS,
    MAX_AREA_KM2,
    Area,
    Box,
    Fetched,
    Request,
    fetch,
    fetch_zones,
    fetched_zones,
)
from qcogni.study.data import Data, TripFilter
from qcogni.ui.data import choosing, zone_picker
from qcogni.ui.jobs import Job
from qcogni.ui.text import plain

_Download = Job[Fetched | Path]
_ASTORIA_BOX = Box(-73.962, 40.735, -73.895, 40.79)


def paper_button(key: str) -> None:
    """The one click."""
    if st.button(
        "Download the real Astoria",
        key,
        "Gets TLC's zones, OpenStreetMap's streets of Astoria / Long Island City, and the paper's month: yellow "
        "taxis, October 2022. They are kept, and the dashboard starts with them from then on.",
        type="primary",
        icon=":material/cloud_download:",
        disabled=_under_way(),
    ):
        _start_fetch(Request())


def zones_button(label: str, then: Data | None = None) -> None:
    """``then`` is chosen once the zones have arrived."""
    help_ = "Gets the shapes of the taxi zones, about 1 MB, from TLC."
    if st.button(label, f"zones: {label}", help_, icon=":material/cloud_download:", disabled=_under_way()):
        _start(lambda job: fetch_zones(progress=_reporter(job), cancel=job.stop), then)


def show() -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(
            "**The paper's setting.** The streets of Astoria / Long Island City, and yellow taxi trips of "
            "October 2022.",
            width="stretch",
        )
        paper_button("paper download")
    st.markdown("**Or any month and area**")
    left, right = st.columns([2, 3], gap="medium")
    with left:
        kind, month = _kind_and_month()
        by = st.segmented_control(
            "Area",
            ["Taxi zones", "Place name", "Box"],
            default="Taxi zones",
            required=True,
            key="area by",
            persist_state="session",
            help=f"Where to get streets for: up to {MAX_AREA_KM2:,} km². TLC's trips cover New York City only.",
        )
        area: Area
        if by == "Taxi zones":
            area = zone_picker.pick(fetched_zones(), map_in=right)
            if not fetched_zones():
                with right.container(border=True):
                    st.markdown("To pick zones by name or on a map, get their shapes first.")
                    zones_button("Download the zones")
        else:
            area = _place() if by == "Place name" else _box()
        refresh = st.checkbox(
            "Download again even if kept",
            key="refresh",
            help="Files that were downloaded before are normally reused. This gets today's streets.",
        )
        go = st.button(
            "Download",
            "download",
            "Gets the month from TLC and the streets from OpenStreetMap's Overpass server.",
            icon=":material/cloud_download:",
            disabled=_under_way(),
        )
        st.caption(
            "A month of high-volume trips is about 500 MB, and the other kinds are usually smaller. A download "
            f"gives up after {DEADLINE_S / 60:.0f} minutes, or when you close this tab."
        )
        if go:
            _start_fetch(Request(kind, month, area), refresh=refresh)


def show_progress() -> None:
    """Call it above the tabs. A download that has ended becomes the data in use."""
    if not _under_way():
        return
    job, then = st.session_state["download job"]
    if not job.done.is_set():
        _progress(job)
        return
    if job.error:
        choosing.report_failure(job.error)
    elif isinstance(fetched := job.result, Fetched):
        remark = "" if fetched.kept else f"None of the {fetched.request.trips_label} lies on this map."
        choosing.attempt(Data.downloaded(fetched), TripFilter.for_download(fetched), remark)
    elif then:
        choosing.attempt(then)
    del st.session_state[
        "download job"
    ]  # last, because a click while the files are read starts the script over


@st.fragment(run_every=0.4)
def _progress(job: _Download) -> None:
    if job.done.is_set():
        st.rerun()
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.progress(job.fraction, plain("Stopping" if job.stop.is_set() else job.message or "Starting"))
        st.button("Cancel", "cancel", "Stop the download. The data in use stays as it is.", job.stop.set)


def _under_way() -> bool:
    return "download job" in st.session_state


def _reporter(job: _Download) -> Callable[[str, float | None], None]:
    return lambda text, share: job.report(text, share or 0.0)


def _start(work: Callable[[_Download], Fetched | Path], then: Data | None = None) -> None:
    choosing.forget_outcome()
    st.session_state["download job"] = Job(work), then
    st.rerun()


def _start_fetch(request: Request, *, refresh: bool = False) -> None:
    _start(lambda job: fetch(request, progress=_reporter(job), cancel=job.stop, refresh=refresh))


def _kind_and_month() -> tuple[str, str]:
    kinds, months = st.columns(2)
    kind = kinds.selectbox(
        "Kind of trip",
        list(KIND_LABELS),
        format_func=lambda kind: KIND_LABELS[kind].capitalize(),
        key="kind",
        persist_state="session",
        help="Green taxis serve the outer boroughs. High-volume vehicles are those of Uber, Lyft and the like.",
    )
    today = dt.date.today()
    every = (f"{year}-{month:02}" for year in range(today.year, 2008, -1) for month in range(12, 0, -1))
    offered = [month for month in every if FIRST_MONTH[kind] <= month < f"{today:%Y-%m}"]
    month = months.selectbox(
        "Month",
        offered,
        offered.index(Request.month),
        lambda month: f"{dt.date.fromisoformat(f'{month}-01'):%B %Y}",
        "month",
        "TLC publishes a month about two months later. Only yellow taxis of 2009 and 2010 have coordinates.",
        persist_state="session",
    )
    return kind, month


def _place() -> str:
    return st.text_input(
        "Place",
        key="place",
        persist_state="session",
        placeholder="Manhattan, New York",
        help="The name of an area with a border in OpenStreetMap. It is sent to OpenStreetMap's place search.",
    )


def _box() -> Box:
    columns = [*st.columns(2), *st.columns(2)]
    sides = {}
    for column, side in zip(columns, ("west", "east", "south", "north"), strict=True):
        axis, most = ("longitude", 180.0) if side in ("west", "east") else ("latitude", 90.0)
        sides[side] = column.number_input(
            side.capitalize(),
            -most,
            most,
            getattr(_ASTORIA_BOX, side),
            0.005,
            "%.4f",
            f"box {side}",
            f"The {axis} of the box's {side} side, in degrees.",
            persist_state="session",
        )
    return Box(**sides)
