"""Running experiments from the page, and choosing whose results it shows."""

from collections.abc import Sequence

import streamlit as st

from qcogni.experiments import records
from qcogni.experiments.own import load_own
from qcogni.experiments.records import Records
from qcogni.ui.jobs import Job
from qcogni.ui.text import plain

_STORED, _OWN = "Stored runs", "Your runs"


def _start(only: Sequence[str]) -> None:
    from qcogni.ui import session  # late, as are the experiments: stored results show without the pipeline

    study = session.study()

    def work(job: Job[list[str]]) -> list[str]:
        from qcogni.experiments.plan import Stopped
        from qcogni.experiments.run import reproduce

        def tell(message: str, done: float) -> None:
            if job.stop.is_set():
                raise Stopped
            job.report(message, done)

        try:
            return reproduce(study, records.own_folder(), tell, full=bool(only), only=only)[1]
        except Stopped:
            return ["You stopped the run. The experiments that had finished are kept."]

    st.session_state["evidence job"] = Job(work)


def button(label: str, help_: str, only: Sequence[str] = ()) -> None:
    """Runs the quick mode, or ``only`` these experiments in full."""
    running = "evidence job" in st.session_state
    kind = "secondary" if only else "primary"
    st.button(label, label, help_, _start, (only,), type=kind, disabled=running)  # type: ignore[arg-type]


def controls() -> Records:
    """The buttons, the progress of a run, and the results to show."""
    job: Job[list[str]] | None = st.session_state.get("evidence job")
    if job and job.done.is_set():
        del st.session_state["evidence job"]
        st.session_state["whose"] = _OWN
    st.session_state.setdefault("whose", _OWN)
    own, problems = load_own(records.own_folder())
    with st.container(horizontal=True, vertical_alignment="center"):
        button(
            "Run the quick mode",
            "About a minute, on this computer and your loaded trips. It uses fewer seeds and smaller grids, and keeps "
            "the stored tuning and deep agents. A large map takes longer.",
        )
        running = "evidence job" in st.session_state
        if (
            st.button("Stop", "stop", "End the run. Finished experiments are kept.", disabled=not running)
            and job
        ):
            job.stop.set()
        whose = _STORED
        if own:
            whose = st.radio(
                "Results to show",
                [_STORED, _OWN],
                key="whose",
                persist_state="session",
                horizontal=True,
                label_visibility="collapsed",
            )
        st.caption(
            "Showing your runs, and stored ones for what you have not run."
            if whose == _OWN
            else "Showing stored results of the full runs. `qcogni reproduce --full` runs them all again.",
            width="content",
        )
    with st.container():
        if job and running:
            _progress(job)
        elif job and job.error:
            st.error(plain(job.error), icon=":material/error:")
        for note in [*problems, *((job.result or ()) if job and not running else ())]:
            st.info(plain(note))
    return records.stored() | (own if whose == _OWN else {})


@st.fragment(run_every=0.5)
def _progress(job: Job[list[str]]) -> None:
    if job.done.is_set():
        st.rerun()
    waiting = "Stopping." if job.stop.is_set() else "Starting. The very first run compiles the learner."
    st.progress(job.fraction, plain(job.message) if job.message and not job.stop.is_set() else waiting)
