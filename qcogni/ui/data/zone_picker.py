"""Pick taxi zones from a list or by clicking a map."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import shapely
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from qcogni.city.zones import ASTORIA_ZONES, Zones
from qcogni.palette import rgba
from qcogni.study.data import Data
from qcogni.ui import maps

_KEY, _MAP_KEY, _CLICKS = "zone ids", "zone map", "zone clicks"
_GREY = (128, 132, 140)


def pick(file: Path | None, map_in: DeltaGenerator) -> tuple[int, ...]:
    """Without the zones' ``file``, there is no map and the zones go by number."""
    zones = Data(zones=str(file)).load_zones() if file else None
    names = _names(zones) if zones else {zone: f"Zone {zone}" for zone in range(1, 264)}
    picked = [zone for zone in st.session_state.get(_KEY, ASTORIA_ZONES) if zone in names]
    st.session_state[_KEY] = picked
    st.multiselect(
        "Zones",
        list(names),
        format_func=names.__getitem__,
        key=_KEY,
        wrap=True,
        persist_state="session",
        help="Choose zones that touch: only the largest connected part of their streets is kept.",
    )
    if zones:
        with map_in:
            _show_map(zones, picked)
    return tuple(picked)


def _show_map(zones: Zones, picked: list[int]) -> None:
    chosen = [row for row in _rows(zones) if row["zone"] in picked]
    # A layer with a new name has nothing selected, so that each click is reported as the only one.
    name = f"zones {st.session_state.get(_CLICKS, 0)}"
    areas: dict[str, Any] = {"get_polygon": "ring", "stroked": False}
    # The borders are a layer of their own: if they could be picked, a click near one would hit the neighbour.
    layers = [
        maps.layer("PolygonLayer", name, _rows(zones), get_fill_color=[*_GREY, 35], pickable=True, **areas),
        maps.layer("PolygonLayer", "picked", chosen, get_fill_color=rgba("qcogni", 190), **areas),
        maps.layer("PathLayer", "borders", _rows(zones), get_path="ring", get_color=[*_GREY, 150]),
    ]
    west, south, east, north = shapely.total_bounds(zones.geometries)
    camera = maps.view([west, east], [south, north])
    maps.show(layers, camera, key=_MAP_KEY, alt="A map of the taxi zones", on_select=_toggle)
    st.caption("Click a zone to add or remove it, and scroll to zoom. Zones: NYC TLC.")


def _toggle() -> None:
    for rows in st.session_state[_MAP_KEY]["selection"]["objects"].values():
        st.session_state[_KEY] = sorted({*st.session_state[_KEY]} ^ {row["zone"] for row in rows})
        st.session_state[_CLICKS] = st.session_state.get(_CLICKS, 0) + 1


def _names(zones: Zones) -> dict[int, str]:
    return {zone: f"{name} ({zone})" for zone, name in zip(zones.ids, zones.names, strict=True)}


@lru_cache(maxsize=2)
def _rows(zones: Zones) -> list[dict[str, Any]]:
    return [
        {"zone": zone, "tip": tip, "ring": maps.points(shapely.get_coordinates(part.exterior))}
        for (zone, tip), shape in zip(_names(zones).items(), zones.geometries, strict=True)
        for part in shapely.get_parts(shape.simplify(0.0004))
    ]
