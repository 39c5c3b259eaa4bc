"""TLC taxi zones, and the junctions of a map that lie in each."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy.spatial import KDTree

from qcogni.city.streets import StreetMap
from qcogni.files import existing_file

#: Astoria and Long Island City.
ASTORIA_ZONES = (7, 8, 145, 146, 179, 193, 223)
#: A place farther than this from every junction is off the map.
REACH_M = 150.0


@dataclass(frozen=True, eq=False)
class Zones:
    """Zones in order of ID, each with one shape in longitudes and latitudes."""

    ids: tuple[int, ...]
    names: tuple[str, ...]
    geometries: tuple[shapely.Geometry, ...]

    def junctions_by_zone(self, streets: StreetMap) -> dict[int, NDArray[np.int32]]:
        """The junctions in each zone that is on the map."""
        tree = KDTree(streets.xy_m)
        found = {}
        for zone, shape in zip(self.ids, self.geometries, strict=True):
            inside = np.flatnonzero(shapely.contains_xy(shape, streets.lon, streets.lat))
            if len(inside) and _covered_share(shape, inside, streets, tree) >= 0.5:
                found[zone] = inside.astype(np.int32)
        return found


def _covered_share(
    shape: shapely.Geometry, inside: NDArray[np.intp], streets: StreetMap, tree: KDTree
) -> float:
    west, south, east, north = shape.bounds
    lon, lat = (a.ravel() for a in np.meshgrid(np.linspace(west, east, 40), np.linspace(south, north, 40)))
    within = shapely.contains_xy(shape, lon, lat)
    lon, lat = lon[within], lat[within]
    near = np.isfinite(tree.query(streets.to_metres(lon, lat), distance_upper_bound=REACH_M)[0])
    hull = shapely.multipoints(np.column_stack([streets.lon[inside], streets.lat[inside]])).convex_hull
    return float((near | shapely.contains_xy(hull, lon, lat)).mean())


def load_zones(path: str | Path) -> Zones:
    """Read TLC's ``taxi_zones.zip``, or GeoJSON."""
    import geopandas

    frame = geopandas.read_file(existing_file(path, "zones")).to_crs(4326).dissolve("LocationID")
    return Zones(tuple(map(int, frame.index)), tuple(frame["zone"]), tuple(frame.geometry))
