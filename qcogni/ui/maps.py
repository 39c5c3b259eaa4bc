"""pydeck maps that read with no network: the streets are ours to draw, and a basemap is a switch."""

import html
import json
import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pydeck as pdk
import shapely
import streamlit as st
from numpy.typing import ArrayLike
from pydeck.bindings.json_tools import default_serialize
from streamlit import runtime

from qcogni.city.streets import StreetMap
from qcogni.files import SAMPLE
from qcogni.palette import COLOURS
from qcogni.routing.lines import two_way_once

OSM_CREDIT = "[© OpenStreetMap contributors](https://www.openstreetmap.org/copyright)"
MOST_SHAPED = 20_000
_GREY = [128, 132, 140]  # reads on the light theme and on the dark one


class _Deck(pdk.Deck):
    def to_json(self) -> str:
        """As pydeck's own, but without the indentation, which makes it ten times slower."""
        return json.dumps(self, default=default_serialize, separators=(",", ":"))


def layer(kind: str, name: str, data: list[dict[str, Any]] | str, **options: Any) -> pdk.Layer:
    """A layer whose sizes are in pixels. With ``pickable=True``, each row's ``tip`` is its tooltip."""
    units = {"PathLayer": "width_units", "TripsLayer": "width_units", "ScatterplotLayer": "radius_units"}
    return pdk.Layer(kind, data, id=name, **({units[kind]: "'pixels'"} if kind in units else {}), **options)


def served(name: str, rows_json: bytes) -> list[dict[str, Any]] | str:
    """Rows for `layer` that the browser fetches once, not again with every redraw."""
    if not runtime.exists():
        return list(json.loads(rows_json))
    return str(runtime.get_instance().media_file_mgr.add(rows_json, "application/json", name)).lstrip("/")


def points(lon_lat: ArrayLike) -> list[Any]:
    """Coordinates as lists, to about 10 cm."""
    return list(np.round(np.asarray(lon_lat, dtype=float), 6).tolist())


def position(streets: StreetMap, junction: int) -> list[float]:
    return points([streets.lon[junction], streets.lat[junction]])


def street_rows(streets: StreetMap) -> list[dict[str, Any]] | str:
    """Rows with ``path``, ``street`` and ``tip``."""
    return served("streets", _streets_json(streets))


def base_layers(streets: StreetMap, *, pickable: bool = False) -> list[pdk.Layer]:
    """The streets, whose rows have ``street`` and ``tip``, and the names of the neighbourhoods."""
    if streets.streets > MOST_SHAPED:  # straight, thin and unnamed is several times faster
        ends = {"get_source_position": "path[0]", "get_target_position": "path[path.length - 1]"}
        return [
            layer(
                "LineLayer", "streets", street_rows(streets), get_color=[*_GREY, 110], get_width=0.6, **ends
            )
        ]
    return [
        layer(
            "PathLayer",
            "streets",
            street_rows(streets),
            get_path="path",
            get_width=1.3,
            get_color=[*_GREY, 130],
            pickable=pickable,
            auto_highlight=pickable,
        ),
        layer(
            "TextLayer",
            "places",
            _place_names(streets),
            get_position="at",
            get_text="name",
            get_size=12,
            get_color=_GREY,
            font_family="'sans-serif'",
        ),
    ]


def view(lon: ArrayLike, lat: ArrayLike, *, width: int = 700, height: int = 520) -> pdk.ViewState:
    """A camera that takes in all the points."""
    west, east, south, north = (float(f(values)) for values in (lon, lat) for f in (np.min, np.max))
    latitude = (south + north) / 2
    degrees_per_pixel = max(
        (east - west) / width, (north - south) / math.cos(math.radians(latitude)) / height, 1e-9
    )
    zoom = min(16.0, math.log2(360 / 512 / degrees_per_pixel) - 0.2)
    return pdk.ViewState(longitude=(west + east) / 2, latitude=latitude, zoom=round(zoom, 2))


def basemap_switch() -> None:
    st.toggle(
        "Basemap",
        key="basemap",
        persist_state="session",
        help="Draws a background map under the streets. Your browser fetches it from CARTO, so it needs the internet.",
    )


def show(
    layers: Sequence[pdk.Layer],
    camera: pdk.ViewState,
    *,
    key: str,
    alt: str,
    height: int = 520,
    **selection: Any,
) -> Any:
    """Draw a map. While ``key`` and ``camera`` stay the same, the view stays where the user put it."""
    deck = _Deck(
        layers=list(layers),
        initial_view_state=camera,
        map_provider="carto" if st.session_state.get("basemap") else None,
        tooltip={"text": "{tip}", "style": {"color": "#fff"}},
    )
    deck.picking_radius = 6
    return st.pydeck_chart(deck, key=key, height=height, alt=alt, **selection)


def legend(entries: Iterable[tuple[str, str]]) -> None:
    """A row of (method or hex colour, label)."""
    items = "".join(
        f'<span style="white-space:nowrap"><span style="display:inline-block;width:1.3em;height:.45em;'
        f'border-radius:.25em;margin:0 .4em .15em 0;background:{COLOURS.get(colour, colour)}"></span>'
        f"{html.escape(label)}</span>"
        for colour, label in entries
    )
    st.html(f'<div style="display:flex;flex-wrap:wrap;gap:.2em 1.2em;font-size:.87em">{items}</div>')


def credit(streets: StreetMap, more: str = "") -> None:
    """The line under a map. ``more`` is Markdown."""
    source = OSM_CREDIT if streets.from_osm else "a simplified skeleton made from census-tract borders"
    basemap = (
        f"Basemap: [© CARTO](https://carto.com/attributions), {OSM_CREDIT}."
        if st.session_state.get("basemap")
        else ""
    )
    st.caption(f"Streets: {source}. {basemap} {more}")


@lru_cache(maxsize=4)
def _streets_json(streets: StreetMap) -> bytes:
    rows = [
        {
            "path": points(streets.shapes[street]),
            "street": street,
            "tip": streets.names[street] or "Unnamed street",
        }
        for street in two_way_once(streets)[0].tolist()
    ]
    return json.dumps(rows, separators=(",", ":")).encode()


@lru_cache(maxsize=4)
def _place_names(streets: StreetMap) -> list[dict[str, Any]]:
    names = []
    for area in json.loads((SAMPLE / "neighbourhoods.geojson").read_bytes())["features"]:
        inside = shapely.contains_xy(shapely.geometry.shape(area["geometry"]), streets.lon, streets.lat)
        if inside.sum() >= 20:
            at = points([np.median(streets.lon[inside]), np.median(streets.lat[inside])])
            names.append({"at": at, "name": area["properties"]["name"].replace("-", "\n")})
    return names
