"""``qcogni reproduce``. Its text is Markdown that also reads well in a terminal."""

import argparse
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from qcogni.commands.common import Output, add_trips, say, study_from
from qcogni.errors import InputError
from qcogni.experiments import records
from qcogni.experiments.claims import OURS, UNTESTED, claims
from qcogni.experiments.records import EXPERIMENTS, Records
from qcogni.experiments.run import reproduce
from qcogni.experiments.sections import SECTIONS, Rows, provenance
from qcogni.experiments.verdicts import Claim, origins, tallied

_SAY_EVERY_S = 3.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument(
        "--quick", action="store_true", help="about a minute: fewer seeds, no deep agents (the default)"
    )
    mode.add_argument("--full", action="store_true", help="every experiment at full size, with tuning")
    mode.add_argument(
        "--stored", action="store_true", help="run nothing, and show the results that come with Q-Cogni"
    )
    parser.add_argument(
        "--only", metavar="NAME", nargs="+", choices=EXPERIMENTS, default=[], help=", ".join(EXPERIMENTS)
    )
    parser.add_argument(
        "--output",
        metavar="FOLDER",
        help="gets a JSON file per experiment (default: where the Evidence page looks)",
    )
    add_trips(parser)
    parser.add_argument("--weather", metavar="FILE", help="a NOAA daily file (default: the bundled one)")


def run(args: argparse.Namespace) -> Output:
    made: Records = {}
    notes: list[str] = []
    if args.stored and args.output:
        raise InputError("--stored runs nothing, so there is nothing to write to --output.")
    if not args.stored:
        folder, said = Path(args.output).expanduser() if args.output else records.own_folder(), -_SAY_EVERY_S

        def tell(message: str, _done: float) -> None:
            nonlocal said
            if time.monotonic() - said >= _SAY_EVERY_S:
                said = time.monotonic()
                say(message)

        made, notes = reproduce(study_from(args), folder, tell, full=args.full, only=args.only)
        say(f"The results are in {folder}.")
    known = {**records.stored(), **made}
    wanted = set(args.only or EXPERIMENTS)
    rows = [claim for claim in claims(known) if wanted & set(claim.experiments)]
    data = {
        "claims": [claim._asdict() | {"origin": origins(claim, known)} for claim in rows],
        "experiments": msgspec.to_builtins(
            {name: known[name] for name in known if name in wanted}, str_keys=True
        ),
        "left_out": notes,
    }
    return Output(data, "\n\n".join(_paragraphs(known, rows, wanted, notes)))


def _paragraphs(known: Records, rows: Sequence[Claim], wanted: set[str], notes: list[str]) -> Iterator[str]:
    yield "# The paper's claims beside our results"
    yield from notes
    if rows:
        yield f"{tallied(rows)} {UNTESTED}" if wanted == set(EXPERIMENTS) else tallied(rows)
        yield OURS
    for claim in rows:
        yield (
            f"- **{claim.verdict.capitalize()}** (section {claim.section}): {claim.claim}\n"
            f"  - Measured ({origins(claim, known)}): {claim.measured}\n  - Rule: {claim.rule}"
        )
    for title, build in SECTIONS.items():
        section = build(known)
        if wanted & set(section.experiments):
            yield f"## {title}"
            yield from section.answer
            for table in section.tables:
                yield from (f"### {table.title}", _aligned(table.rows), table.note)
            yield "\n".join(f"- {provenance(known, name)}" for name in section.experiments)


def _aligned(rows: Rows) -> str:
    widths = {name: max(len(name), *(len(row[name]) for row in rows)) for name in rows[0]}
    lines = [{name: name for name in widths}, {name: "-" * width for name, width in widths.items()}, *rows]
    return "\n".join(
        f"| {' | '.join(line[name].ljust(width) for name, width in widths.items())} |" for line in lines
    )
