"""One browser tab's choices and training runs. Every change to them is autosaved."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count
from typing import Any

import streamlit as st

from qcogni.storage.autosave import Autosave
from qcogni.storage.project import MOST_RUNS, Work
from qcogni.study.choices import Choices
from qcogni.study.runs import Run
from qcogni.study.study import Basis, Study, changed
from qcogni.ui.text import plain

#: The query parameter that names the tab's autosave, and so brings it back after a refresh or a restart.
_PARAMETER = "work"
_SERIAL = count()


def autosave() -> Autosave:
    """The first call in a tab resumes its work."""
    if "autosave" not in st.session_state:
        fresh = Autosave()
        work = fresh.resume(st.query_params.get(_PARAMETER))
        st.session_state.setdefault("choices", work.choices)
        st.session_state.setdefault("runs", work.runs)
        st.session_state["autosave"] = fresh
        for remark in work.remarks:
            st.toast(plain(remark), icon=":material/warning:", duration="long")
    saver: Autosave = st.session_state["autosave"]
    if saver.name and st.query_params.get(_PARAMETER) != saver.name:
        st.query_params[_PARAMETER] = saver.name
    return saver


def choices() -> Choices:
    autosave()
    current: Choices = st.session_state["choices"]
    return current


def update(**changes: Any) -> None:
    """Change some of the `Choices`. Nothing else writes them."""
    if (new := replace(choices(), **changes)) != choices():
        _store(new, runs())


def study() -> Study:
    return Work(choices(), project=autosave().project).study()


def runs() -> tuple[Run, ...]:
    """Finished training runs, oldest first."""
    autosave()
    return tuple(st.session_state["runs"])


def set_runs(kept: tuple[Run, ...]) -> None:
    _store(choices(), kept[-MOST_RUNS:])


def adopt(work: Work) -> None:
    """Put other work in this tab. Its present work stays in the autosave's history."""
    autosave().start_over(work.project)
    _store(work.choices, work.runs)


def _store(new: Choices, kept: tuple[Run, ...]) -> None:
    saver = autosave()
    was_failing = saver.error
    saver.save(new, kept)
    st.session_state.update(choices=new, runs=kept)
    autosave()  # the file may have a new name
    if saver.error and not was_failing:
        st.toast(
            f"Your work cannot be saved automatically. {plain(saver.error)} Download it on the Project page.",
            icon=":material/warning:",
            duration="infinite",
        )


def bind(key: str, value: Any, store: Callable[[Any], object]) -> dict[str, Any]:
    """Arguments for a widget that shows ``value``, which is kept elsewhere, and hands a new one to ``store``.

    When something else changes the value, the widget gets a new key. Otherwise a rerun that the browser sent
    before it heard of the change would bring back the old value, as if it had been chosen.
    """
    keys: dict[str, str] = st.session_state.setdefault("widget keys", {})
    if st.session_state.get(keys.setdefault(key, key), value) != value:
        keys[key] = f"{key} {next(_SERIAL)}"
    st.session_state[own := keys[key]] = value
    # Streamlit still calls back for a key that is gone.
    return {"key": own, "on_change": lambda: keys[key] == own and store(st.session_state[own])}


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
