"""How often discovery finds a planted cause of slowness, and how often it finds one that is not there.

Each run is 20,000 generated trips over 60 days on the bundled map.
"""

import argparse

import numpy as np

from qcogni.study.data import Data
from qcogni.study.knowledge import Knowledge
from qcogni.study.traffic import source_of
from qcogni.traffic.districts import Districts
from qcogni.traffic.generate import generate
from qcogni.traffic.records import build_records


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    seeds = parser.parse_args().seeds
    streets = Data().load_streets()
    districts = Districts.of(streets)
    from_centre = np.hypot(*streets.xy_m[streets.tail].T)
    print(
        "| Streets that rain slows by 40% | Luck of a day | Rain found | A false cause found |\n|---|---|---|---|"
    )
    for part in (0.0, 0.05, 0.1, 0.2):
        slowed = from_centre < np.quantile(from_centre, part)
        true = (
            {"rain", "area", "length"} if part else set()
        )  # a trip's place and length decide what rain meets
        for day_luck in (0.0, 0.03):
            found = []
            for seed in range(seeds):
                trips, weather = generate(streets, slowed, day_luck=day_luck, seed=seed)
                source = source_of(build_records(streets, trips, weather, districts))
                found.append(set(Knowledge().structure(source).parents("slowness")))
            rain, false = (
                sum("rain" in causes for causes in found),
                sum(not causes <= true for causes in found),
            )
            print(f"| {part:.0%} | {day_luck:.0%} | {rain} of {seeds} | {false} of {seeds} |", flush=True)


if __name__ == "__main__":
    main()
