"""``qcogni route``."""

import argparse

from qcogni.agents.settings import ENDINGS
from qcogni.commands.common import Output, add_graph, add_trips, say, study_from
from qcogni.routing.baselines import BASELINES
from qcogni.routing.drives import drive
from qcogni.storage.exports import export_routes, format_of, write_export


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_trips(parser)
    add_graph(parser)
    parser.add_argument("--export", metavar="FILE", help="also write the routes to a .csv or .geojson file")


def run(args: argparse.Namespace) -> Output:
    if args.export:
        format_of(args.export)  # refuse a wrong name before training
    study = study_from(args)
    env, streets = study.street_env, study.streets
    say(f"Training on {streets.name} until there is nothing left to learn ...")
    agent = study.agent()
    assert agent.ending
    say(f"Driving {study.trips.kept:,} trips ...")
    comparison, verdicts = study.comparison(), {}
    for method in ("dijkstra", "fewest-hops"):
        say(f"Comparing with {BASELINES[method]} ...")
        verdicts[method] = comparison.verdict(method)
    lines = [
        f"{study.trips.kept:,} trips ({study.choices.data.describe_trips(study.trips)}) on {streets.name}",
        f"Q-Cogni trained for {agent.env_steps:,} steps ({agent.env_steps / streets.streets:.1f} per street) in "
        f"{agent.train_seconds:.3f} s, after a discovery walk of {args.steps:,}. "
        f"It stopped because {ENDINGS[agent.ending]}.",
        *(
            f"Against {BASELINES[method]}: "
            + ", ".join(f"{n:,} {word}" for word, n in verdict._asdict().items())
            for method, verdict in verdicts.items()
        ),
    ]
    drawn = study.trips.table["drawn"].tolist()
    if any(drawn) and not args.random_trips:
        lines.append(
            f"{sum(drawn):,} trips give only zones. Their ends were drawn among each zone's junctions."
        )
    if args.export:
        write_export(args.export, export_routes, study)
        lines.append(f"Wrote {args.export}")
    ids = streets.node_ids
    shortest, fewest = (comparison.baseline_metres(method).tolist() for method in verdicts)
    trips = [
        {
            "origin": int(ids[driven.origin]),
            "destination": int(ids[driven.destination]),
            "delivered": driven.delivered,
            "route": ids[driven.route].tolist(),
            "metres": driven.metres if driven.delivered else None,
            "dijkstra_metres": shortest[trip],
            "fewest_hops_metres": fewest[trip],
            "failure": driven.failure,
            "drawn": drawn[trip],
        }
        for trip, driven in enumerate(drive(agent, env, comparison.starts) if args.json else ())
    ]
    data = {
        "env_steps": agent.env_steps,
        "walk_steps": args.steps,
        "train_seconds": agent.train_seconds,
        "ending": agent.ending,
        "junctions": streets.junctions,
        "streets": streets.streets,
        "against": {method: verdict._asdict() for method, verdict in verdicts.items()},
        "trips": trips,
    }
    return Output(data, "\n".join(lines))
