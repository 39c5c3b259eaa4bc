"""Stable-Baselines3's networks, buffers and updates, fed one step at a time. Importing this imports torch.

Its own ``learn`` drops the step or the rollout at which it is stopped, so it cannot be paused and resumed.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from numpy.random import mtrand
from numpy.typing import NDArray
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.logger import Logger

from qcogni.agents.deep_settings import DqnSettings, PpoSettings

Features = tuple[int, ...]  #: levels, each of which the network is given one-hot

_REPLAY_STEPS = 200_000
_WARM_UP_STEPS = 200
_GLOBAL_RANDOM = threading.Lock()

torch.set_num_threads(1)  # networks this small only lose by more, and the page stays live


def double_target(online: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
    """The next states' values, [batch, 1]: the online network picks the action, the target network values it."""
    return target.gather(1, online.argmax(dim=1, keepdim=True))


class DoubleDQN(DQN):
    """Stable-Baselines3's DQN lets the target network both pick and value, which overestimates."""

    def train(self, gradient_steps: int, batch_size: int = 100) -> None:
        assert self.replay_buffer is not None
        for _ in range(gradient_steps):
            batch = self.replay_buffer.sample(batch_size)
            with torch.no_grad():
                after = batch.next_observations
                value = double_target(self.q_net(after), self.q_net_target(after))
                wanted = batch.rewards + (1 - batch.dones) * self.gamma * value
            q = self.q_net(batch.observations).gather(1, batch.actions.long())
            self.policy.optimizer.zero_grad()
            torch.nn.functional.smooth_l1_loss(q, wanted).backward()
            torch.nn.utils.clip_grad_norm_(self.q_net.parameters(), self.max_grad_norm)
            self.policy.optimizer.step()


class DqnLearner:
    def __init__(
        self, levels: Features, actions: int, settings: DqnSettings, rng: np.random.Generator
    ) -> None:
        self.settings, self._actions, self._rng, self._steps = settings, actions, rng, 0
        self.model = _build(DoubleDQN, levels, actions, settings, rng, buffer_size=_REPLAY_STEPS)

    @torch.no_grad()
    def greedy(self, features: Features) -> int:
        return int(self.model.q_net(torch.tensor([features])).argmax())

    def choose(self, features: Features) -> int:
        epsilon = max(self.settings.epsilon_min, 1 - self._steps / self.settings.explore_steps)
        return (
            int(self._rng.integers(self._actions)) if self._rng.random() < epsilon else self.greedy(features)
        )

    def update(
        self, features: Features, action: int, reward: float, after: Features, terminated: bool, ended: bool
    ) -> None:
        step = (np.array([part]) for part in (features, after, action, reward, terminated))
        self.model.replay_buffer.add(*step, [{}])
        self._steps += 1
        if self._steps >= _WARM_UP_STEPS and self._steps % self.settings.train_every == 0:
            with _seeded(self._rng):
                self.model.train(1, self.settings.batch)
        if self._steps % self.settings.target_every == 0:
            self.model.q_net_target.load_state_dict(self.model.q_net.state_dict())


class PpoLearner:
    def __init__(
        self, levels: Features, actions: int, settings: PpoSettings, rng: np.random.Generator
    ) -> None:
        self.settings, self._rng, self._first = settings, rng, True
        self.model = _build(
            PPO,
            levels,
            actions,
            settings,
            rng,
            n_steps=settings.rollout,
            batch_size=settings.rollout // settings.minibatches,
            n_epochs=settings.epochs,
            gae_lambda=settings.gae_lambda,
            ent_coef=settings.entropy,
            clip_range=settings.clip,
        )
        self._look = cache(self._forward)  # the policy is fixed between updates

    def greedy(self, features: Features) -> int:
        return int(self._look(features)[0].argmax())

    def choose(self, features: Features) -> int:
        log_p = self._look(features)[0]
        return int((log_p + self._rng.gumbel(size=len(log_p))).argmax())

    def update(
        self, features: Features, action: int, reward: float, after: Features, terminated: bool, ended: bool
    ) -> None:
        if ended and not terminated:  # a time-out is no end of the task
            reward += self.settings.discount * float(self._look(after)[1])
        buffer, (log_p, value) = self.model.rollout_buffer, self._look(features)
        step = (np.array([part]) for part in (features, action, reward, self._first))
        buffer.add(*step, value, torch.from_numpy(log_p[action : action + 1]))
        self._first = ended
        if buffer.full:
            buffer.compute_returns_and_advantage(self._look(after)[1], np.array([ended]))
            with _seeded(self._rng):
                self.model.train()
            buffer.reset()
            self._look.cache_clear()

    @torch.no_grad()
    def _forward(self, features: Features) -> tuple[NDArray[np.float32], torch.Tensor]:
        """Each action's log probability, and the state's value."""
        policy = self.model.policy
        actor, critic = policy.mlp_extractor(policy.extract_features(torch.tensor([features])))
        return policy.action_net(actor)[0].log_softmax(0).numpy(), policy.value_net(critic)


def _build(
    algorithm: Callable[..., Any],
    levels: Features,
    actions: int,
    settings: DqnSettings | PpoSettings,
    rng: np.random.Generator,
    **options: Any,
) -> Any:
    spaces: gym.Env[Any, Any] = gym.Env()  # it is never stepped
    spaces.observation_space, spaces.action_space = (
        gym.spaces.MultiDiscrete(list(levels)),
        gym.spaces.Discrete(actions),
    )
    network = {
        "net_arch": [settings.width] * 2,
        "activation_fn": torch.nn.ReLU,
        "optimizer_kwargs": {"fused": True},
    }
    with _seeded(rng), torch.random.fork_rng():
        torch.manual_seed(int(rng.integers(2**32)))
        model = algorithm(
            "MlpPolicy",
            spaces,
            learning_rate=settings.learning_rate,
            gamma=settings.discount,
            policy_kwargs=network,
            device="cpu",
            **options,
        )
    model.set_logger(Logger(None, []))
    return model


@contextmanager
def _seeded(rng: np.random.Generator) -> Iterator[None]:
    """Stable-Baselines3 draws from NumPy's global generator. Lend it this agent's, and then put the other back."""
    with _GLOBAL_RANDOM:
        before = mtrand.get_bit_generator()
        mtrand.set_bit_generator(rng.bit_generator)
        try:
            yield
        finally:
            mtrand.set_bit_generator(before)
