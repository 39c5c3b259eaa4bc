"""What to call streets and junctions, for a reader who is looking at the map."""

import math
from collections import Counter

from qcogni.city.streets import StreetMap

_COMPASS = ("north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west")


def compass(streets: StreetMap, street: int) -> str:
    """The direction from the street's start to its end."""
    east, north = streets.xy_m[streets.head[street]] - streets.xy_m[streets.tail[street]]
    return _COMPASS[round(math.degrees(math.atan2(east, north)) / 45) % 8]


def street_name(streets: StreetMap, street: int) -> str:
    return streets.names[street] or "Unnamed street"


def exit_names(streets: StreetMap, junction: int) -> list[str]:
    """A different name for each way out, in the order of the actions."""
    names = [
        f"{street_name(streets, street)} going {compass(streets, street)}"
        for street in streets_from(streets, junction)
    ]
    times = Counter(names)
    return [name if times[name] == 1 else f"{name} (exit {n})" for n, name in enumerate(names, 1)]


def junction_name(streets: StreetMap, junction: int) -> str:
    """As in "31st Street & Broadway", or the map's own id where the streets have no names."""
    names = sorted({streets.names[street] for street in streets_from(streets, junction)} - {""})
    return " & ".join(names[:2]) or f"junction {streets.node_ids[junction]}"


def streets_from(streets: StreetMap, junction: int) -> range:
    return range(streets.first_exit[junction], streets.first_exit[junction + 1])
