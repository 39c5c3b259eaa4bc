"""The names that TLC has given its columns, and which of them a file has."""

import re
from collections.abc import Sequence

from qcogni.errors import InputError

COORDINATES = ("pickup_lon", "pickup_lat", "dropoff_lon", "dropoff_lat")
ZONE_IDS = ("pickup_zone", "dropoff_zone")

#: Each field's column names. Letter case, spaces and punctuation do not count.
NAMES = {
    "pickup_time": (
        "pickup_datetime",
        "tpep_pickup_datetime",
        "lpep_pickup_datetime",
        "Trip_Pickup_DateTime",
    ),
    "dropoff_time": (
        "dropoff_datetime",
        "tpep_dropoff_datetime",
        "lpep_dropoff_datetime",
        "Trip_Dropoff_DateTime",
    ),
    "miles": ("trip_distance", "trip_miles"),
    "pickup_lon": ("pickup_longitude", "Start_Lon"),
    "pickup_lat": ("pickup_latitude", "Start_Lat"),
    "dropoff_lon": ("dropoff_longitude", "End_Lon"),
    "dropoff_lat": ("dropoff_latitude", "End_Lat"),
    "pickup_zone": ("PULocationID", "pickup_location_id", "locationID"),
    "dropoff_zone": ("DOLocationID", "dropoff_location_id"),
}


def plain(name: str) -> str:
    """A column name without letter case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", name.lower())


FIELD_OF = {plain(name): field for field, names in NAMES.items() for name in names}


def find_fields(header: Sequence[str], file_name: str) -> dict[str, int]:
    """The position of each usable field. Refuses a header that does not say when and where trips went."""
    found: dict[str, int] = {}
    for position, name in enumerate(header):
        field = FIELD_OF.get(plain(name))
        if field in found:
            raise InputError(
                f"{file_name} has both {header[found[field]].strip()!r} and {name.strip()!r}, "
                "which mean the same. Keep one of the two columns."
            )
        if field:
            found[field] = position

    if not any(set(places) <= found.keys() for places in (COORDINATES, ZONE_IDS)):
        raise InputError(f"{file_name} {_lack_of_places(found)} Its columns are: {listed(header)}.")
    if "pickup_time" not in found:
        raise InputError(
            f"{file_name} has no pickup time, such as pickup_datetime. Its columns are: {listed(header)}."
        )
    unusable = [field for places in (COORDINATES, ZONE_IDS) if set(places) - found.keys() for field in places]
    return {field: position for field, position in found.items() if field not in unusable}


def listed(header: Sequence[str]) -> str:
    """A header, short enough for a message."""
    text = ", ".join(name.strip() for name in header if name.strip())
    return text if len(text) <= 200 else text[:200] + "…"


def _lack_of_places(found: dict[str, int]) -> str:
    places = [field for field in (*COORDINATES, *ZONE_IDS) if field in found]
    if not places:
        return "has no pickup or drop-off places: neither coordinates nor PULocationID and DOLocationID."
    if all(field.startswith("pickup") for field in places):
        return "has no drop-off place, so its trips cannot be routed."
    wanted = COORDINATES if places[0] in COORDINATES else ZONE_IDS
    return f"lacks {' and '.join(NAMES[field][0] for field in wanted if field not in found)}."
