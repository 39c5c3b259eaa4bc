"""Times each feature through the library, the command line and the pages. Exits with 1 if a target is missed.

The sizes are the bundled sample and generated cities. With QCOGNI_TEST_DATA set, the library is also timed on
the real Astoria and Manhattan.
"""

import argparse
import os
import platform
import subprocess
import sys
import tempfile
from pathlib import Path

from qcogni.study.data import Data
from scripts.bench import commands, library, pages, tabs, timing
from scripts.bench.city import write_city

PARTS = ("library", "commands", "pages", "tabs", "city", "discovery", "trips")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m scripts.bench", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--seed", type=int, default=2027, help="of the generated cities")
    args = parser.parse_args()
    print(f"Python {platform.python_version()}, {platform.platform()}, {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["QCOGNI_HOME"] = str(folder / "home")
        sizes = {
            "Small (the sample)": Data(),
            "Usual (generated)": write_city(folder, 1_000, 2_500, args.seed),
            "Ten times usual (generated)": write_city(folder, 10_000, 25_000, args.seed),
        }
        real = {}
        if test_data := os.environ.get("QCOGNI_TEST_DATA"):
            real = {
                city.title(): Data(f"{test_data}/maps/{city}.graphml", random_trips=2_500)
                for city in ("astoria", "manhattan")
            }
        for part in args.only:
            print(f"\n== {part}", flush=True)
            if part == "library":
                library.run(sizes | real)
            elif part == "commands":
                commands.run(sizes)
            elif part == "pages":
                pages.run(sizes, folder)
            elif part == "tabs":
                tabs.run(folder)
            elif part == "city":
                city = write_city(folder, 55_000, 10_000, args.seed)
                commands.city(city)
                pages.visit("All of a city (generated)", city, folder)
            elif subprocess.run([sys.executable, "-m", f"scripts.bench.{part}"], check=False).returncode:
                timing.missed.append(part)  # in a process of its own, so that its memory is its own
    print(f"\n{len(timing.missed)} targets missed")
    return int(bool(timing.missed))


sys.exit(main())
