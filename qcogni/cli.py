"""The ``qcogni`` command. Only the chosen command's module is imported, so ``--help`` answers at once."""

import argparse
import importlib
import json
import logging
import os
import sys
from collections.abc import Sequence

from qcogni.errors import InputError

COMMANDS = {
    "app": "open the dashboard; any flags go to Streamlit",
    "trips": "read TLC trip files, and count the rows kept and dropped",
    "discover": "discover the causal graph from a random walk",
    "train": "train an agent, and score its greedy policy",
    "route": "train Q-Cogni on a map, and compare its routes with Dijkstra's",
    "fetch": "download the real streets, the TLC zones and a month of trips",
    "install-causalnex": "install CausalNex as a second discovery engine",
    "report": "write one HTML file with the graph, the curves and the routes",
    "traffic": "fit travel times to real trips, and score them on held-out days",
    "reproduce": "run the paper's experiments, and set each claim beside the result",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return the exit status: 0, or 2 for a refusal."""
    argv = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(
        prog="qcogni", description="Causal reinforcement learning that you can see into."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    parsers = {
        name: commands.add_parser(name, help=text, description=text) for name, text in COMMANDS.items()
    }
    if not argv or argv[0] not in COMMANDS:
        parser.parse_args(argv)
        parser.error("the command comes first")
    module = importlib.import_module(f"qcogni.commands.{argv[0].replace('-', '_')}")
    if argv[0] == "app":
        return int(module.launch(argv[1:]))
    module.add_arguments(parsers[argv[0]])
    parsers[argv[0]].add_argument("--json", action="store_true", help="print one JSON object")
    args = parser.parse_args(argv)
    progress = logging.getLogger("qcogni")
    progress.handlers = [logging.StreamHandler()]
    progress.setLevel(logging.INFO)
    try:
        output = module.run(args)
        print(json.dumps(output.data, allow_nan=False) if args.json else output.text, flush=True)
    except InputError as error:
        print(f"qcogni: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0
