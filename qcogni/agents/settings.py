"""The agents on offer, what can be tuned, and why training can end."""

from dataclasses import dataclass
from typing import Literal

from qcogni.errors import InputError

#: Each agent's name on the command line, and on the pages.
AGENTS = {"qcogni": "Q-Cogni", "q-learning": "Q-learning", "qcogni-printed": "Algorithm 2 as printed"}

Ending = Literal["episodes", "settled", "steps", "memory", "stopped"]
ENDINGS: dict[Ending, str] = {
    "episodes": "it had played all its episodes",
    "settled": "it had nothing left to learn",
    "steps": "it reached the limit on steps",
    "memory": "its Q-table reached the memory budget",
    "stopped": "it was stopped",
}


@dataclass(frozen=True)
class Settings:
    """All but `tries` and `memory_mb` steer Q-learning, Q-Cogni's fallback where it may not share moves."""

    learning_rate: float | None = None  #: alpha; None is 1, or 0.2 where moves are random
    discount: float | None = None  #: gamma; None takes the environment's own
    epsilon: float = 1.0  #: the chance of a random action at the start
    epsilon_min: float = 0.01  #: ... and the least that it falls to
    epsilon_decay: float = 0.999  #: epsilon is multiplied by this at each step
    tries: int = 16  #: where moves are random, how often Q-Cogni makes each before it counts it as known
    memory_mb: int = 1024  #: the budget for each table of values
    initial_value: float = 0.0  #: the Q-value of an untried action; a high one drives exploration

    def __post_init__(self) -> None:
        for name in ("learning_rate", "discount", "epsilon", "epsilon_min", "epsilon_decay"):
            value = getattr(self, name)
            if value is not None and not 0 <= value <= 1:
                raise InputError(f"{name} must be between 0 and 1, not {value}.")
        for name in ("learning_rate", "tries", "memory_mb"):
            value = getattr(self, name)
            if value is not None and not 0 < value < 2**31:
                raise InputError(f"{name} must be above 0 and below {2**31:,}, not {value}.")
        if not abs(self.initial_value) <= 1e9:
            raise InputError(f"initial_value must be within a billion of 0, not {self.initial_value}.")
