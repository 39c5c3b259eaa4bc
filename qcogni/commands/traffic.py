"""``qcogni traffic``."""

import argparse
from dataclasses import asdict, replace
from typing import Any

from qcogni.causal.constraints import load_constraints
from qcogni.commands.common import Output, add_map, say, study_from
from qcogni.study.knowledge import Knowledge
from qcogni.study.study import Study
from qcogni.study.traffic import source_of, trip_records
from qcogni.study.traffic_study import Traffic
from qcogni.traffic.conditions import LABELS, LEVELS, Conditions
from qcogni.traffic.effects import effect
from qcogni.traffic.records import RULE
from qcogni.traffic.savings import METHODS, RIVALS
from qcogni.traffic.scoring import HeldOut, score
from qcogni.traffic.variables import DEFAULTS
from qcogni.words import counted, share


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_map(parser)
    parser.add_argument("--trips", metavar="FILE", nargs="+", help="TLC trips (default: the bundled sample)")
    parser.add_argument("--weather", metavar="FILE", help="NOAA daily CSV (default: the bundled 2012-2015)")
    parser.add_argument(
        "--test-trips", metavar="FILE", nargs="+", help="score on these, not on five folds of whole days"
    )
    parser.add_argument(
        "--constraints",
        dest="trip_constraints",
        metavar="FILE",
        help="a JSON constraints file for the trips' graph",
    )
    parser.add_argument(
        "--no-simulation", action="store_true", help="score the travel times, and train no agent"
    )


def run(args: argparse.Namespace) -> Output:
    study = study_from(args)
    if args.trip_constraints is not None:
        constraints = load_constraints(args.trip_constraints, DEFAULTS, list(LABELS))
        study = Study(replace(study.choices, knowledge={"trips": Knowledge(constraints)}))
    traffic = Traffic.of(study)
    records, source = traffic.records, source_of(traffic.records)
    held_out = _held_out(study, traffic, args.test_trips)
    times, gain = traffic.times, held_out.gain(args.seed)
    effects = {name: effect(times, name) for name in LEVELS}
    dropped = study.all_trips.dropped | records.dropped
    lines = [
        f"{source.description} They are {study.choices.data.describe_trips(study.all_trips)}.",
        *source.remarks,
        RULE,
        *(f"  {count:,} left out: {reason}" for reason, count in records.dropped.items()),
        "",
        *(f"{LABELS[name]}: {role.lower()}. {detail}".strip() for name, (role, detail) in effects.items()),
        "",
        f"Measured on {counted(len(held_out.table), 'held-out trip')} "
        f"({f'{held_out.folds} folds of whole days' if held_out.folds else 'the test trips'}):",
        f"  mean absolute error {held_out.mae_seconds:.1f} s, and {held_out.one_speed_mae_seconds:.1f} s with one "
        f"speed: a gain of {gain.value:.1%} (95% interval {gain.low:.1%} to {gain.high:.1%})",
        "  "
        + ", ".join(f"{size:.0%} intervals held {share(held)}" for size, held in held_out.coverage.items()),
    ]
    data = {
        "test_trips": len(held_out.table),
        "mae_seconds": held_out.mae_seconds,
        "one_speed_mae_seconds": held_out.one_speed_mae_seconds,
        "gain": gain._asdict(),
        "coverage": held_out.coverage,
        "folds": held_out.folds,
        "usable_trips": len(records),
        "dropped": dropped,
        "edges": [asdict(edge) for edge in traffic.knowledge.structure(source).edges],
        "conditions": times.causes.conditions,
        "by_place": times.by_place,
        "place_p": times.place_p,
        "remarks": source.remarks,
    }
    if not args.no_simulation:
        say("Training an agent for each set of conditions ...")
        simulated = _simulate(traffic)
        data["simulated"] = simulated.data
        lines += ["", simulated.text]
    return Output(data, "\n".join(lines))


def _held_out(study: Study, traffic: Traffic, files: list[str] | None) -> HeldOut:
    if not files:
        return traffic.held_out(lambda done, of: say(f"Fitting fold {done + 1} of {of} ..."))
    data = replace(study.choices.data, trips=tuple(files))
    test = trip_records(
        study.streets, data.load_trips(traffic.seed), study.choices.weather, data.load_zones()
    )
    if shared := len(test.table.merge(traffic.records.table[["pickup_time", "seconds"]].drop_duplicates())):
        say(
            f"Warning: {shared:,} of the test trips have the times of a training trip, so may not be held out."
        )
    return score(traffic.times, test)


def _simulate(traffic: Traffic) -> Output:
    savings = traffic.savings_as_made()
    trips = len(savings.seconds)
    data: dict[str, Any] = {"trips": trips, "delivered": savings.delivered}
    lines = [f"Simulated, taking the model as true, on {counted(trips, 'trip')} in their own conditions:"]
    if savings.delivered < trips:
        lines.append(f"  Q-Cogni delivered only {savings.delivered:,}, and only those are compared")
    if savings.delivered:
        saved = {rival: savings.saved_seconds(rival, traffic.seed) for rival in RIVALS}
        calibration = traffic.calibration(Conditions())
        data |= {
            "mean_seconds": {method: savings.mean_seconds(method) for method in METHODS},
            "saved_seconds": {rival: interval._asdict() for rival, interval in saved.items()},
            "above_oracle": savings.above_oracle,
            "calibration": calibration.to_dict("records"),
        }
        lines += [
            f"  Q-Cogni drives {savings.mean_seconds('qcogni'):.1f} s a trip, {savings.above_oracle:.2%} above the "
            "oracle",
            *(
                f"  {RIVALS[rival]}, minus Q-Cogni: {value:.1f} s (95% interval {low:.1f} to {high:.1f})"
                for rival, (value, low, high) in saved.items()
            ),
        ]
        if len(calibration):
            gap = (calibration["forecast"] - calibration["arrived"]).abs().max()
            lines.append(
                f"  P(within budget) is off by at most {100 * gap:.1f} points in any tenth of its range, over "
                f"{calibration['cases'].sum():,} drives"
            )
    return Output(data, "\n".join(lines))
