"""``qcogni report``."""

import argparse
from itertools import count
from pathlib import Path

from qcogni.commands.common import Output, add_graph, add_trips, say, study_from, whole_number
from qcogni.errors import InputError
from qcogni.files import saving
from qcogni.report.document import write_report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--output", metavar="FILE", help="default: a new qcogni-report.html in this folder")
    parser.add_argument(
        "--show",
        metavar="N",
        nargs="+",
        type=whole_number(1),
        help="the trips to show in full, counted from 1",
    )
    add_trips(parser)
    add_graph(parser)


def run(args: argparse.Namespace) -> Output:
    names = (Path(f"qcogni-report{f'-{n}' * (n > 1)}.html") for n in count(1))
    path = (
        Path(args.output).expanduser() if args.output else next(name for name in names if not name.exists())
    )
    if path.is_file() and path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{path} exists and is not an HTML file, so the report will not replace it.")
    study = study_from(args)
    say(f"Training on {study.streets.name}, and writing the report ...")
    html = write_report(study, args.show and [trip - 1 for trip in args.show])
    with saving(path) as scratch:
        scratch.write_text(html, encoding="utf-8")
    return Output({"output": str(path)}, f"Wrote {path}")
