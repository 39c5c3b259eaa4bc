"""The conditions that a trip is made in."""

from collections.abc import Iterable
from typing import NamedTuple

NO, YES, UNKNOWN = range(3)
#: The hour at which each time of day begins.
PERIOD_STARTS = (0, 6, 10, 16, 20)
LEVELS = {
    "time_of_day": ("night", "morning peak", "midday", "evening peak", "late evening"),
    "weekend": ("weekday", "weekend"),
    "rain": ("no rain", "rain", "unknown"),
    "snow": ("no snow", "snow", "unknown"),
}
LABELS = {
    "time_of_day": "Time of day",
    "weekend": "Weekend",
    "rain": "Rain",
    "snow": "Snow on the ground",
    "area": "Part of the map",
    "length": "Trip length",
    "slowness": "Slowness",
}
WEATHER = ("rain", "snow")


class Conditions(NamedTuple):
    """A level of each of `LEVELS`."""

    time_of_day: int = 3
    weekend: int = NO
    rain: int = NO
    snow: int = NO

    def only(self, names: Iterable[str]) -> "Conditions":
        """The others at their defaults, so that conditions that differ only in those compare equal."""
        return Conditions(**{name: getattr(self, name) for name in names})

    def describe(self, names: Iterable[str] = LEVELS) -> str:
        """As in "evening peak, weekday, rain"."""
        levels = ((name, getattr(self, name)) for name in names)
        return ", ".join(
            f"{name} unknown" if LEVELS[name][level] == "unknown" else LEVELS[name][level]
            for name, level in levels
        )
