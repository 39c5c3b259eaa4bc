"""Load files that were uploaded or named by path, or go back to the bundled ones."""

from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.uploaded_file_manager import UploadedFile

from qcogni.city.map_files import MAX_MAP_BYTES
from qcogni.city.zones import MAX_ZONES_BYTES
from qcogni.errors import InputError
from qcogni.files import typed_path
from qcogni.storage import uploads
from qcogni.study.data import RANDOM_TRIPS, SECOND_MAP, Data
from qcogni.ui import session
from qcogni.ui.data.choosing import choose

_MOST_RANDOM = 100_000
#: Per part: what it takes, its help, and the most megabytes to upload (None: the server's limit).
_PARTS = {
    "Trips": (
        "Parquet or CSV, one or several",
        "TLC records of any kind and year, with coordinates or zones. CSV may be gzipped. Give a large file by path.",
        None,
    ),
    "Street map": (
        "OSMnx GraphML or OSM XML",
        "Projected or not, and plain or packed with gzip or bzip2. Of OpenStreetMap XML, only drivable ways are used.",
        MAX_MAP_BYTES // 10**6,
    ),
    "Taxi zones": (
        "TLC's taxi_zones.zip",
        "For trips that give zones, unless you have downloaded the zones here. GeoJSON with a LocationID works too.",
        MAX_ZONES_BYTES // 10**6,
    ),
}


def show() -> None:
    st.markdown("Give any of the three. What you leave empty stays as it is.")
    with st.form("own files", border=False, enter_to_submit=False):
        columns = st.columns(3, border=True)
        given = [_inputs(column, part) for column, part in zip(columns, _PARTS, strict=True)]
        load = st.form_submit_button(
            "Load", "Read the files. If that fails, the data in use stays.", type="primary", key="load"
        )
    st.caption(
        "Uploads are copied to Q-Cogni's own folder on this computer. Files given by path are read in place."
    )
    if not load:
        return
    trips, street_map, zones = (
        [*(uploads.keep(file.name, file) for file in files), *paths] for files, paths in given
    )
    if not (trips or street_map or zones):
        raise InputError("Upload a file or give its path first.")
    if len(street_map) > 1 or len(zones) > 1:
        raise InputError(
            f"Give one {'street map' if street_map[1:] else 'zones file'}: an upload or a path, not both."
        )
    data = session.choices().data
    data = replace(data, map=next(iter(street_map), data.map), zones=next(iter(zones), data.zones))
    choose(replace(data, trips=tuple(trips), random_trips=0, label="") if trips else data)


def show_samples() -> None:
    astoria, nootdorp, random = st.columns(3, border=True)
    astoria.markdown(
        "**Astoria sample**\n\nReal yellow taxi trips of January 2015, on a simplified street skeleton. It needs "
        "no network."
    )
    nootdorp.markdown(
        "**Nootdorp**\n\nThe real streets of a Dutch town, with names and one-way streets, and "
        f"{RANDOM_TRIPS} random trips."
    )
    random.markdown("**Random trips**\n\nPairs of junctions drawn on the map in use, in place of real trips.")
    with random.container(horizontal=True, vertical_alignment="bottom"):
        count = st.number_input(
            "Trips",
            1,
            _MOST_RANDOM,
            RANDOM_TRIPS,
            100,
            key="random trips",
            help="How many pairs to draw.",
            width=130,
        )
        draw = st.button("Draw trips", "draw", "The seed on the Training page decides which pairs.")
    for column in (astoria, nootdorp):
        column.space("stretch")
    if astoria.button("Use the Astoria sample", "sample", "Your constraints and settings stay."):
        choose(Data())
    if nootdorp.button("Use Nootdorp", "nootdorp", "Your constraints and settings stay."):
        choose(Data(str(SECOND_MAP), random_trips=RANDOM_TRIPS))
    if draw:
        choose(Data(session.choices().data.map, random_trips=count))


def _inputs(column: DeltaGenerator, part: str) -> tuple[list[UploadedFile], list[str]]:
    takes, help_, most_mb = _PARTS[part]
    several = part == "Trips"
    with column:
        st.markdown(f"**{part}**")
        files = st.file_uploader(takes, None, several, f"upload {part}", help_, max_upload_size=most_mb)
        text = (st.text_area if several else st.text_input)(
            "Or paths, one to a line" if several else "Or a path",
            key=f"path {part}",
            help="On the computer that runs Q-Cogni.",
        )
    # Windows' "Copy as path" adds quotation marks.
    lines = filter(None, (line.strip().strip("\"'") for line in text.splitlines()))
    paths = [str(typed_path(line).absolute()) for line in lines]
    return files if isinstance(files, list) else [files] if files else [], paths
