"""What the analyst has said about one source's graph, and the graph that follows."""

from dataclasses import dataclass
from functools import lru_cache

from qcogni.causal.constraints import Constraints
from qcogni.causal.notears import discover
from qcogni.causal.structure import Structure
from qcogni.study.sources import Source


@dataclass(frozen=True)
class Knowledge:
    constraints: Constraints | None = None  #: None stands for the source's defaults

    def constraints_for(self, source: Source) -> Constraints:
        return self.constraints or source.defaults

    def structure(self, source: Source) -> Structure:
        return _discover(source.patterns, self.constraints_for(source))


_discover = lru_cache(maxsize=64)(discover)
