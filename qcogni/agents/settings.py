"""The agents on offer, and what can be tuned."""

from dataclasses import dataclass

from qcogni.errors import InputError

#: Each agent's name on the command line, and on the pages.
AGENTS = {"qcogni": "Q-Cogni", "q-learning": "Q-learning", "qcogni-printed": "Algorithm 2 as printed"}


@dataclass(frozen=True)
class Settings:
    """The first five steer Q-learning, which Q-Cogni uses for any sub-goal whose moves it may not share."""

    learning_rate: float = 1.0  #: alpha; 1 is best where the same action always does the same thing
    discount: float | None = None  #: gamma; None takes the environment's own
    epsilon: float = 1.0  #: the chance of a random action at the start
    epsilon_min: float = 0.01  #: ... and the least that it falls to
    epsilon_decay: float = 0.999  #: epsilon is multiplied by this at each step
    tries: int = 16  #: where moves are random, how often Q-Cogni makes each before it counts it as known
    memory_mb: int = 1024  #: the budget for each table of values

    def __post_init__(self) -> None:
        for name in ("learning_rate", "discount", "epsilon", "epsilon_min", "epsilon_decay"):
            value = getattr(self, name)
            if value is not None and not 0 <= value <= 1:
                raise InputError(f"{name} must be between 0 and 1, not {value}.")
        for name in ("learning_rate", "tries", "memory_mb"):
            if getattr(self, name) <= 0:
                raise InputError(f"{name} must be above 0, not {getattr(self, name)}.")
