"""Made-up trips whose true causes are known, to show and to test what discovery can find."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from qcogni.city.streets import StreetMap
from qcogni.city.trips import Trips, random_trips
from qcogni.routing.baselines import shortest_routes
from qcogni.traffic.districts import Districts
from qcogni.traffic.records import most_trips, route_matrix
from qcogni.traffic.weather import Weather

KM_H, SLOWER = 18.0, 0.4
_DAYS, _RAINY_DAYS, _SNOWY_DAYS = 60, 18, 10
_TRIP_LUCK = 0.2


def generate(
    streets: StreetMap,
    district: NDArray[np.bool_],
    *,
    slower: float = SLOWER,
    count: int = 20_000,
    day_luck: float = 0.03,
    seed: int = 0,
) -> tuple[Trips, Weather]:
    """Trips along shortest paths at `KM_H`. In rain, the streets marked in ``district`` take ``slower`` longer.

    Nothing else has any effect, but each trip and each day has its own luck, as an sd of log seconds.
    """
    count = min(count, most_trips(streets))
    rng = np.random.default_rng([seed, count])
    dates = pd.date_range("2015-01-01", periods=_DAYS, unit="us")
    rain, snow = (rng.permutation(_DAYS) < days for days in (_RAINY_DAYS, _SNOWY_DAYS))
    table = random_trips(streets, count, seed=seed).table
    origins, destinations = table[["origin", "destination"]].to_numpy(np.int64).T
    taken = route_matrix(streets, shortest_routes(streets, origins, destinations))
    day, second = np.divmod(np.sort(rng.integers(_DAYS * 86_400, size=count)), 86_400)
    metres = taken @ streets.length_m + slower * rain[day] * (taken @ (streets.length_m * district))
    luck = rng.normal(0, _TRIP_LUCK, count) + rng.normal(0, day_luck, _DAYS)[day]
    pickup = dates[day] + pd.to_timedelta(second, unit="s")
    duration = pd.to_timedelta((3.6 * metres / KM_H * np.exp(luck)).round(), unit="s")
    table = table.assign(pickup_time=pickup, dropoff_time=pickup + duration, drawn=False)
    days = pd.DataFrame({"rain": rain, "snow": snow}, index=dates, dtype=float)
    return Trips(table, count, {}, "generated trips"), Weather("generated weather", days)


def central_district(streets: StreetMap, districts: Districts) -> int:
    """The district with the most junctions in the middle third of the map."""
    from_centre = np.hypot(*streets.xy_m.T)
    return int(np.bincount(districts.of_junction[from_centre <= np.quantile(from_centre, 1 / 3)]).argmax())
