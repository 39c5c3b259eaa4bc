"""What an experiment is told."""

from dataclasses import dataclass
from typing import Any, Protocol

from qcogni.experiments.records import Records
from qcogni.study.study import Study


class Stopped(Exception):
    """The user asked for the run to end."""


class Tell(Protocol):
    def __call__(self, message: str, part: float = 0.0, /) -> None:
        """Report progress, and the ``part`` of the experiment that is done if known. It may raise `Stopped`."""


@dataclass(frozen=True)
class Plan:
    full: bool
    study: Study  #: its map and trips are New York's, and its seed is the first one
    records: Records  #: the results so far, of which the tuned settings are used
    tell: Tell
    seeds: list[int]

    def tuned(self, agent: str, experiment: str = "tuning") -> dict[str, Any]:
        return dict(self.records[experiment].result.agents[agent].settings)
