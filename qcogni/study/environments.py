"""The environments that an agent can be trained in, by name."""

from functools import lru_cache

from qcogni.city.streets import StreetMap
from qcogni.city.trips import Trips
from qcogni.envs.base import Exported
from qcogni.envs.described import Environment
from qcogni.envs.registry import FILES_VARIABLE, registered
from qcogni.envs.streets import StreetTaxiEnv
from qcogni.envs.taxi import GridTaxiEnv, TaxiEnv
from qcogni.errors import InputError

#: Each taxi environment's name on the command line, and on the pages.
ENVIRONMENTS = {"streets": "Street map", "taxi": "Taxi-v4", "grid": "Taxi grid"}


def environments() -> dict[str, str]:
    """The taxis and every registered environment, with their titles."""
    return ENVIRONMENTS | {name: entry.title for name, entry in registered().items()}


@lru_cache(maxsize=8)
def street_env(streets: StreetMap, trips: Trips | None, seed: int) -> StreetTaxiEnv:
    return StreetTaxiEnv(streets, trips, seed=seed)


def game_env(name: str, grid_size: int) -> Environment:
    """Any of `environments` but the street map."""
    if name in ENVIRONMENTS:
        return _taxi_env(name, grid_size)
    if entry := registered().get(name):
        return entry.make()
    if name == "doorkey":
        raise InputError("DoorKey needs MiniGrid: pip install minigrid")
    raise InputError(
        f"There is no environment called {name!r}. Choose from: {', '.join(environments())}. "
        f"To add your own, name its file in {FILES_VARIABLE}."
    )


@lru_cache(maxsize=8)
def _taxi_env(name: str, grid_size: int) -> Exported:
    return GridTaxiEnv(grid_size) if name == "grid" else TaxiEnv()
