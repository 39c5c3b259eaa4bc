"""The command line, from the start of the process to its end."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from qcogni.routing.evaluation import TIE_M
from qcogni.study.data import Data
from scripts.bench.timing import duration, report


def qcogni(*words: str) -> tuple[str, float, float]:
    """The command's output, its seconds, and its peak memory in GB, which is never less than ours."""
    started = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        process = subprocess.Popen(
            [sys.executable, "-m", "qcogni", *words],
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, f"qcogni {' '.join(words)} failed"
    return (
        output,
        time.perf_counter() - started,
        usage.ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20),
    )


def flags(data: Data) -> list[str]:
    return ["--map", str(Path(data.map).resolve()), "--trips", *data.trips] if data.map else []


def run(sizes: Mapping[str, Data]) -> None:
    for command in ("route", "traffic"):
        qcogni(command)  # compiles
    report("qcogni --help", duration(qcogni("--help")[1]))
    for name, data in sizes.items():
        print(name)
        given = flags(data)
        commands = {
            "trips": [*data.trips, *given[:2]],
            "discover": given[:2],
            "train": given,
            "route": [*given, "--json"],
            "traffic": given,
            "report": given,
        }
        for command, words in commands.items():
            report(f"qcogni {command}", duration(qcogni(command, *words)[1]))


def city(data: Data) -> None:
    output, taken, memory = qcogni("route", *flags(data), "--json")
    result: dict[str, Any] = json.loads(output)
    exact = sum(t["delivered"] and abs(t["metres"] - t["dijkstra_metres"]) <= TIE_M for t in result["trips"])
    trips = len(result["trips"])
    report(
        f"qcogni route, {result['junctions']:,} junctions",
        f"{duration(taken)}, {memory:.2f} GB",
        memory < 4,
        "4 GB",
    )
    report("routes as short as Dijkstra's", f"{exact:,} of {trips:,}", exact == trips, "all")
