"""How well the model predicts real trips that it has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from qcogni.errors import InputError
from qcogni.traffic.intervals import Interval, bootstrap
from qcogni.traffic.model import TravelTimes
from qcogni.traffic.records import Records

FOLDS = 5
INTERVALS = (0.5, 0.8, 0.9, 0.95)


@dataclass(frozen=True, eq=False)
class HeldOut:
    """A row per trip: ``day``, ``seconds``, the ``predicted`` median, ``one_speed``'s prediction, and ``rank``,
    the model's probability of a time no longer than the real one."""

    table: pd.DataFrame
    folds: int  #: 0 if the trips come from another file

    @classmethod
    def pooled(cls, folds: Sequence["HeldOut"]) -> "HeldOut":
        return cls(pd.concat([fold.table for fold in folds], ignore_index=True), len(folds))

    @property
    def mae_seconds(self) -> float:
        return float(self._errors("predicted").mean())

    @property
    def one_speed_mae_seconds(self) -> float:
        return float(self._errors("one_speed").mean())

    def gain(self, seed: int = 0) -> Interval:
        """The share by which the error is below one speed's. The interval resamples whole days."""
        before = self._errors("one_speed")
        return bootstrap(before - self._errors("predicted"), before, self.table["day"].to_numpy(), seed=seed)

    @property
    def coverage(self) -> dict[float, float]:
        """For each of `INTERVALS`, the share of trips inside the model's central interval."""
        return {size: float(((self.table["rank"] - 0.5).abs() <= size / 2).mean()) for size in INTERVALS}

    def _errors(self, column: str) -> NDArray[np.float64]:
        return np.asarray((self.table[column] - self.table["seconds"]).abs())


def fold_count(records: Records) -> int:
    if records.days.max() == 0:
        raise InputError(
            "All the trips are from one day, so no day can be held out to test on. Give trips from more days."
        )
    return min(FOLDS, int(records.days.max()) + 1)


def split(records: Records, fold: int) -> tuple[Records, Records]:
    """(training, held out). The days are dealt to the folds in turn, in order of date."""
    held = records.days % FOLDS == fold
    return records.where(~held), records.where(held)


def score(model: TravelTimes, test: Records) -> HeldOut:
    """One speed is shortest-path metres times the median pace of the trips that ``model`` was fitted to."""
    trained, expected = model.records.table, model.trip_seconds(test)
    table = test.table[["day", "seconds"]].assign(
        predicted=model.quantile(0.5, expected),
        one_speed=test.table["metres"] * (trained["seconds"] / trained["metres"]).median(),
        rank=model.within(test.table["seconds"], expected),
    )
    return HeldOut(table, 0)
