"""What places have in common, so that a street with few trips can borrow from those like it.

A *stretch* is anything that takes time. In order: a street; a district, for trips that give only zones; a
district again, for such trips within one zone; the stop at a junction to pick up or drop off; a stop at an
unknown place. A trip within one zone may hardly have moved, so it must not set the speed of the zone's streets.
"""

from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from qcogni.city.streets import Floats, StreetMap
from qcogni.traffic.districts import Districts
from qcogni.traffic.records import Records, indicator

STOP_M = 100.0  #: before any evidence, a stop takes as long as driving this far
_WIDE_M, _NEAR_M = 1200.0, 400.0


def stretches(records: Records) -> sparse.csr_array:
    """[trip, stretch] metres."""
    table, unknown = records.table, records.streets.junctions
    ends = (np.where(table["drawn"], unknown, table[end]) for end in ("origin", "destination"))
    stops = sum(indicator(end, unknown + 1) for end in ends) * STOP_M
    one_zone, districts = table[["one_zone"]].to_numpy(), records.usage[:, records.streets.streets :]
    metres = sparse.hstack([records.usage * ~one_zone, districts * one_zone, stops], format="csr")
    metres.eliminate_zeros()
    return metres


@lru_cache(maxsize=4)
def features(streets: StreetMap, districts: Districts) -> dict[str, sparse.csr_array]:
    """[stretch, feature] for each kind of feature."""
    count = len(districts.names)
    moving = streets.streets + 2 * count
    total = moving + streets.junctions + 1

    def starting_at(first: int, rows: sparse.csr_array) -> sparse.csr_array:
        return sparse.eye_array(total, rows.shape[0], k=-first, format="csr") @ rows

    start, end = streets.xy_m[streets.tail], streets.xy_m[streets.head]
    road = pd.factorize(pd.Series(streets.names).replace("", None))[0]
    east, north = (end - start).T
    heading = np.round(np.arctan2(east, north) / (np.pi / 2)).astype(int) % 4
    district = np.concatenate([districts.of_junction[streets.tail], np.arange(count), np.arange(count)])
    block = np.log(np.maximum(streets.length_m, 1.0))
    block -= np.average(block, weights=streets.length_m + 1e-9)
    return {
        "all": sparse.csr_array(np.ones((total, 1))),
        "stop": starting_at(moving, sparse.csr_array(np.ones((streets.junctions + 1, 1)))),
        "stop place": starting_at(moving, _hats(streets.xy_m, _NEAR_M)),
        "district": starting_at(0, indicator(district, count)),
        "one zone": starting_at(moving - count, indicator(np.arange(count))),
        "wide": starting_at(0, _hats((start + end) / 2, _WIDE_M)),
        "near": starting_at(0, _hats((start + end) / 2, _NEAR_M)),
        "block": starting_at(0, sparse.csr_array(block[:, None])),
        "road": starting_at(0, indicator(road)),
        "direction": starting_at(0, indicator(np.where(road < 0, -1, 4 * road + heading))),
        "street": starting_at(0, indicator(np.arange(streets.streets))),
    }


def _hats(xy_m: Floats, spacing_m: float) -> sparse.csr_array:
    """Bilinear weights on the corners of a square grid. A sum of them varies smoothly across the map."""
    cell, within = np.divmod(xy_m / spacing_m, 1.0)
    corners: NDArray[np.int64] = np.array([(0, 0), (0, 1), (1, 0), (1, 1)])
    weights = np.where(corners, within[:, None], 1 - within[:, None]).prod(axis=2)
    column = np.unique((cell[:, None] + corners) @ [1, 1j], return_inverse=True)[1]
    return sparse.csr_array((weights.ravel(), (np.arange(len(xy_m)).repeat(4), column.ravel())))
