"""``qcogni install-causalnex``."""

import argparse

from qcogni.causal import causalnex
from qcogni.commands.common import Output, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It goes under QCOGNI_HOME, apart from the app's own packages and without torch."


def run(args: argparse.Namespace) -> Output:
    folder = causalnex.install(say)
    return Output(
        {"version": causalnex.VERSION, "folder": str(folder)},
        "Use it with `qcogni discover --engine causalnex`, or on the Causal graph page.",
    )
