"""Optuna's search for the settings with which a baseline passes a course in the fewest steps."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from qcogni.agents.agent import Agent
from qcogni.agents.deep import DEEP_AGENTS, DeepAgent
from qcogni.agents.deep_settings import DEEP_SETTINGS
from qcogni.agents.settings import Settings
from qcogni.agents.shortcuts import Shortcuts
from qcogni.experiments.course import Course, onwards, taxi_course
from qcogni.experiments.plan import Plan
from qcogni.experiments.results import Reach, Tuned, Tuning
from qcogni.pipeline import learn_model

FIRST_SEED = 1000  #: tuning's seeds start here, far from those that are reported
_SPACING = 1.08
_GIVE_UP = 1.5  # a run ends at this multiple of the best trial's steps


class Span(NamedTuple):
    """A range that is searched on a log scale."""

    low: float
    high: float


Space = dict[str, Span | tuple[float, ...]]

_TABULAR: Space = {
    "learning_rate": (0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7, 0.9, 1.0),
    "discount": (0.8, 0.9, 0.95, 0.99, 1.0),
    "epsilon": (0.0, 0.1, 0.3, 1.0),
    "epsilon_min": (0.0, 0.01, 0.05, 0.2),
    "epsilon_decay": (0.99, 0.999, 0.9997, 0.9999, 0.99997, 0.99999),
    "initial_value": (0.0, 0.1, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0),
}
_NETWORK: Space = {
    "learning_rate": Span(3e-4, 1e-2),
    "discount": (0.8, 0.9, 0.95, 0.99),
    "reward_scale": Span(0.02, 1.0),
    "width": (64, 128),
}
SPACES: dict[str, Space] = {
    "q-learning": _TABULAR,
    "qcogni-printed": _TABULAR,
    # With one small reward at the very end, only a little optimism leads Q-learning there in time.
    "sparse": _TABULAR | {"initial_value": (0.0, 0.001, 0.01, 0.03, 0.1, 0.3, 1.0)},
    "double-dqn": _NETWORK
    | {
        "batch": (64, 128, 256),
        "train_every": (1, 2, 4),
        "target_every": (20, 50, 100, 250, 500),
        "explore_steps": (500, 1500, 3000, 6000, 12000),
        "epsilon_min": (0.02, 0.1, 0.3),
    },
    "ppo": _NETWORK
    | {
        "rollout": (256, 512, 1024, 2048),
        "minibatches": (2, 4, 8),
        "epochs": (4, 8, 16),
        "gae_lambda": (0.0, 0.25, 0.5, 0.8, 0.95),
        "entropy": Span(0.003, 0.3),
        "clip": (0.1, 0.2, 0.4),
    },
}
#: Where each search begins, in the order of its space. Tabular agents explore by chance, or by optimism.
_TABULAR_STARTS = [
    (1.0, 0.99, 1.0, 0.01, 0.999, 0.0),
    (1.0, 0.9, 0.0, 0.0, 0.999, 1.0),
    (1.0, 0.9, 0.0, 0.0, 0.999, 10.0),
    (0.2, 0.95, 0.3, 0.2, 0.9999, 5.0),
]
_STARTS: dict[str, Sequence[tuple[float, ...]]] = {
    "q-learning": _TABULAR_STARTS,
    "qcogni-printed": _TABULAR_STARTS,
    "sparse": [(1.0, gamma, 0.0, 0.0, 0.999, start) for start in (0.1, 0.01, 0.001) for gamma in (0.8, 0.9)],
    "double-dqn": [(2e-3, 0.95, 0.1, 64, 128, 2, 100, 3000, 0.02)],
    "ppo": [(3e-3, 0.95, 0.1, 64, 1024, 4, 8, 0.5, 0.05, 0.2)],
}


class Budget(NamedTuple):
    cpu_seconds: float  #: no trial begins after this
    trials: int
    seeds: int  #: per trial
    most_steps: int  #: per run


TABULAR_BUDGET = Budget(100, 100, 10, 300_000)  # with fewer seeds it picks settings that often get stuck
BUDGETS = {
    "q-learning": TABULAR_BUDGET,
    "qcogni-printed": TABULAR_BUDGET,
    "double-dqn": Budget(600, 100, 2, 40_000),
    "ppo": Budget(600, 100, 2, 120_000),
}


def tune_on_taxi(plan: Plan) -> Tuning:
    course = taxi_course()
    shortcuts = learn_model(course.env, seed=FIRST_SEED).shortcuts
    return Tuning(
        {kind: tune(course, kind, budget, plan.tell, shortcuts) for kind, budget in BUDGETS.items()}
    )


def tune(
    course: Course,
    kind: str,
    budget: Budget,
    tell: Callable[[str], None],
    shortcuts: Shortcuts | None = None,
    space: str | None = None,
) -> Tuned:
    """Search one of `SPACES`, by default ``kind``'s own, with Optuna's TPE sampler."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    search = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=0, n_startup_trials=6))
    for start in _STARTS[space or kind]:
        search.enqueue_trial(dict(zip(SPACES[space or kind], start, strict=True)))
    seeds = list(range(FIRST_SEED, FIRST_SEED + budget.seeds))
    started, most_steps = time.thread_time(), budget.most_steps
    for _ in range(budget.trials):
        trial = search.ask()
        settings: dict[str, Any] = {
            name: trial.suggest_float(name, *values, log=True)
            if isinstance(values, Span)
            else trial.suggest_categorical(name, values)
            for name, values in SPACES[space or kind].items()
        }
        costs = []
        for seed in seeds:
            reach = _run(course, kind, settings, shortcuts, seed, most_steps)
            # Among misses, the one that is optimal from more starts came closer.
            costs.append(reach.steps * (1 if reach.reached else 2 - reach.optimal_share))
            if not reach.reached:
                costs = costs[-1:]
                break
        trial.set_user_attr("reached", reach.reached)
        search.tell(trial, float(np.mean(costs)))
        most_steps = min(budget.most_steps, int(_GIVE_UP * search.best_value))
        tell(f"{kind}, trial {trial.number + 1}: {np.mean(costs):,.0f} steps, best {search.best_value:,.0f}")
        if time.thread_time() - started > budget.cpu_seconds:
            break
    best, spent = search.best_trial, time.thread_time() - started
    return Tuned(
        best.params,
        best.user_attrs["reached"],
        search.best_value,
        len(search.trials),
        spent,
        budget.cpu_seconds,
        seeds,
    )


def _run(
    course: Course,
    kind: str,
    settings: dict[str, Any],
    shortcuts: Shortcuts | None,
    seed: int,
    most_steps: int,
) -> Reach:
    task = course.env.task
    if kind in DEEP_AGENTS:
        agent = DeepAgent(kind, task, DEEP_SETTINGS[kind](**settings), seed=seed)
        agent_at = onwards(agent, lambda steps: agent.train(course.env, most_steps=steps))
    else:
        agent_at = course.tabular(partial(Agent, kind, task, shortcuts, Settings(**settings), seed=seed))
    return course.reach(agent_at, most_steps, _SPACING)
