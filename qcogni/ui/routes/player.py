"""Play, pause, speed, step and scrub. Playing is one fragment rerun per step."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from qcogni.ui.frame import refusals

_SECONDS_PER_STEP = {"0.5×": 2.4, "1×": 1.2, "2×": 0.6, "4×": 0.3}
_LAG = 3  # how many steps the browser's slider can be behind


@dataclass
class Player:
    name: str
    step: int = 0
    playing: bool = False
    speed: str = "1×"
    moved_at: float = 0.0

    @property
    def seconds_per_step(self) -> float | None:
        """None while paused."""
        return _SECONDS_PER_STEP[self.speed] if self.playing else None

    def go_to(self, step: int) -> None:
        """Move there, and pause."""
        self.step, self.playing = step, False

    def run(self, view: Callable[[], None]) -> None:
        """Show ``view`` in a fragment that reruns by itself while playing. ``view`` calls `controls`."""
        timer = self.seconds_per_step

        @st.fragment(run_every=timer)
        def frame() -> None:
            with refusals():
                view()
            if timer != self.seconds_per_step:
                st.rerun()  # only a full run can set or stop the timer

        frame()

    def controls(self, steps: int) -> int:
        """Draw the controls for a replay of ``steps`` steps, and return the one to show."""
        last = steps - 1
        if (seconds := self.seconds_per_step) and time.monotonic() - self.moved_at > 0.6 * seconds:
            self.step, self.moved_at = self.step + 1, time.monotonic()
        self.playing &= self.step <= last
        self.step = min(max(self.step, 0), last)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button(
                "Pause" if self.playing else "Play",
                f"{self.name} play",
                icon=":material/pause:" if self.playing else ":material/play_arrow:",
                type="primary",
                width=96,
                on_click=self._play,
                args=(not self.playing, last),
                disabled=last == 0,
            )
            for label, icon, by in (("Back", "chevron_left", -1), ("Next", "chevron_right", 1)):
                st.button(
                    label,
                    f"{self.name} {label}",
                    icon=f":material/{icon}:",
                    on_click=lambda by: self.go_to(self.step + by),
                    args=(by,),
                    disabled=not 0 <= self.step + by <= last,
                )
            st.session_state[slider := f"{self.name} step"] = self.step + 1
            st.slider(
                "Step",
                1,
                max(steps, 2),
                format=f"Step %d of {steps}",
                key=slider,
                on_change=lambda: self._scrub(st.session_state[slider] - 1),
                label_visibility="collapsed",
                disabled=last == 0,
            )
            st.session_state[speed := f"{self.name} speed"] = self.speed
            st.segmented_control(
                "Speed",
                list(_SECONDS_PER_STEP),
                key=speed,
                required=True,
                on_change=lambda: setattr(self, "speed", st.session_state[speed]),
                label_visibility="collapsed",
            )
        return self.step

    def _play(self, playing: bool, last: int) -> None:
        self.playing, self.moved_at = playing, time.monotonic()
        if playing and self.step == last:
            self.step = 0

    def _scrub(self, step: int) -> None:
        # While playing, a slow browser can send back a step that it was shown a moment ago.
        if not (self.playing and self.step - _LAG <= step <= self.step):
            self.go_to(step)
