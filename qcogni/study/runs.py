"""Training several agents side by side, with their learning curves."""

import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from qcogni.agents.agent import Agent
from qcogni.agents.settings import Settings
from qcogni.routing.evaluation import Score, evaluate
from qcogni.study.study import Basis, Study

_SLICES = 60


@dataclass(eq=False)
class Run:
    """It can be read from another thread while `train` fills it."""

    env: str
    title: str
    reward_unit: str
    episodes: int  #: asked of each agent
    settings: Settings
    seed: int
    walk_steps: int
    basis: Basis
    optimum: float  #: the best possible mean return
    exam_starts: int
    exam_sampled: bool
    agents: list[Agent]
    scores: list[Score] = field(
        default_factory=list
    )  #: of each agent's greedy policy, once training has ended

    @classmethod
    def prepare(cls, study: Study, env: str, kinds: Sequence[str], episodes: int) -> "Run":
        choices, model, exam = study.choices, study.model(env), study.exam(env)
        return cls(
            env,
            model.task.title,
            model.task.reward_unit,
            episodes,
            choices.settings,
            choices.seed,
            choices.walk_steps,
            study.basis(env),
            float(exam.optimum.mean()),
            len(exam.starts),
            exam.sampled,
            [model.agent(kind, choices.settings, seed=choices.seed) for kind in kinds],
        )

    def train(self, study: Study, stop: threading.Event | None = None, *, at_least_s: float = 0.0) -> "Run":
        """The agents take turns. ``at_least_s`` adds pauses, so that a person can watch."""
        env, stop = study.env(self.env), stop or threading.Event()
        marks = np.unique(np.geomspace(1, self.episodes, _SLICES).round().astype(int)).tolist()
        for mark in marks:
            started = time.monotonic()
            for agent in self.agents:
                if agent.ending in (None, "episodes") and not stop.is_set():
                    agent.train(env, mark - len(agent.episodes), progress=lambda _: not stop.is_set())
            if stop.wait(max(0.0, at_least_s / len(marks) - (time.monotonic() - started))):
                break
        for agent in self.agents:
            if len(agent.episodes) < self.episodes and agent.ending in (None, "episodes"):
                agent.ending = "stopped"
        self.scores = [evaluate(agent, env, study.exam(self.env)) for agent in self.agents]
        return self


def learning_curve(agent: Agent, points: int = 80) -> pd.DataFrame:
    """Mean return over spans of episodes that grow longer, with the episodes and steps at the end of each."""
    log = agent.episodes
    ends = np.unique(np.geomspace(1, max(len(log), 1), points).round().astype(int))[: len(log)]
    sizes = np.diff(ends, prepend=0)
    return pd.DataFrame(
        {
            "episode": ends,
            "span": sizes,
            "steps": np.cumsum(log["steps"])[ends - 1],
            "return": np.diff(np.cumsum(log["return"])[ends - 1], prepend=0) / sizes,
        }
    )
