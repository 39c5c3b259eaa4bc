"""Trips as a table of discrete variables, for structure discovery."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qcogni.causal.constraints import Constraints
from qcogni.causal.patterns import Patterns
from qcogni.traffic.conditions import LABELS, LEVELS, UNKNOWN, WEATHER
from qcogni.traffic.districts import Districts
from qcogni.traffic.records import Records, indicator

#: Time order: the conditions, then where the trip went, how far, and how slowly.
DEFAULTS = Constraints(tiers=(tuple(LEVELS), ("area",), ("length",), ("slowness",)), w_threshold=0.1)
_MOST_AREAS = 12


@dataclass(frozen=True, eq=False)
class Variables:
    rows: NDArray[np.uint8]  #: [trip, variable], in the order of `LABELS`
    level_names: dict[str, tuple[str, ...]]
    days: NDArray[np.intp]

    @classmethod
    def of(cls, records: Records) -> "Variables":
        """Length is cut in thirds. The fastest and the slowest quarter of the trips are "fast" and "slow"."""
        table, areas = records.table, records.districts
        if not 2 <= len(areas.names) <= _MOST_AREAS:
            areas = Districts.compass(records.streets)
        km, km_h = table["metres"] / 1000, 3.6 * table["metres"] / table["seconds"]
        short, long = km.quantile([1 / 3, 2 / 3])
        slow, fast = km_h.quantile([0.25, 0.75])
        names = LEVELS | {name: LEVELS[name][:UNKNOWN] for name in WEATHER if UNKNOWN not in set(table[name])}
        names |= {
            "area": areas.names if len(areas.names) > 1 else (*areas.names, "elsewhere"),
            "length": (f"short (to {short:.1f} km)", "medium", f"long (over {long:.1f} km)"),
            "slowness": (f"fast (over {fast:.0f} km/h)", "usual", f"slow (under {slow:.0f} km/h)"),
        }
        rows = np.column_stack(
            [
                table[list(LEVELS)],
                records.shares(areas).argmax(axis=1),
                np.searchsorted([short, long], km),
                1 + (km_h < slow) - (km_h > fast),
            ]
        )
        return cls(rows.astype(np.uint8), names, records.days)

    def patterns(self, day: int | None = None) -> Patterns:
        rows = self.rows if day is None else self.rows[self.days == day]
        return Patterns.from_rows(LABELS, rows, [len(self.level_names[name]) for name in LABELS])

    @property
    def effective_trips(self) -> float:
        """How many independent trips these are worth, given that the trips of one day share its luck.

        Otherwise 20,000 trips would turn any chance difference between a few wet and dry days into an edge. It
        is their number over the ratio of the variance between days to that within them, both taken after all
        the other variables have explained what they can of slowness.
        """
        causes = np.hstack([indicator(column.astype(int)).toarray() for column in self.rows[:, :-1].T])
        slowness = self.rows[:, -1].astype(float)
        residual = slowness - causes @ np.linalg.lstsq(causes.T @ causes, causes.T @ slowness, rcond=1e-9)[0]
        sizes = np.bincount(self.days)
        daily = self.rows[:, [list(LABELS).index(name) for name in ("weekend", *WEATHER)]]
        freedom = len(sizes) - 1 - sum(len(np.unique(column)) - 1 for column in daily.T)
        if freedom < 1 or residual.var() < 1e-12:
            return float(len(residual))
        between = (np.bincount(self.days, residual) ** 2 / sizes).sum() / freedom
        return float(len(residual) / max(1.0, between / residual.var()))

    @property
    def l1(self) -> float:
        """A penalty that keeps out an edge whose evidence is under about three standard errors."""
        return float(0.4 / np.sqrt(self.effective_trips))
