"""``qcogni discover``."""

import argparse
from dataclasses import asdict

from qcogni.commands.common import Output, add_env, add_graph, add_map, study_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_env(parser)
    add_map(parser, zones=False)
    add_graph(parser, transfer=False)


def run(args: argparse.Namespace) -> Output:
    study = study_from(args)
    structure, shortcuts = study.structure(args.env), study.model(args.env).shortcuts
    lines = [f"{len(structure.edges)} edges from {study.source(args.env).description}"]
    lines += [f"  {edge.cause} -> {edge.effect}  {edge.weight:+.2f}" for edge in structure.edges]
    if not structure.converged:
        lines.append("The fit did not converge, so these weights are approximate.")
    lines += ["Shortcuts:"] + [
        f"  {s.kind:5} {'kept' if s.earned else 'lost'}  {s.reason}" for s in shortcuts.summary
    ]
    data = {
        "edges": [asdict(edge) for edge in structure.edges],
        "fit_seconds": structure.fit_seconds,
        "converged": structure.converged,
        "walk_steps": args.steps,
        "shortcuts": [shortcut._asdict() for shortcut in shortcuts.summary],
    }
    return Output(data, "\n".join(lines))
