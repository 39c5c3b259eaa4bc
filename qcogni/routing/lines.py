"""Streets and routes as lines to draw."""

import numpy as np
from numpy.typing import NDArray

from qcogni.city.streets import StreetMap
from qcogni.routing.baselines import Junctions, streets_between


def route_line(streets: StreetMap, route: Junctions) -> NDArray[np.float64]:
    """Longitudes and latitudes that follow the streets' own shapes."""
    taken = streets_between(streets, route[:-1], route[1:]).tolist()
    first = np.column_stack([streets.lon[route[:1]], streets.lat[route[:1]]])
    return np.concatenate([first, *(streets.shapes[street][1:] for street in taken)])


def two_way_once(streets: StreetMap) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The streets to draw, with one direction standing for both; and for each street, which of those is its."""
    ends = np.sort(np.column_stack([streets.tail, streets.head]))
    alike = np.column_stack([ends, streets.length_m.round()])
    return np.unique(alike, axis=0, return_index=True, return_inverse=True)[1:]
