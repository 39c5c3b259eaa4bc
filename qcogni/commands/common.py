"""The flags that commands share, and the study that they describe."""

import argparse
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from qcogni.causal.constraints import load_constraints
from qcogni.envs.registry import FILES_VARIABLE
from qcogni.envs.walk import DEFAULT_STEPS
from qcogni.errors import InputError
from qcogni.study.choices import Choices
from qcogni.study.data import Data
from qcogni.study.environments import ENVIRONMENTS, game_env
from qcogni.study.knowledge import Knowledge
from qcogni.study.study import Study


class Output(NamedTuple):
    data: dict[str, Any]  #: printed with ``--json``
    text: str  #: printed without


def say(message: str) -> None:
    """Report progress, away from standard output."""
    print(message, file=sys.stderr, flush=True)


def whole_number(least: int, most: int = 2**31 - 1) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not least <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"must be from {least:,} to {most:,}, not {text}")
        return int(text)

    return number


def add_seed(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--seed", type=whole_number(0, 2**63 - 1), default=0, help="for all that is drawn (default 0)"
    )


def add_map(parser: argparse.ArgumentParser, *, zones: bool = True) -> None:
    parser.add_argument("--map", metavar="FILE", help="GraphML or OSM XML (default: the bundled skeleton)")
    if zones:
        parser.add_argument("--zones", metavar="FILE", help="TLC's taxi_zones.zip, for trips with zone IDs")
    add_seed(parser)


def add_trips(parser: argparse.ArgumentParser) -> None:
    """The map, and trips on it."""
    add_map(parser)
    either = parser.add_mutually_exclusive_group()
    either.add_argument("--trips", metavar="FILE", nargs="+", help="TLC trips (default: the bundled sample)")
    either.add_argument(
        "--random-trips", metavar="N", type=whole_number(1, 10_000_000), help="draw N pairs of junctions"
    )


def add_env(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--env",
        default="streets",
        help=f"{', '.join(ENVIRONMENTS)}, rainy-taxi, doorkey, or one that a file in {FILES_VARIABLE} registers "
        "(default: streets)",
    )
    parser.add_argument("--size", type=whole_number(2, 1400), default=8, help="the grid's side (default 8)")


def add_graph(parser: argparse.ArgumentParser, *, transfer: bool = True) -> None:
    parser.add_argument("--constraints", metavar="FILE", help="a JSON constraints file")
    parser.add_argument(
        "--steps",
        type=whole_number(1),
        default=DEFAULT_STEPS,
        help=f"of the random walk (default {DEFAULT_STEPS:,})",
    )
    if transfer:
        parser.add_argument(
            "--structure-from",
            choices=("taxi", "streets"),
            help="discover the graph there, and refit it here",
        )


def study_from(args: argparse.Namespace, knowledge: Knowledge | None = None) -> Study:
    """The study that the flags describe. A flag that the command lacks keeps its default."""
    flag: Callable[..., Any] = vars(args).get
    env = flag("env", "streets")
    if env not in ENVIRONMENTS:
        game_env(env, 0)  # refuses an unknown name
        if flag("structure_from"):
            raise InputError(f"--structure-from moves a graph between taxis. {env} discovers its own.")
    choices = Choices(
        data=Data(flag("map"), tuple(flag("trips") or ()), flag("zones"), flag("random_trips") or 0),
        weather=flag("weather"),
        graph_from=flag("structure_from") or (env if env in ENVIRONMENTS else Choices.graph_from),
        walk_steps=flag("steps", DEFAULT_STEPS),
        grid_size=flag("size", Choices.grid_size),
        seed=args.seed,
    )
    study, knowledge = Study(choices), knowledge or Knowledge()
    name = study.graph_source(env)
    if flag("constraints") is not None:
        source = study.source(name)
        constraints = load_constraints(
            args.constraints, knowledge.constraints_for(source), source.patterns.names
        )
        knowledge = replace(knowledge, constraints=constraints)
    return Study(replace(choices, knowledge={name: knowledge}))
