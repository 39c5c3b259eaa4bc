"""Travel times per street and condition, fitted to the durations of whole trips."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import gammainc, gammaincinv

from qcogni.causal.constraints import Constraints
from qcogni.causal.structure import Structure
from qcogni.city.streets import Floats
from qcogni.traffic.conditions import LEVELS, UNKNOWN, YES, Conditions
from qcogni.traffic.features import STOP_M, features, stretches
from qcogni.traffic.records import Records
from qcogni.traffic.regression import Term, regress

SIGNIFICANT = 0.05
_FLIPS = 1999
# Starting sds of log pace, for each kind of feature.
_EVERYWHERE = {"all": 0.5, "stop": 1.0, "one zone": 0.5}
_BY_PLACE = {"district": 0.08, "wide": 0.1, "near": 0.1, "road": 0.1, "direction": 0.05, "street": 0.1}
_PLACE_ALONE = _BY_PLACE | {"block": 0.1, "stop place": 0.3}
_CONDITION = {"all": 0.15}
_CONDITION_BY_PLACE = _CONDITION | {kind: sd / 2 for kind, sd in _BY_PLACE.items()}


@dataclass(frozen=True)
class Causes:
    """What the travel times may depend on."""

    conditions: tuple[str, ...] = ()
    place: bool = True

    @classmethod
    def of(cls, structure: Structure, constraints: Constraints) -> "Causes":
        """The conditions with an edge into slowness. Streets may differ unless ``area`` is forbidden one."""
        parents = structure.parents("slowness")
        return cls(
            tuple(name for name in LEVELS if name in parents),
            not constraints.why_forbidden("area", "slowness"),
        )


@dataclass(frozen=True, eq=False)
class TravelTimes:
    """A street's time is gamma-distributed. All streets share ``scale_s``, so a trip's time is gamma too."""

    records: Records  #: what it was fitted to
    causes: Causes
    codes: Mapping[str, Floats]  #: per condition, [level, term]
    pace: Floats  #: [term, stretch]
    scale_s: float  #: variance over mean
    #: For each condition that varies, cause or not, the p-value of "its effect is the same everywhere".
    place_p: Mapping[str, float]

    @property
    def by_place(self) -> tuple[str, ...]:
        """The conditions whose effect differs by place. No other can change a route."""
        return tuple(name for name in self.causes.conditions if self.place_p.get(name, 1) < SIGNIFICANT)

    def street_seconds(self, conditions: Conditions) -> Floats:
        """The expected time of each street."""
        streets = self.records.streets
        return np.asarray(streets.length_m * self.pace_in(conditions)[: streets.streets])

    def stop_seconds(self, conditions: Conditions, origins: ArrayLike, destinations: ArrayLike) -> Floats:
        """What a trip takes beyond its streets, whichever they are."""
        stops = STOP_M * self.pace_in(conditions)[-self.records.streets.junctions - 1 :]
        # The fit is to the median, and a gamma distribution's mean lies a third of its scale above that.
        return np.asarray(stops[np.asarray(origins)] + stops[np.asarray(destinations)] + self.scale_s / 3)

    @cached_property
    def all_day_seconds(self) -> Floats:
        """Each street's expected time, averaged over the conditions that the trips were made in."""
        shares = self.records.table[list(LEVELS)].value_counts(normalize=True)
        return np.asarray(sum(part * self.street_seconds(Conditions(*key)) for key, part in shares.items()))

    def trip_seconds(self, records: Records) -> Floats:
        """The expected time of each trip, from its ends, pickup time and weather."""
        metres, seconds = stretches(records), np.empty(len(records))
        for key, rows in records.table.groupby(list(LEVELS)).indices.items():
            seconds[rows] = metres[rows] @ self.pace_in(Conditions(*key))
        return seconds + self.scale_s / 3

    def within(self, budget_s: ArrayLike, expected_s: ArrayLike) -> Floats:
        """The chance that a drive with this expected time takes no longer than the budget."""
        return gamma_within(budget_s, expected_s, np.multiply(expected_s, self.scale_s))

    def quantile(self, share: float, expected_s: ArrayLike) -> Floats:
        return np.asarray(self.scale_s * gammaincinv(np.divide(expected_s, self.scale_s), share))

    def pace_in(self, conditions: Conditions) -> Floats:
        """Seconds per metre of each stretch."""
        x = np.concatenate([[1.0], *(code[getattr(conditions, name)] for name, code in self.codes.items())])
        return np.asarray(np.exp(x @ self.pace))


def gamma_within(budget: ArrayLike, mean: ArrayLike, variance: ArrayLike) -> Floats:
    """P(time <= budget) for a gamma distribution with these moments."""
    scale = np.maximum(variance, 1e-12) / np.maximum(mean, 1e-6)
    return np.asarray(gammainc(np.maximum(mean, 1e-6) / scale, np.maximum(budget, 0) / scale))


def fit_travel_times(records: Records, causes: Causes) -> TravelTimes:
    """Fit with each condition the same everywhere, test that, and refit with those that are not."""
    table, metres = records.table, stretches(records)
    kinds = features(records.streets, records.districts)
    codes = {name: _code(table[name], name) for name in causes.conditions}
    columns = {name: code[table[name]] for name, code in codes.items()}

    def terms(by_place: Collection[str]) -> list[Term]:
        constant = Term("", np.ones(len(table)), _EVERYWHERE | (_PLACE_ALONE if causes.place else {}))
        return [constant] + [
            Term(name, x, _CONDITION_BY_PLACE if name in by_place else _CONDITION)
            for name, block in columns.items()
            for x in block.T
        ]

    seconds = table["seconds"].to_numpy()
    fit = regress(metres, seconds, records.days, terms(()), kinds)
    places = (metres @ sparse.hstack([kinds["district"], kinds["wide"]])) / table[["metres"]].to_numpy()
    place_p = {
        name: _same_everywhere_p(fit.residuals, x, places.tocsr(), records)
        for name in LEVELS
        if causes.place and np.ptp(x := _code(table[name], name)[table[name]], axis=0).any()
    }
    model = TravelTimes(records, causes, codes, fit.pace, 0.0, place_p)
    if model.by_place:
        fit = regress(metres, seconds, records.days, terms(model.by_place), kinds)
    return replace(model, pace=fit.pace, scale_s=_scale_s(seconds, seconds / np.exp(fit.errors)))


def _code(levels: pd.Series, name: str) -> Floats:
    """A column per time of day, or one for a flag. Unknown weather gets the share of known days that had it."""
    if name == "time_of_day":
        return np.eye(len(LEVELS[name]))
    known = levels[levels != UNKNOWN]
    return np.array([[0.0], [1.0], [(known == YES).mean() if len(known) else 0.0]])


def _same_everywhere_p(residuals: Floats, x: Floats, places: sparse.csr_array, records: Records) -> float:
    """A score test of condition by place. Its null flips the signs of whole days, which share their luck."""
    days, usual = records.days, places.mean(axis=0)
    scores = []
    for column in (x - x.mean(axis=0)).T:
        by_day = sparse.csr_array((residuals * column, (days, np.arange(len(days)))))
        scores.append((by_day @ places).toarray() - np.outer(by_day.sum(axis=1), usual))
    agreement = np.hstack(scores) @ np.hstack(scores).T
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (_FLIPS, len(agreement)))
    as_large = ((signs @ agreement) * signs).sum(axis=1) >= agreement.sum() * (1 - 1e-9)
    return float((1 + as_large.sum()) / (1 + _FLIPS))


def _scale_s(seconds: Floats, medians: Floats) -> float:
    """The scale at which the middle 80% of the gamma distributions holds 80% of the trips."""
    low, high = 0.1, 1000.0
    for _ in range(20):
        scale = np.sqrt(low * high)
        held = (np.abs(gammainc(medians / scale + 1 / 3, seconds / scale) - 0.5) <= 0.4).mean()
        low, high = (scale, high) if held < 0.8 else (low, scale)
    return float(high)
