"""Change the data in use. New data is loaded first, so a failure leaves the current data in place."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import streamlit as st

from qcogni.city.trip_scan import NeedsZones
from qcogni.errors import InputError
from qcogni.study.data import RANDOM_TRIPS, Data, TripFilter
from qcogni.ui import session
from qcogni.ui.text import plain
from qcogni.words import counted

TAB_KEY, FIRST_TAB = "trips tab", "Streets and trips"
UNCHANGED = "The data in use has not changed."


@dataclass(frozen=True)
class _Outcome:
    """What came of the last attempt. Texts are plain."""

    text: str
    failed: bool = False
    random_instead: Data | None = None  #: offered because no trip lay on this map
    needs_zones: Data | None = None


def choose(data: Data) -> None:
    """Try ``data``, and run the page again with the outcome."""
    attempt(data)
    st.rerun()


def attempt(data: Data, trip_filter: TripFilter | None = None, remark: str = "") -> None:
    try:
        with st.spinner("Reading the streets and the trips.", show_time=True):
            streets, trips = data.load_streets(), data.load_trips(session.choices().seed)
    except NeedsZones:
        text = "These trips give taxi zones instead of coordinates, so they need the zones' shapes."
        outcome = _Outcome(f"{text} Download them, or add TLC's taxi_zones.zip yourself.", needs_zones=data)
    except InputError as error:
        outcome = _Outcome(f"{error} {UNCHANGED}", failed=True)
    else:
        if trips.kept:
            session.update(data=data, trip_filter=trip_filter or TripFilter())
            kind = "random trip" if data.random_trips else "trip"
            outcome = _Outcome(f"Now using {counted(trips.kept, kind)} on {streets.name}. {remark}")
        else:
            reasons = "; ".join(f"{count:,}: {reason}" for reason, count in trips.dropped.items())
            outcome = _Outcome(
                f"No trip in {trips.source} lies on {streets.name} ({reasons or 'no rows'}). {UNCHANGED}",
                random_instead=replace(data, trips=(), label="", random_trips=RANDOM_TRIPS),
            )
    st.session_state["data outcome"] = outcome


def report_failure(message: str) -> None:
    st.session_state["data outcome"] = _Outcome(f"{message} {UNCHANGED}", failed=True)


def forget_outcome() -> None:
    st.session_state.pop("data outcome", None)


def show_outcome(zones_button: Callable[[str, Data], None]) -> None:
    """Call it above the tabs. Success and failure show once; an offer stays until it is answered."""
    outcome: _Outcome | None = st.session_state.get("data outcome")
    if outcome is None:
        return
    if outcome.random_instead or outcome.needs_zones:
        _show_offer(outcome, zones_button)
        return
    forget_outcome()
    if outcome.failed:
        st.error(plain(outcome.text), icon=":material/error:")
    else:
        st.success(plain(outcome.text), icon=":material/check_circle:")
        st.session_state[TAB_KEY] = FIRST_TAB


def _show_offer(outcome: _Outcome, zones_button: Callable[[str, Data], None]) -> None:
    st.warning(plain(outcome.text), icon=":material/warning:")
    with st.container(horizontal=True):
        if outcome.random_instead and st.button(
            f"Use that map with {RANDOM_TRIPS} random trips",
            "random instead",
            "Each is a pair of junctions drawn at random, and is labelled so on every page.",
            type="primary",
        ):
            choose(outcome.random_instead)
        if outcome.needs_zones:
            zones_button("Download the zones and go on", outcome.needs_zones)
        st.button("Dismiss", "dismiss", "Keep the data in use.", forget_outcome)
