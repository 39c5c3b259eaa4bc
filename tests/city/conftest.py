import json

import pytest

from qcogni.city.map_files import load_map
from qcogni.city.streets import StreetMap
from qcogni.city.zones import load_zones
from tests.city import toy_city
from tests.city.loopback import services  # noqa: F401


@pytest.fixture(scope="session")
def grid():
    return StreetMap.from_graph(toy_city.graph())


@pytest.fixture(scope="session")
def strips(tmp_path_factory):
    file = tmp_path_factory.mktemp("zones") / "strips.geojson"
    file.write_text(json.dumps(toy_city.zones_geojson()))
    return load_zones(file)


@pytest.fixture(scope="session")
def astoria(test_data):
    return load_map(test_data / "maps/astoria.graphml")


@pytest.fixture(scope="session")
def manhattan(test_data):
    return load_map(test_data / "maps/manhattan.graphml")


@pytest.fixture(scope="session")
def tlc_zones(test_data):
    return load_zones(test_data / "zones/taxi_zones.zip")


@pytest.fixture
def write(tmp_path):
    """Write text or bytes to a file, with line ends as given, and return its path."""

    def write(content, name="trips.csv"):
        file = tmp_path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    return write
