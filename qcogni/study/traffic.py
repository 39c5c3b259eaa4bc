"""The trips as a source of a causal graph."""

from functools import lru_cache

from qcogni.city.streets import StreetMap
from qcogni.city.trips import Trips
from qcogni.city.zones import Zones
from qcogni.files import SAMPLE
from qcogni.study.data import Stamped, stamped
from qcogni.study.sources import Source
from qcogni.traffic.conditions import LABELS
from qcogni.traffic.districts import Districts
from qcogni.traffic.records import Records, build_records
from qcogni.traffic.remarks import remarks
from qcogni.traffic.variables import DEFAULTS, Variables
from qcogni.traffic.weather import load_weather
from qcogni.words import counted

SAMPLE_WEATHER = SAMPLE / "weather.csv"


def trip_source(streets: StreetMap, trips: Trips, weather: str | None, zones: Zones | None = None) -> Source:
    """``weather`` is a path. With None, the bundled file is used."""
    return source_of(trip_records(streets, trips, weather, zones))


def trip_records(
    streets: StreetMap, trips: Trips, weather: str | None, zones: Zones | None = None
) -> Records:
    return _records(streets, trips, stamped(weather or str(SAMPLE_WEATHER), "weather"), zones)


@lru_cache(maxsize=16)
def source_of(records: Records) -> Source:
    variables, days = Variables.of(records), int(records.days.max()) + 1
    return Source(
        f"{counted(len(records), 'trip')} with a usable duration, on {counted(days, 'day')}.",
        variables.patterns(),
        DEFAULTS,
        LABELS,
        ("slowness",),
        level_names=variables.level_names,
        days=tuple(map(variables.patterns, range(days))),
        remarks=remarks(records),
        l1=variables.l1,
        unit="trip",
    )


@lru_cache(maxsize=6)
def _records(streets: StreetMap, trips: Trips, weather: Stamped, zones: Zones | None) -> Records:
    return build_records(streets, trips, load_weather(weather[0]), districts_of(streets, zones))


districts_of = lru_cache(maxsize=6)(Districts.of)
