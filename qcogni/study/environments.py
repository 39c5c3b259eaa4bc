"""The environments that an agent can be trained in, by name."""

from functools import lru_cache

from qcogni.city.streets import StreetMap
from qcogni.city.trips import Trips
from qcogni.envs.base import Exported
from qcogni.envs.streets import StreetTaxiEnv
from qcogni.envs.taxi import GridTaxiEnv, TaxiEnv

#: Each environment's name on the command line, and on the pages.
ENVIRONMENTS = {"streets": "Street map", "taxi": "Taxi-v4", "grid": "Taxi grid"}


@lru_cache(maxsize=8)
def street_env(streets: StreetMap, trips: Trips | None, seed: int) -> StreetTaxiEnv:
    return StreetTaxiEnv(streets, trips, seed=seed)


@lru_cache(maxsize=8)
def game_env(name: str, grid_size: int) -> Exported:
    """Any of `ENVIRONMENTS` but the street map."""
    return GridTaxiEnv(grid_size) if name == "grid" else TaxiEnv()
