"""A map cut into named parts."""

import json
from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy.spatial import KDTree

from qcogni.city.streets import StreetMap
from qcogni.city.zones import Zones
from qcogni.files import SAMPLE

_COMPASS = (
    "South-west",
    "West",
    "North-west",
    "South",
    "Centre",
    "North",
    "South-east",
    "East",
    "North-east",
)
_NAMED_SHARE = 0.8  # of the junctions, for named areas to be used


@dataclass(frozen=True, eq=False)
class Districts:
    names: tuple[str, ...]
    of_junction: NDArray[np.intp]

    @classmethod
    def of(cls, streets: StreetMap, zones: Zones | None = None) -> "Districts":
        """TLC's zones if given, else the bundled neighbourhoods if they cover the map, else `compass`."""
        if zones and (by_zone := zones.junctions_by_zone(streets)):
            names = dict(zip(zones.ids, zones.names, strict=True))
            return cls._around(streets, [(names[zone], inside) for zone, inside in by_zone.items()])
        areas = []
        for area in json.loads((SAMPLE / "neighbourhoods.geojson").read_bytes())["features"]:
            inside = shapely.contains_xy(shapely.geometry.shape(area["geometry"]), streets.lon, streets.lat)
            if inside.mean() >= 0.03:
                areas.append((area["properties"]["name"], np.flatnonzero(inside).astype(np.int32)))
        if len(areas) >= 4 and sum(len(inside) for _, inside in areas) >= _NAMED_SHARE * streets.junctions:
            return cls._around(streets, areas)
        return cls.compass(streets)

    @classmethod
    def compass(cls, streets: StreetMap) -> "Districts":
        """Three bands from south to north, each cut in three, with equal numbers of junctions."""
        row, part = _thirds(streets.lat), np.zeros(streets.junctions, np.intp)
        for band in np.unique(row):
            part[row == band] = 3 * _thirds(streets.lon[row == band]) + band
        used, of_junction = np.unique(part, return_inverse=True)
        return cls(tuple(_COMPASS[index] for index in used), of_junction)

    @classmethod
    def _around(cls, streets: StreetMap, areas: list[tuple[str, NDArray[np.int32]]]) -> "Districts":
        """A junction in none of the areas joins the nearest."""
        district = np.repeat(np.arange(len(areas)), [len(inside) for _, inside in areas])
        tree = KDTree(streets.xy_m[np.concatenate([inside for _, inside in areas])])
        return cls(tuple(name for name, _ in areas), district[tree.query(streets.xy_m)[1]])


def _thirds(values: NDArray[np.float64]) -> NDArray[np.intp]:
    return np.searchsorted(np.quantile(values, [1 / 3, 2 / 3]), values)
