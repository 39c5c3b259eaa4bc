"""Why one route is taken and not another, in words, from the travel times on the parts where they differ."""

import numpy as np
import pandas as pd

from qcogni.city.streets import Floats
from qcogni.routing.baselines import Junctions, streets_between
from qcogni.traffic.conditions import LABELS, LEVELS, Conditions
from qcogni.traffic.model import TravelTimes
from qcogni.words import amount

NEAR_TIE = 0.01  #: routes whose expected times differ by less than this share


def against_shortest(times: TravelTimes, now: Conditions, route: Junctions, shortest: Junctions) -> str:
    seconds, metres = times.street_seconds(now), times.records.streets.length_m
    taken, avoided = _apart(times, route, shortest)
    if not len(taken):
        return "Q-Cogni takes the shortest path: it has found nothing faster."
    saved, extra_m = (
        seconds[avoided].sum() - seconds[taken].sum(),
        metres[taken].sum() - metres[avoided].sum(),
    )
    if saved <= 0:
        return (
            f"Q-Cogni leaves the shortest path and is {amount(-saved, 'seconds')} slower for it. Its own timings "
            "were too close to tell the two apart."
        )
    slow, fast = (3.6 * metres[part].sum() / seconds[part].sum() for part in (avoided, taken))
    lost = seconds - metres * 3.6 / fast
    return (
        f"Q-Cogni drives {amount(max(extra_m, 0))} farther than the shortest path, and saves "
        f"{amount(saved, 'seconds')}. Where the two part, it moves at {fast:.1f} km/h and the shortest path at "
        f"{slow:.1f}, losing most {_where(times, avoided, lost)}."
    )


def against_other_conditions(
    times: TravelTimes, now: Conditions, route: Junctions, other: Conditions, other_route: Junctions
) -> str:
    """``other`` differs from ``now`` in one condition."""
    name = next(name for name in LEVELS if getattr(now, name) != getattr(other, name))
    here, there = (f"“{conditions.describe([name])}”" for conditions in (now, other))
    seconds, before = times.street_seconds(now), times.street_seconds(other)
    taken, avoided = _apart(times, route, other_route)
    if not len(taken):
        return f"Q-Cogni takes the same route for {here} as for {there}."
    saved = seconds[avoided].sum() - seconds[taken].sum()
    changes = [seconds[part].sum() / before[part].sum() - 1 for part in (avoided, taken)]
    if name not in times.by_place or saved <= 0 or changes[0] - changes[1] < NEAR_TIE:
        return (
            f"Its route for {there} differs, but not because of “{LABELS[name]}”. The two are "
            f"{amount(abs(saved), 'seconds')} apart, and its timings happened to favour one."
        )
    if changes[0] <= 0:  # nothing got worse: the new route gained more
        return (
            f"Q-Cogni takes another route for {here} than for {there}. Its streets now take {_more(changes[1])}, "
            f"and those that it gives up {_more(changes[0])}. Keeping the old route would cost "
            f"{amount(saved, 'seconds')}."
        )
    lost = seconds - before * (1 + changes[1])
    return (
        f"Q-Cogni takes another route for {here} than for {there}. The streets that it gives up now take "
        f"{_more(changes[0])}, "
        f"and fare worst {_where(times, avoided, lost)}. Those it uses instead take {_more(changes[1])}. "
        f"Keeping the old route would cost {amount(saved, 'seconds')}."
    )


def _more(change: float) -> str:
    return (
        f"{abs(change):.0%} {'more' if change > 0 else 'less'} time"
        if abs(change) >= 0.005
        else "the same time"
    )


def _apart(times: TravelTimes, route: Junctions, other: Junctions) -> tuple[Junctions, Junctions]:
    """The streets on ``route`` alone, and on ``other`` alone."""
    ours, theirs = (streets_between(times.records.streets, way[:-1], way[1:]) for way in (route, other))
    return np.setdiff1d(ours, theirs), np.setdiff1d(theirs, ours)


def _where(times: TravelTimes, part: Junctions, lost: Floats) -> str:
    """The district of ``part`` that loses most, and its worst street if the trips can tell streets apart."""
    streets, districts = times.records.streets, times.records.districts
    table = pd.DataFrame(
        {
            "district": districts.of_junction[streets.tail[part]],
            "road": [streets.names[street] for street in part],
            "lost": lost[part],
        }
    )
    district = int(table.groupby("district")["lost"].sum().idxmax())
    road = table[table["district"] == district].groupby("road")["lost"].sum().idxmax()
    return f"{f'on {road} ' if road and not times.records.zones_only else ''}in {districts.names[district]}"
