import os
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest

from qcogni.agents import deep
from qcogni.agents.deep import DEEP_AGENTS, DeepAgent
from qcogni.agents.deep_settings import DqnSettings, PpoSettings
from qcogni.envs.taxi import GridTaxiEnv, TaxiEnv
from qcogni.envs.world import see
from qcogni.errors import InputError
from qcogni.routing.evaluation import Exam, evaluate

needs_extra = pytest.mark.skipif(
    not (deep.installed() or os.environ.get("CI")), reason="needs the deep extra"
)
SMALL = {
    "double-dqn": DqnSettings(batch=32, train_every=2, explore_steps=500, target_every=50, epsilon_min=0.3),
    "ppo": PpoSettings(rollout=256, minibatches=2, epochs=8),
}


def test_the_app_and_the_experiments_import_no_optional_extra():
    code = (
        "import sys, qcogni.agents.deep, qcogni.commands.reproduce;"
        "assert not {'torch', 'stable_baselines3', 'optuna'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_without_the_extra_the_refusal_says_what_to_install(monkeypatch):
    monkeypatch.setattr(deep, "installed", lambda: False)
    with pytest.raises(InputError, match=r"pip install .*deep"):
        DeepAgent("ppo", TaxiEnv().task)


@needs_extra
def test_bad_requests_are_refused():
    taxi = TaxiEnv()
    with pytest.raises(InputError, match="no deep agent called"):
        DeepAgent("a3c", taxi.task)
    with pytest.raises(InputError, match="takes PpoSettings"):
        DeepAgent("ppo", taxi.task, DqnSettings())
    with pytest.raises(InputError, match="up to 20,000 places"):
        DeepAgent("ppo", GridTaxiEnv(200).task)
    with pytest.raises(InputError, match="was made for Taxi"):
        DeepAgent("ppo", taxi.task).train(GridTaxiEnv(3), 1)


@needs_extra
def test_the_update_converges_on_the_double_target_and_not_on_the_maximum():
    import torch

    agent = DeepAgent("double-dqn", GridTaxiEnv(2).task, DqnSettings(learning_rate=0.01, discount=0.5))
    model, here, after = agent.learner.model, (0, 1, 0, 0), (2, 3, 1, 4)

    def fix(network, values):
        """Give ``after`` these values, whatever the weights become."""
        is_after = lambda rows: (rows == torch.tensor(after)).all(dim=1, keepdim=True)  # noqa: E731
        network.register_forward_hook(
            lambda _, given, q: torch.where(is_after(given[0]), torch.tensor(values), q)
        )

    fix(model.q_net, [0.0, 5, 0, 0, 0, 0])  # picks action 1
    fix(model.q_net_target, [8.0, 2, 0, 0, 0, 0])  # values it at 2, though its own best is 8
    model.replay_buffer.add(*(np.array([part]) for part in (here, after, 3, 1.0, False)), [{}])
    model.train(300, 4)
    assert model.q_net(torch.tensor([here]))[0, 3].item() == pytest.approx(1 + 0.5 * 2, abs=0.05)


@needs_extra
@pytest.mark.parametrize("kind", DEEP_AGENTS)
def test_a_seed_fixes_the_weights_however_training_is_cut(kind):
    env = TaxiEnv()
    whole, cut, other = (DeepAgent(kind, env.task, SMALL[kind], seed=seed) for seed in (1, 1, 2))
    np.random.seed(5)
    whole.train(env, 3)
    for steps in (7, 250, 101):
        assert cut.train(env, 3, most_steps=steps).ending == "steps"
        other.train(env, most_steps=200)
    assert (cut.env_steps, cut.finished_episodes, len(cut.episodes)) == (358, 1, 2)
    assert cut.train(env, 2).ending == "episodes"
    weights = [agent.learner.model.policy.parameters_to_vector() for agent in (whole, cut, other)]
    assert np.array_equal(whole.episodes, cut.episodes)
    assert np.array_equal(weights[0], weights[1]) and not np.array_equal(weights[0], weights[2])
    assert np.random.random() == np.random.RandomState(5).random()  # the global generator is left alone


@needs_extra
@pytest.mark.parametrize("kind", DEEP_AGENTS)
def test_it_learns_a_small_grid_and_can_be_stopped(kind):
    env = GridTaxiEnv(2)
    agent, exam = DeepAgent(kind, env.task, SMALL[kind]), Exam.of(env)
    assert evaluate(agent, env, exam).delivered_share < 0.2
    agent.train(env, most_steps=4000 if kind == "double-dqn" else 12_000)
    assert evaluate(agent, env, exam).optimal_share > 0.95
    assert agent.train(env, progress=lambda _: False).ending == "stopped"


@needs_extra
def test_its_score_is_what_gymnasiums_taxi_pays():
    env, taxi = TaxiEnv(), gym.make("Taxi-v4")
    agent = DeepAgent("ppo", env.task, SMALL["ppo"]).train(env, most_steps=1000)
    for seed in range(10):
        observation, total, ended = taxi.reset(seed=seed)[0], 0, False
        start = env.locate(observation)
        while not ended:
            observation, reward, *endings, _ = taxi.step(agent.act(see(env.world, env.locate(observation))))
            total, ended = total + reward, any(endings)
        assert agent.score(env, np.array([start]))["return"][0] == total
