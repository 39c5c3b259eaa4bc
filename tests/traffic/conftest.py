from dataclasses import replace

import pytest

from qcogni.study.choices import Choices
from qcogni.study.data import Data
from qcogni.study.study import Study
from qcogni.study.traffic_study import Traffic
from qcogni.traffic.generate import generate
from qcogni.traffic.records import build_records


@pytest.fixture(scope="session")
def sample():
    return Traffic.of(Study())


@pytest.fixture(scope="session")
def streets(sample):
    return sample.records.streets


@pytest.fixture(scope="session")
def district(streets):
    """A round district of streets. It matches none of the districts that the model knows."""
    middle = (streets.xy_m[streets.tail] + streets.xy_m[streets.head]) / 2
    return (middle[:, 0] - 300) ** 2 + (middle[:, 1] - 500) ** 2 < 900**2


@pytest.fixture(scope="session")
def generated(sample, streets, district):
    def make(where=district, **options):
        records = build_records(streets, *generate(streets, where, **options), sample.records.districts)
        return replace(sample, records=records)

    return make


@pytest.fixture(scope="session")
def planted(generated):
    """20,000 trips, with rain making `district` 40% slower."""
    return generated()


@pytest.fixture(scope="session")
def real(test_data):
    def load(trips, zones=None):
        data = Data(str(test_data / "maps/astoria.graphml"), (str(test_data / "trips" / trips),), zones)
        return Study(Choices(data, weather=str(test_data / "central_park_weather.csv")))

    return load
