"""The conditions, the trips and the weather file that the page works with."""

from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from qcogni.storage import uploads
from qcogni.study.traffic_study import Traffic
from qcogni.traffic.conditions import LABELS, LEVELS, PERIOD_STARTS, UNKNOWN, Conditions
from qcogni.traffic.effects import effect
from qcogni.traffic.remarks import remarks
from qcogni.traffic.weather import MAX_WEATHER_BYTES, load_weather
from qcogni.ui import session
from qcogni.ui.data.choosing import TAB_KEY
from qcogni.ui.frame import PAGES, refusals
from qcogni.ui.text import plain

_HOURS = zip(LEVELS["time_of_day"], PERIOD_STARTS, (*PERIOD_STARTS[1:], 24), strict=True)
_HELP = {
    "time_of_day": f"By the hour of pickup: {', '.join(f'{name} {start}–{end}' for name, start, end in _HOURS)}.",
    "weekend": "Saturday and Sunday, or any other day.",
    "rain": "A day with measurable precipitation and no snowfall.",
    "snow": "A day with a measurable depth of snow.",
}


def choose() -> tuple[Conditions, bool, dict[str, DeltaGenerator]]:
    """The conditions, whether to use generated trips, and the room under each condition's control."""
    *columns, last = st.columns([4, 4, 4, 4, 5])
    levels, rooms = {}, {}
    for column, (name, words) in zip(columns, LEVELS.items(), strict=True):
        rooms[name] = column.container(gap="xxsmall")
        levels[name] = rooms[name].selectbox(
            LABELS[name],
            range(UNKNOWN if "unknown" in words else len(words)),
            getattr(Conditions(), name),
            [word.capitalize() for word in words].__getitem__,
            key=f"traffic {name}",
            persist_state="session",
            help=_HELP[name],
        )
    with last.container(gap="xxsmall"):
        generated = st.selectbox(
            "Learn from",
            (False, True),
            format_func=("The real trips", "A generated example").__getitem__,
            key="traffic generated",
            on_change=lambda: st.session_state.update(
                {"traffic rain": int(st.session_state["traffic generated"])}
            ),
            persist_state="session",
            help="The example is made-up trips on the same map, in which rain slows one district. It shows what "
            "the method does when there is something to find.",
        )
        _weather_file()
    return Conditions(**levels), generated, rooms


def explain(traffic: Traffic, rooms: dict[str, DeltaGenerator]) -> None:
    """Say what each condition does in the model, and what a reader must know about the trips."""
    for name, room in rooms.items():
        role, detail = effect(traffic.times, name)
        room.caption(plain(role), help=plain(detail) or None)
    said = list(remarks(traffic.records))
    if session.choices().trip_filter.words and not traffic.records.made_up:
        said.append("This page learns from all the loaded trips, whatever the filter on dates and hours.")
    if not traffic.times.causes.place:
        said.append("You forbade “Part of the map” as a cause of slowness, so all streets have one speed.")
    elif not traffic.times.by_place and not traffic.records.made_up:
        said.append(
            "No condition is known to differ by place here, so none changes the fastest route. To see one that "
            "does, learn from the generated example."
        )
    place = st.container(
        gap="xxsmall"
    )  # always there, so that what follows keeps its position, and the map its camera
    if said:
        place.info(plain(" ".join(said)), icon=":material/info:")
    if traffic.records.zones_only:
        with place:
            open_page(
                "Trips",
                "For street-level speeds, get a month with coordinates",
                "Opens the download form at yellow taxis of January 2010. TLC's later months now give only zones, "
                "but an old CSV copy of any month up to June 2016 works too.",
                {TAB_KEY: "Download", "kind": "yellow", "month": "2010-01"},
            )


def open_page(name: str, label: str, help_: str, controls: dict[str, str]) -> None:
    """A button that opens another page with some of its ``controls`` set, by their keys."""
    if st.button(label, f"open {name}", help_, type="tertiary", icon=PAGES[name].icon):
        st.session_state.update(controls)
        st.switch_page(PAGES[name].script)


def _weather_file() -> None:
    path = session.choices().weather
    with st.popover("Weather file", type="tertiary", icon=":material/rainy:"):
        st.markdown(
            f"In use: **{plain(Path(path).name) if path else 'the bundled file'}**"
            f"{'' if path else ', which has New York’s precipitation for 2012–2015 and no snow depth'}."
        )
        with st.form("weather file", clear_on_submit=True, border=False):
            upload = st.file_uploader(
                "A NOAA daily CSV",
                key="weather upload",
                help="It needs DATE, and PRCP or SNWD, in any units. SNOW tells snowfall from rain.",
                max_upload_size=MAX_WEATHER_BYTES // 10**6,
            )
            typed = st.text_input("Or a path", key="weather path", help="On the computer that runs Q-Cogni.")
            use = st.form_submit_button("Use this file", "If it cannot be read, the weather in use stays.")
        if path and st.button("Use the bundled file", "bundled weather", "Your own file is not deleted."):
            session.update(weather=None)
            st.rerun()
        typed = typed.strip().strip("\"'")
        if use and bool(upload) == bool(typed):
            st.error("Give one file: an upload or a path.")
        elif use:
            with refusals():
                given = (
                    uploads.keep(upload.name, upload) if upload else str(Path(typed).expanduser().absolute())
                )
                load_weather(given)
                session.update(weather=given)
                st.rerun()
