"""One browser tab's choices and training runs."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from qcogni.study.choices import Choices
from qcogni.study.runs import Run
from qcogni.study.study import Basis, Study, changed

_MOST_RUNS = 8


def choices() -> Choices:
    current: Choices = st.session_state.setdefault("choices", Choices())
    return current


def update(**changes: Any) -> None:
    """Change some of the `Choices`. Nothing else writes them."""
    st.session_state["choices"] = replace(choices(), **changes)


def study() -> Study:
    return Study(choices())


def runs() -> tuple[Run, ...]:
    """Finished training runs, oldest first."""
    return tuple(st.session_state.get("runs", ()))


def set_runs(kept: tuple[Run, ...]) -> None:
    st.session_state["runs"] = kept[-_MOST_RUNS:]


def bind(key: str, value: Any, store: Callable[[Any], object]) -> dict[str, Any]:
    """Arguments for a widget that shows ``value``, which is kept elsewhere, and hands a new one to ``store``."""
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: store(st.session_state[key])}


def say_if_redone(page: str, basis: Basis, result: str) -> None:
    """Say when something upstream has changed since this tab last saw ``page``'s ``result``."""
    before = st.session_state.get(f"basis of {page}", basis)
    st.session_state[f"basis of {page}"] = basis
    place = st.empty()  # always there, so that what follows keeps its position and its state in the browser
    if parts := changed(before, basis):
        place.info(
            f"You changed {parts}, which made the earlier {result} stale. What you see now is up to date.",
            icon=":material/update:",
        )
