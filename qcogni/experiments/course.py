"""How many steps an agent needs before its greedy policy is nearly optimal."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from qcogni.agents.agent import Agent
from qcogni.agents.deep import DeepAgent
from qcogni.envs.described import Described, Environment
from qcogni.envs.taxi import TaxiEnv
from qcogni.experiments.results import Contest, Entry, Reach
from qcogni.routing.evaluation import Exam, Score, evaluate

SPACING = 1.03  #: each checkpoint is this many times the steps of the one before

Learning = Agent | DeepAgent


class Progress(NamedTuple):
    agent: Learning
    seconds: float  #: of training so far, by the wall clock
    cpu_seconds: float


AgentAt = Callable[[int], Progress]  #: gives the agent after a number of steps


@dataclass(frozen=True, eq=False)
class Course:
    """An environment, and the mark that a greedy policy has to pass in it."""

    env: Environment
    optimum: float  #: the best possible mean return over all starts
    tolerance: float  #: the share of that return which may be missed
    score: Callable[[Learning], Score]
    #: Score between whole episodes of one run. That is coarser, but spares training anew for each checkpoint.
    whole_episodes: bool = False
    first_checkpoint: int = 50

    @classmethod
    def of(cls, env: Environment, tolerance: float, *, whole_episodes: bool = False) -> "Course":
        exam = Exam.of(env)
        assert exam.best_mean is not None and not exam.sampled
        return cls(env, exam.best_mean, tolerance, lambda agent: evaluate(agent, env, exam), whole_episodes)

    def passes(self, score: Score) -> bool:
        return score.mean_return >= self.optimum - self.tolerance * abs(self.optimum)

    def contest(self, entries: dict[str, Entry], episodes: int = 0) -> Contest:
        return Contest(self.env.task.title, self.optimum, self.tolerance, episodes, entries)

    def reach(self, agent_at: AgentAt, most_steps: int, spacing: float = SPACING) -> Reach:
        taken = 0
        for steps in checkpoints(self.first_checkpoint, most_steps, spacing):
            if steps > taken:  # a whole episode can run past several checkpoints
                agent, seconds, cpu_seconds = agent_at(steps)
                score, taken = self.score(agent), agent.env_steps
                if self.passes(score):
                    break
        steps = taken if self.passes(score) else most_steps
        return Reach(self.passes(score), steps, seconds, cpu_seconds, score.optimal_share)

    def tabular(self, make: Callable[[], Agent]) -> AgentAt:
        """Stopping a tabular agent ends its episode, so for exact steps each checkpoint trains a new one."""
        agent = make().train(self.env, 0)  # compiles
        longest = (self.env if isinstance(self.env, Described) else self.env.world).step_limit

        def add_episodes(steps: int) -> None:
            mark = agent.env_steps + steps
            while (left := mark - agent.env_steps) > 0 and agent.ending == "episodes":
                agent.train(self.env, max(1, left // longest))

        def afresh(steps: int) -> Progress:
            new = make()
            return onwards(new, lambda more: new.train(self.env, more, most_steps=more))(steps)

        return onwards(agent, add_episodes) if self.whole_episodes else afresh


def onwards(agent: Learning, add_steps: Callable[[int], object]) -> AgentAt:
    """One agent that goes on from each checkpoint."""
    now = Progress(agent, 0.0, 0.0)

    def agent_at(steps: int) -> Progress:
        nonlocal now
        more, wall, cpu = steps - agent.env_steps, time.perf_counter(), time.thread_time()
        add_steps(more)
        now = Progress(
            agent, now.seconds + time.perf_counter() - wall, now.cpu_seconds + time.thread_time() - cpu
        )
        return now

    return agent_at


def checkpoints(first: int, last: int, spacing: float) -> Iterator[int]:
    while first < last:
        yield first
        first = int(np.ceil(first * spacing))
    yield last


@cache
def taxi_course() -> Course:
    """Within 1% of the optimal mean return over all 300 starts of Taxi-v4."""
    return Course.of(TaxiEnv(), 0.01)
