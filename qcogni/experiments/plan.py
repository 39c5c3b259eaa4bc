"""What an experiment is told."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from qcogni.experiments.records import Records
from qcogni.study.study import Study


class Stopped(Exception):
    """The user asked for the run to end."""


@dataclass(frozen=True)
class Plan:
    full: bool
    study: Study  #: its map and trips are New York's, and its seed is the first one
    records: Records  #: the results so far, of which the tuned settings are used
    tell: Callable[[str], None]  #: reports progress, and may raise `Stopped`
    seeds: list[int]

    def tuned(self, agent: str, experiment: str = "tuning") -> dict[str, Any]:
        return dict(self.records[experiment].result.agents[agent].settings)
