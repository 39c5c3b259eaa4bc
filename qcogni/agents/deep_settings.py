"""What can be tuned in the deep agents. The defaults are the best that the search on Taxi-v4 found."""

from dataclasses import dataclass


@dataclass(frozen=True)
class DqnSettings:
    learning_rate: float = 0.001
    discount: float = 0.95
    reward_scale: float = 0.102  #: rewards are multiplied by this, over the mean cost of a move
    width: int = 128  #: of each of the two hidden layers
    batch: int = 64
    train_every: int = 1  #: steps between gradient steps
    target_every: int = 50  #: steps between copies to the target network
    explore_steps: int = 12_000  #: epsilon falls from 1 to its least over this many steps
    epsilon_min: float = 0.1


@dataclass(frozen=True)
class PpoSettings:
    learning_rate: float = 0.000805
    discount: float = 0.99
    reward_scale: float = 0.0413  #: rewards are multiplied by this, over the mean cost of a move
    width: int = 128  #: of each of the two hidden layers
    rollout: int = 256  #: steps between updates
    minibatches: int = 4
    epochs: int = 8  #: passes over each rollout
    gae_lambda: float = 0.5
    entropy: float = 0.209  #: the weight of the entropy bonus
    clip: float = 0.2


DeepSettings = DqnSettings | PpoSettings
DEEP_SETTINGS: dict[str, type[DeepSettings]] = {"double-dqn": DqnSettings, "ppo": PpoSettings}
