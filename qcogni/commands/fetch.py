"""``qcogni fetch``."""

import argparse
import shlex
import time

from qcogni.city.download import (
    DEADLINE_S,
    FIRST_MONTH,
    PAPER_DAY,
    Box,
    Progress,
    Request,
    fetch,
    fetch_zones,
)
from qcogni.commands.common import Output, say, whole_number
from qcogni.study.data import RANDOM_TRIPS

_REPORT_EVERY_S = 2.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--kind", choices=FIRST_MONTH, default=Request.kind, help="default: %(default)s")
    parser.add_argument("--month", metavar="YYYY-MM", default=Request.month, help="default: %(default)s")
    parser.add_argument("--paper-day", action="store_true", help=f"open the dashboard on {PAPER_DAY} alone")
    area = parser.add_mutually_exclusive_group()
    area.add_argument(
        "--zone-ids", metavar="ID", type=int, nargs="+", help="TLC zones (default: Astoria's seven)"
    )
    area.add_argument("--place", metavar="NAME", help="an area that OpenStreetMap knows by name")
    area.add_argument(
        "--box", metavar=("WEST", "SOUTH", "EAST", "NORTH"), type=float, nargs=4, help="degrees"
    )
    area.add_argument("--zones-only", action="store_true", help="get the zones' shapes and nothing else")
    parser.add_argument("--refresh", action="store_true", help="download again what is already cached")
    parser.add_argument(
        "--deadline",
        metavar="SECONDS",
        type=whole_number(1),
        default=DEADLINE_S,
        help=f"give up after this long (default {DEADLINE_S:,.0f})",
    )


def run(args: argparse.Namespace) -> Output:
    options = {"progress": _reporter(), "deadline_s": args.deadline, "refresh": args.refresh}
    if args.zones_only:
        zones = fetch_zones(**options)
        return Output({"zones": str(zones)}, f"The taxi zones are in {zones}")
    area = Box(*args.box) if args.box else args.zone_ids or Request.area
    fetched = fetch(
        Request(args.kind, args.month, area if args.place is None else args.place, args.paper_day), **options
    )
    files = {"map": str(fetched.map), "trips": str(fetched.trips), "zones": str(fetched.zones)}
    if fetched.kept:
        result, flags = f"{fetched.kept:,} trips lie on the map. The dashboard now starts with them.", files
    else:
        result = "None of the trips lies on the map. The dashboard now starts with random trips on it."
        flags = {"map": files["map"], "random-trips": str(RANDOM_TRIPS)}
    command = " ".join(f"--{flag} {shlex.quote(value)}" for flag, value in flags.items())
    return Output(
        files | {"description": fetched.description, "kept": fetched.kept},
        f"{fetched.description}\n{result}\nOn the command line:\n  qcogni route {command}",
    )


def _reporter() -> Progress:
    """Say each new stage at once, and how far it has come every few seconds."""
    said, said_at = "", 0.0

    def report(text: str, share: float | None) -> None:
        nonlocal said, said_at
        line = f"{text} ({share:.0%})" if share is not None and ":" in text else text
        new_stage = line.partition(":")[0] != said.partition(":")[0]
        if new_stage or (line != said and time.monotonic() - said_at > _REPORT_EVERY_S):
            say(line)
            said, said_at = line, time.monotonic()

    return report
