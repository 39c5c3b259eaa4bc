"""Everything that an analyst chooses. It is plain data, so that it can be compared and saved."""

from dataclasses import dataclass, field

from qcogni.agents.settings import Settings
from qcogni.envs.walk import DEFAULT_STEPS
from qcogni.study.data import Data, TripFilter
from qcogni.study.knowledge import Knowledge


@dataclass(frozen=True)
class Choices:
    data: Data = field(default_factory=Data)
    trip_filter: TripFilter = field(default_factory=TripFilter)
    weather: str | None = None  #: a NOAA daily file; None is the bundled one
    #: Where the taxis' graph is discovered. It is then refitted to whichever of them the agent drives in.
    graph_from: str = "streets"
    knowledge: dict[str, Knowledge] = field(default_factory=dict)  #: by the name of the source
    walk_steps: int = DEFAULT_STEPS
    grid_size: int = 8
    settings: Settings = field(default_factory=Settings)
    seed: int = 0
