"""Save the work to a project file, open one, or go back to autosaved work."""

import datetime as dt
from collections.abc import Callable
from functools import partial
from pathlib import Path

import streamlit as st

from qcogni.city.snapshots import SUFFIX
from qcogni.errors import InputError
from qcogni.files import home
from qcogni.storage import autosave
from qcogni.storage.exports import export_routes, export_trips
from qcogni.storage.project import Work, open_project, open_uploaded, project_bytes, save_project
from qcogni.storage.uploads import safe_name
from qcogni.study.choices import Choices
from qcogni.study.knowledge import Knowledge
from qcogni.ui import session
from qcogni.ui.data.exports import export_buttons
from qcogni.ui.frame import link, refusals, working
from qcogni.ui.text import plain
from qcogni.words import counted, listed


def show_summary() -> None:
    if message := st.session_state.pop("project message", None):
        st.success(plain(message[0]), icon=":material/check_circle:")
        for remark in message[1:]:
            st.warning(plain(remark), icon=":material/warning:")
    study = session.study()
    if error := session.autosave().error:
        st.warning(
            f"Autosave is failing, so download the project to keep it. {plain(error)}",
            icon=":material/warning:",
        )
    else:
        st.markdown(
            "Your work is **saved automatically** on this computer at every change. A project file keeps a "
            "copy under a name, and opens with the same routes on any computer."
        )
    parts = _parts(study.choices, len(session.runs()))
    try:
        with st.spinner("Reading the streets and the trips."):
            parts.insert(0, f"{counted(study.trips.kept, 'trip')} on {study.streets.name}")
    except InputError as problem:
        st.warning(f"{plain(problem)} A project saved now has everything but the data and the agent.")
        link("Trips", "Choose other data")
    st.markdown(f"**Open now:** {plain(listed(parts))}.")


def show_save() -> None:
    study, runs = session.study(), session.runs()
    st.subheader("Save", anchor=False)
    st.caption(
        "The file holds the map and the trips, your constraints with their notes, the settings and seed, the "
        "training runs and the trained agent."
    )
    typed = st.text_input(
        "Name",
        "My project",
        60,
        "project name",
        help="The file's name. A new name keeps the earlier file.",
        persist_state="session",
    )
    name = safe_name(typed.removesuffix(SUFFIX))
    file = _folder() / f"{name}{SUFFIX}"
    with st.container(horizontal=True):
        save = st.button(
            "Save", "save", "Write the file to Q-Cogni's folder.", type="primary", icon=":material/save:"
        )
        st.download_button(
            "Download",
            partial(project_bytes, study, runs),
            file.name,
            "application/zip",
            "download project",
            "Get the file through your browser, to send or keep elsewhere.",
            "ignore",
            icon=":material/download:",
        )
    # A file that this tab did not write last may hold another tab's work.
    written = st.session_state.setdefault("projects written", {})
    if save and file.exists() and written.get(file) != file.stat().st_mtime_ns:
        st.warning(f"There is already a project called {plain(name)}. Replace it, or choose another name.")
        st.button("Replace it", "replace", "The earlier file cannot be brought back.")
    elif save or st.session_state.get("replace"):
        with refusals():
            with working("Training the agent, if it is not trained yet, and saving."):
                save_project(file, study, runs)
            written[file] = file.stat().st_mtime_ns
            st.success(f"Saved to {plain(file)}", icon=":material/check_circle:")


def show_open() -> None:
    st.subheader("Open", anchor=False)
    st.caption("It takes the place of this tab's work, which stays available under Earlier work.")
    with refusals():
        saved = sorted(
            filter(Path.is_file, _folder().glob(f"*{SUFFIX}")), key=lambda file: -file.stat().st_mtime
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            file = st.selectbox(
                "Saved on this computer",
                saved,
                format_func=lambda file: file.stem,
                key="saved project" if saved else "no project",  # or it would stay on "None yet"
                placeholder="None yet",
                disabled=not saved,
                help="The projects in Q-Cogni's folder, newest first.",
            )
            clicked = st.button("Open", "open", "Open the chosen project.", disabled=not saved)
        key = f"project upload {st.session_state.get('projects opened', 0)}"
        upload = st.file_uploader(
            "Or a project file from elsewhere",
            key=key,
            help=f"A {SUFFIX} file. It holds data only, and runs no code.",
        )
        if clicked and file:
            _open(file.name, lambda: open_project(file))
        if upload:
            _open(upload.name, lambda: open_uploaded(upload.name, upload))


def show_exports() -> None:
    study = session.study()
    st.subheader("Export", anchor=False)
    st.caption(
        "The trips that pass the filter, and Q-Cogni's route for each with Dijkstra's length beside it."
    )
    try:
        export_buttons("trips", export_trips, study)
        study.basis("streets")  # so that a refusal shows here, not as a failed download
        export_buttons("routes", export_routes, study)
    except InputError as error:
        st.info(plain(error))


def show_earlier() -> None:
    st.subheader("Earlier work", anchor=False)
    st.caption(
        "Each browser tab saves its own work, and a new tab starts from the latest. It is kept for at least "
        f"{autosave.KEEP_DAYS} days."
    )
    others = ((name, saved) for name, saved in autosave.history() if name != session.autosave().name)
    labels = {
        name: f"{dt.datetime.fromtimestamp(saved.time):%d %b %H:%M:%S}: "
        + ", ".join(
            [Path(saved.choices.data.map or "the sample map").name, *_parts(saved.choices, len(saved.runs))]
        )
        for name, saved in others
    }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox(
            "Autosaved",
            list(labels),
            format_func=labels.__getitem__,
            key=f"earlier work {next(iter(labels), '')}",  # so that it goes to the newest when there is a new one
            placeholder="None yet",
            disabled=not labels,
            help="Work from other tabs and earlier visits, newest first.",
        )
        if st.button(
            "Restore", "restore", "Carry on from that work. This tab's is kept too.", disabled=not labels
        ):
            _adopt(autosave.Autosave().resume(name), "Restored the earlier work.")
    help_ = "Go back to the default constraints and settings, with no runs. The data stays, and this work is kept."
    if st.button("Start afresh", "afresh", help_, icon=":material/restart_alt:"):
        _adopt(Work(Choices(session.choices().data)), "Started afresh. What you had is under Earlier work.")


def _folder() -> Path:
    return home().absolute() / "projects"


def _open(name: str, read: Callable[[], Work]) -> None:
    try:
        with working("Opening the project."):
            work = read()
    except InputError as error:
        raise InputError(f"{error} What was open is still open.") from None
    st.session_state["projects opened"] = (
        st.session_state.get("projects opened", 0) + 1
    )  # empties the uploader
    _adopt(work, f"Opened {name}.")


def _adopt(work: Work, message: str) -> None:
    session.adopt(work)
    st.session_state["project message"] = (message, *work.remarks)
    st.rerun()


def _parts(choices: Choices, runs: int) -> list[str]:
    known = choices.knowledge.values()
    edits = sum(len(knowledge.added) + len(knowledge.lifted) for knowledge in known)
    notes = len({text for knowledge in known for _, text in knowledge.notes})
    if edits:
        constraints = counted(edits, "edited constraint")
    else:
        constraints = (
            "default constraints"
            if all(k == Knowledge(notes=k.notes) for k in known)
            else "changed graph settings"
        )
    return [
        constraints,
        *[counted(notes, "note")] * bool(notes),
        counted(runs, "training run"),
        f"seed {choices.seed}",
    ]
