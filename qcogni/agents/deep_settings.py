"""What can be tuned in the deep agents. The defaults are the best that the search on Taxi-v4 found."""

from dataclasses import dataclass


@dataclass(frozen=True)
class DqnSettings:
    learning_rate: float = 2e-3
    discount: float = 0.95
    reward_scale: float = 0.1  #: rewards are multiplied by this, over the mean cost of a move
    width: int = 64  #: of each of the two hidden layers
    batch: int = 128
    train_every: int = 2  #: steps between gradient steps
    target_every: int = 100  #: steps between copies to the target network
    explore_steps: int = 3000  #: epsilon falls from 1 to its least over this many steps
    epsilon_min: float = 0.02


@dataclass(frozen=True)
class PpoSettings:
    learning_rate: float = 3e-3
    discount: float = 0.95
    reward_scale: float = 0.1  #: rewards are multiplied by this, over the mean cost of a move
    width: int = 64  #: of each of the two hidden layers
    rollout: int = 1024  #: steps between updates
    minibatches: int = 4
    epochs: int = 8  #: passes over each rollout
    gae_lambda: float = 0.5
    entropy: float = 0.05  #: the weight of the entropy bonus
    clip: float = 0.2


DeepSettings = DqnSettings | PpoSettings
DEEP_SETTINGS: dict[str, type[DeepSettings]] = {"double-dqn": DqnSettings, "ppo": PpoSettings}
