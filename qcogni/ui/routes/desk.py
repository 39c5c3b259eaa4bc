"""What one tab is replaying: the trip, the closed streets, and the link that reopens it."""

from dataclasses import dataclass, field

import numpy as np
import pydeck as pdk
import streamlit as st

from qcogni.agents.agent import Agent
from qcogni.envs.streets import StreetTaxiEnv
from qcogni.envs.world import State
from qcogni.routing.closures import Adjustment, adjust, both_ways
from qcogni.routing.drives import drive
from qcogni.study.overview import overview
from qcogni.study.replay import Replay, agent_after, showcase, trip_start
from qcogni.study.study import Basis, Study
from qcogni.ui.routes.player import Player

_LINK = ("trip", "from", "to", "step")


@dataclass
class Desk:
    basis: Basis
    trip: int  #: counted from 0
    own_trip: tuple[int, int] | None = None  #: two clicked junctions, which take the place of ``trip``
    first_click: int | None = None
    closed: frozenset[int] = frozenset()
    adjustment: Adjustment | None = None  #: to the last change of ``closed``
    first_drive: bool = True  #: show the drive that met the change, not the route that it has now
    trained_steps: int | None = None  #: set to show the agent part of the way through training
    preview: tuple[int, int] | None = None  #: a step and an action whose route is drawn
    camera: pdk.ViewState | None = None  #: None until it is fitted to the trip
    clicks: int = 0
    player: Player = field(default_factory=lambda: Player("streets"))
    shown: tuple[object, Replay] | None = None

    def open_trip(self, trip: int) -> None:
        self.trip, self.own_trip, self.first_click, self.camera = trip, None, None, None
        self.rewind()

    def rewind(self) -> None:
        self.player.go_to(0)
        self.preview = None

    def show_first_drive(self, first: bool) -> None:
        self.first_drive = first
        self.rewind()

    def click_option(self, action: int) -> None:
        wanted = self.player.step, action
        self.preview = None if self.preview == wanted else wanted
        self.player.go_to(self.player.step)

    def click_junction(self, junction: int) -> None:
        if self.first_click is None:
            self.first_click = junction
            return
        if junction != self.first_click:
            self.own_trip = self.first_click, junction
            self.rewind()
        self.first_click = None

    def click_street(self, study: Study, street: int) -> None:
        """Close it in both directions, or reopen it."""
        self.set_closed(self.closed ^ both_ways(study.streets, street))

    def set_closed(self, closed: frozenset[int]) -> None:
        self.closed, self.first_drive, self.trained_steps = closed, True, None
        self.rewind()

    def start(self, study: Study) -> State:
        """The taxi of a clicked trip waits at the first junction."""
        return State(self.own_trip[0], *self.own_trip) if self.own_trip else trip_start(study, self.trip)

    def replay(self, study: Study) -> Replay:
        key = self.start(study), self.closed, self.first_drive, self.trained_steps
        if not self.shown or self.shown[0] != key:
            self.shown = key, self._drive(study, key[0])
        return self.shown[1]

    def met_change(self, study: Study) -> Adjustment | None:
        """The adjustment, if it began with the trip on show."""
        if not self.adjustment:
            return None
        first = self.adjustment.first_drive
        began = first.decisions["place"][0], first.origin, first.destination
        return self.adjustment if began == self.start(study) else None

    def write_link(self, study: Study) -> None:
        _, origin, destination = self.start(study)
        trip = [] if self.own_trip else [self.trip + 1]
        values = [*trip, *study.streets.node_ids[[origin, destination]], self.player.step + 1]
        wanted = dict(zip(_LINK[-len(values) :], map(str, values), strict=True))
        others = {name: value for name, value in st.query_params.items() if name not in _LINK}
        if st.query_params.to_dict() != others | wanted:
            st.query_params.from_dict(others | wanted)

    def _drive(self, study: Study, start: State) -> Replay:
        shortcuts = study.model("streets").shortcuts
        record = None if self.own_trip else study.trips.table.iloc[self.trip]
        if self.trained_steps is not None:
            agent = agent_after(study, self.trained_steps)
            driven = next(drive(agent, study.street_env, start._replace(taxi=start.passenger)))
            when = f"After only {self.trained_steps:,} of its {study.agent().env_steps:,} steps of training"
            return Replay(agent, shortcuts, driven, record, when)
        agent, env = self.known(study)
        driven = next(drive(agent, env, start))
        # A clicked trip can run into a closure that none of the loaded trips has met.
        if env.closed != self.closed or (self.closed and not driven.delivered and not driven.unreachable):
            self.adjustment = adjust(agent, env, self.closed, start)
            agent, env = self.known(study)
            driven = next(drive(agent, env, start))
        if self.first_drive and (met := self.met_change(study)):
            return Replay(agent, shortcuts, met.first_drive, record, "On its first drive after the change")
        return Replay(agent, shortcuts, driven, record)

    def known(self, study: Study) -> tuple[Agent, StreetTaxiEnv]:
        """The agent, and the map that it has caught up with."""
        return (
            (self.adjustment.agent, self.adjustment.env)
            if self.adjustment
            else (study.agent(), study.street_env)
        )


def current(study: Study) -> Desk:
    """This tab's desk. A change upstream clears it, but the trip stays if the map and the trips do."""
    basis = study.basis("streets")
    before: Desk | None = st.session_state.get("desk")
    if before and before.basis == basis:
        return before
    desk = st.session_state["desk"] = Desk(
        basis, showcase(overview(study.agent(), study.street_env).comparison)[0]
    )
    if before is None:
        _follow_link(desk, study)
    elif all(before.basis[part] == basis[part] for part in ("map", "trips")):
        desk.trip, desk.own_trip = before.trip, before.own_trip
    return desk


def pause() -> None:
    if desk := st.session_state.get("desk"):
        desk.player.playing = False


def _follow_link(desk: Desk, study: Study) -> None:
    """A link names the trip's ends too, because its number depends on the trips that are loaded."""
    given = {name: st.query_params[name] for name in _LINK if name in st.query_params}
    try:
        numbers = {name: int(value) for name, value in given.items()}
        ends = [
            study.streets.node_ids.tolist().index(numbers[end]) for end in ("from", "to") if end in numbers
        ]
    except ValueError:
        numbers, ends = {"trip": 0}, []
    trip = numbers.get("trip", 0 if ends else desk.trip + 1) - 1
    if 0 <= trip < study.trips.kept and (not ends or np.array_equal(trip_start(study, trip)[1:], ends)):
        desk.trip = trip
    elif len(set(ends)) == 2:
        desk.own_trip = ends[0], ends[1]
    else:
        st.toast(
            "The link names a trip that is not in this data, so another is shown.",
            icon=":material/link_off:",
            duration="long",
        )
        return
    desk.player.go_to(numbers.get("step", 1) - 1)
