"""Training several agents side by side, and the record that it leaves."""

import math
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from qcogni.agents.agent import Agent
from qcogni.agents.deep import DEEP_AGENTS, DeepAgent
from qcogni.agents.loops import EPISODE
from qcogni.agents.settings import AGENTS, Ending, Settings
from qcogni.errors import InputError
from qcogni.routing.evaluation import Score, evaluate
from qcogni.study.environments import ENVIRONMENTS
from qcogni.study.study import Basis, Study

#: Every agent's name on the command line, and on the pages.
AGENT_TITLES = AGENTS | DEEP_AGENTS
MOST_EPISODES = 2_000_000  #: in one run, over all its agents and seeds
_SLICES = 60


@dataclass(frozen=True, eq=False)
class Trial:
    """One agent's training with one seed. Each array has an entry per episode."""

    kind: str
    seed: int
    returns: NDArray[np.float64]
    steps: NDArray[np.int64]
    delivered: NDArray[np.bool_]
    #: Training time so far. It is read between batches of episodes, and shared out within one by their steps.
    seconds: NDArray[np.float64]
    ending: Ending = "stopped"
    # The greedy policy, once training had ended.
    mean_return: float = 0.0
    delivered_share: float = 0.0
    optimal_share: float | None = None  #: None where `Score.optimal_share` is NaN

    def __post_init__(self) -> None:
        arrays = self.returns, self.steps, self.delivered, self.seconds
        shares = self.delivered_share, self.optimal_share or 0
        if not (
            self.kind in AGENT_TITLES
            and [(array.dtype.kind, array.shape) for array in arrays]
            == [(k, (self.steps.size,)) for k in "fibf"]
            and all(np.isfinite(part).all() for part in (self.returns, self.seconds, self.mean_return))
            and ((self.steps >= 0) & (self.steps < 2**32) & (self.seconds >= 0)).all()
            and all(0 <= share <= 1 for share in shares)
        ):
            raise InputError("The record of a training run is damaged.")

    @property
    def episodes(self) -> NDArray[np.void]:
        """`EPISODE` records, as an agent has them."""
        return np.asarray(np.rec.fromarrays([self.returns, self.steps, self.delivered], EPISODE))

    @property
    def env_steps(self) -> int:
        return int(self.steps.sum())

    @property
    def train_seconds(self) -> float:
        return float(self.seconds.max(initial=0))

    @property
    def score(self) -> Score:
        optimal = math.nan if self.optimal_share is None else self.optimal_share
        return Score(self.mean_return, optimal, self.delivered_share)


@dataclass(frozen=True, eq=False)
class Run:
    """What one press of Start left behind. It is plain data, so that a project file can hold it."""

    env: str
    title: str
    reward_unit: str
    episodes: int  #: asked of each agent
    settings: Settings
    seed: int  #: of the walk and the first trial; further trials count up from it
    walk_steps: int
    basis: Basis
    optimum: float | None  #: the best possible mean return, if it is known
    exam_starts: int
    exam_sampled: bool
    trials: tuple[Trial, ...]  #: by agent, then by seed
    random: bool = False  #: whether a move can have different outcomes
    number: int = 1  #: names the run on the Training page

    def __post_init__(self) -> None:
        if not (
            self.trials and self.episodes > 0 and self.walk_steps >= 0 and math.isfinite(self.optimum or 0)
        ):
            raise InputError("The record of a training run is damaged.")

    @property
    def by_agent(self) -> dict[str, list[Trial]]:
        kinds = dict.fromkeys(trial.kind for trial in self.trials)
        return {kind: [trial for trial in self.trials if trial.kind == kind] for kind in kinds}

    @property
    def agents(self) -> list[Trial]:
        """Each agent's first trial."""
        return [trials[0] for trials in self.by_agent.values()]

    @property
    def scores(self) -> list[Score]:
        return [trial.score for trial in self.agents]

    @staticmethod
    def prepare(study: Study, env: str, kinds: Sequence[str], episodes: int, seeds: int = 1) -> "Training":
        """Fit the causal model and find the optimum. The result's ``train`` returns the run."""
        if not kinds or min(episodes, seeds) < 1:
            raise InputError("A run needs at least one agent, one episode and one seed.")
        if episodes * seeds * len(kinds) > MOST_EPISODES:
            raise InputError(
                f"A run keeps up to {MOST_EPISODES:,} episodes, over all its agents and seeds. Ask for fewer."
            )
        choices, task, exam = study.choices, study.model(env).task, study.exam(env)
        empty = np.zeros(0), np.zeros(0, np.int64), np.zeros(0, bool), np.zeros(0)
        run = Run(
            env,
            task.title,
            task.reward_unit,
            episodes,
            choices.settings,
            choices.seed,
            choices.walk_steps,
            study.basis(env),
            exam.best_mean,
            len(exam.starts),
            exam.sampled,
            tuple(Trial(kind, choices.seed + n, *empty) for kind in kinds for n in range(seeds)),
            task.random,
        )
        return Training(run)


class Training:
    """A run under way. Another thread may read ``run``, which is replaced as training goes on."""

    def __init__(self, run: Run) -> None:
        self.run = run

    def train(self, study: Study, stop: threading.Event | None = None, *, at_least_s: float = 0.0) -> Run:
        """The agents take turns. ``at_least_s`` adds pauses, so that a person can watch."""
        run, stop = self.run, stop or threading.Event()
        env: Any = study.env(run.env)  # `new_agent` refuses an agent that cannot act in it
        exam = study.exam(run.env)
        seeds = len(run.trials) // len(run.by_agent)  # they train at once, so they split the memory budget
        settings = replace(run.settings, memory_mb=max(1, run.settings.memory_mb // seeds))
        agents = [new_agent(study, run.env, trial.kind, settings, trial.seed) for trial in run.trials]
        clocks = [[(0, 0.0)] for _ in agents]  # (steps, seconds) after each turn
        marks = np.unique(np.geomspace(1, run.episodes, _SLICES).round().astype(int)).tolist()
        for mark in marks:
            started = time.monotonic()
            for agent, clock in zip(agents, clocks, strict=True):
                if agent.ending in (None, "episodes") and not stop.is_set():
                    agent.train(env, mark - len(agent.episodes), progress=lambda _: not stop.is_set())
                    clock.append((agent.env_steps, agent.train_seconds))
            self.run = replace(run, trials=tuple(map(_trial, agents, clocks)))
            if stop.wait(max(0.0, at_least_s / len(marks) - (time.monotonic() - started))):
                break
        trials = []
        for agent, trial in zip(agents, self.run.trials, strict=True):
            score = evaluate(agent, env, exam)
            cut_short = agent.ending == "episodes" and len(trial.steps) < run.episodes
            trials.append(
                replace(
                    trial,
                    ending="stopped" if cut_short else agent.ending or "stopped",
                    mean_return=score.mean_return,
                    delivered_share=score.delivered_share,
                    optimal_share=None if math.isnan(score.optimal_share) else score.optimal_share,
                )
            )
        self.run = replace(run, trials=tuple(trials))
        return self.run


def new_agent(study: Study, env: str, kind: str, settings: Settings, seed: int) -> Agent | DeepAgent:
    """An untrained agent of any of `AGENT_TITLES`. Only those that use the causal model wait for it."""
    task = study.env(env).task
    if kind in DEEP_AGENTS:
        if env not in ENVIRONMENTS:
            raise InputError(
                f"{DEEP_AGENTS[kind]} trains only in these environments: {', '.join(ENVIRONMENTS)}."
            )
        return DeepAgent(kind, task, seed=seed)
    return Agent(kind, task, study.model(env).shortcuts if uses_walk(kind) else None, settings, seed=seed)


def uses_walk(kind: str) -> bool:
    return kind in AGENTS and kind != "q-learning"


def learning_curve(agent: Agent | DeepAgent | Trial, points: int = 80) -> pd.DataFrame:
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


def _trial(agent: Agent | DeepAgent, clock: list[tuple[int, float]]) -> Trial:
    log = agent.episodes
    seconds = np.interp(np.cumsum(log["steps"]), *np.transpose(clock))
    return Trial(
        agent.kind, agent.seed, log["return"].copy(), log["steps"].copy(), log["delivered"].copy(), seconds
    )
