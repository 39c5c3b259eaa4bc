"""``qcogni discover``."""

import argparse
from dataclasses import asdict
from typing import get_args

from qcogni.causal import causalnex
from qcogni.causal.notears import Loss
from qcogni.commands.common import Output, add_env, add_graph, add_map, study_from
from qcogni.errors import InputError
from qcogni.study.knowledge import PRESETS, Knowledge, Method


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_env(parser)
    add_map(parser, zones=False)
    add_graph(parser, transfer=False)
    parser.add_argument(
        "--engine",
        choices=("notears", "causalnex"),
        default="notears",
        help="ours (the default), or the real CausalNex after `qcogni install-causalnex`",
    )
    parser.add_argument(
        "--loss", choices=get_args(Loss), help="default: logistic; CausalNex has only least-squares"
    )
    parser.add_argument(
        "--preset",
        choices=PRESETS,
        default="time-order",
        help="the constraints that a file's missing keys keep (default: time-order)",
    )


def run(args: argparse.Namespace) -> Output:
    if args.engine == "causalnex" and args.loss == "logistic":
        raise InputError("CausalNex has only the least-squares loss. Leave out --loss, or --engine.")
    method: Method = "causalnex" if args.engine == "causalnex" else args.loss or "logistic"
    study = study_from(args, Knowledge(preset=args.preset, method=method))
    knowledge = study.knowledge(args.env)
    constraints = knowledge.constraints_for(study.source(args.env))
    caveats = causalnex.cannot_express(constraints) if method == "causalnex" else ()
    structure, shortcuts = study.structure(args.env), study.model(args.env).shortcuts
    lines = [f"{len(structure.edges)} edges from {study.source(args.env).description}"]
    lines += [f"  {edge.cause} -> {edge.effect}  {edge.weight:+.2f}" for edge in structure.edges]
    if not structure.converged:
        lines.append("The fit did not converge, so these weights are approximate.")
    lines += [*caveats, "Shortcuts:"] + [
        f"  {s.kind:5} {'kept' if s.earned else 'lost'}  {s.reason}" for s in shortcuts.summary
    ]
    data = {
        "edges": [asdict(edge) for edge in structure.edges],
        "fit_seconds": structure.fit_seconds,
        "engine": args.engine,
        "loss": knowledge.loss,
        "w_threshold": constraints.w_threshold,
        "cannot_express": caveats,
        "converged": structure.converged,
        "walk_steps": args.steps,
        "shortcuts": [shortcut._asdict() for shortcut in shortcuts.summary],
    }
    return Output(data, "\n".join(lines))
