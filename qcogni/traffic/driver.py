"""Q-Cogni in traffic: an agent for one set of conditions, and what its own experience says of each option."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from qcogni.agents.agent import Agent
from qcogni.agents.settings import Settings
from qcogni.city.streets import Floats
from qcogni.envs.world import ABOARD, State, step
from qcogni.pipeline import CausalModel
from qcogni.routing.baselines import Junctions
from qcogni.routing.drives import Drive, drive
from qcogni.traffic.env import TrafficEnv
from qcogni.traffic.model import gamma_within

#: A block's time varies by about as much as its mean, and rival routes differ by a few percent.
TRIES = 1024
_MOST_TRIED = 50_000_000  # tries times streets
_STEPS_PER_TRY = 4  # where training gives up; getting back to untried streets takes the steps beyond one
_MEMORY_MB = 128


class Outlook(NamedTuple):
    """The time from taking a street to arriving, as the agent has experienced it. NaN where it cannot say."""

    seconds: Floats
    variance: Floats

    def within(self, budget_s: ArrayLike) -> Floats:
        return gamma_within(budget_s, self.seconds, self.variance)


@dataclass(frozen=True, eq=False)
class Driver:
    """The agent is given rewards and sights alone. It never reads the travel-time model."""

    env: TrafficEnv
    model: CausalModel
    agent: Agent

    @classmethod
    def trained(cls, env: TrafficEnv, model: CausalModel, *, seed: int = 0) -> "Driver":
        """``model`` is the street taxi's. Each street is driven `TRIES` times, or fewer on a very large map."""
        tries = min(TRIES, _MOST_TRIED // env.streets.streets)
        model = replace(model, task=env.task)
        agent = model.agent("qcogni", Settings(tries=tries, memory_mb=_MEMORY_MB), seed=seed)
        return cls(env, model, agent.train(env, most_steps=_STEPS_PER_TRY * tries * env.streets.streets))

    def drives(self, origins: Junctions, destinations: Junctions) -> list[Drive]:
        """The taxi begins where the passenger waits."""
        return list(drive(self.agent, self.env, np.column_stack([origins, origins, destinations])))

    def outlook(self, first: Junctions, destinations: Junctions) -> Outlook:
        """For each street in ``first``: the remembered means and variances, summed along the agent's way on."""
        streets, memory = self.env.streets, self.agent.learner.memory
        sums = np.full((len(first), 2), np.nan)
        if self.model.shortcuts.rules.share[-1]:
            moves = streets.tail, np.arange(streets.streets) - streets.first_exit[streets.tail]
            count = np.where(memory.count[moves] > 1, memory.count[moves], np.nan)
            moments = np.column_stack([memory.cost[moves], memory.squares[moves] / (count - 1)])
            for row, onward in enumerate(drive(self.agent, self.env, self._after(first, destinations))):
                if onward.delivered:
                    sums[row] = moments[first[row]] + moments[onward.streets].sum(axis=0)
        return Outlook(*sums.T)

    def calibration(self, destinations: Junctions, *, cases: int = 10_000, seed: int = 0) -> pd.DataFrame:
        """Forecast random streets, destinations and budgets, then drive each once in the environment.

        A row per tenth of the forecasts' range: their mean ``forecast``, the share that ``arrived`` within the
        budget, and the number of ``cases``. It is empty if the agent can make no forecast.
        """
        rng, streets = np.random.default_rng(seed), self.env.streets
        first = rng.integers(streets.streets, size=cases)
        goals = np.sort(rng.choice(destinations, cases))  # in order, so that each is solved for once
        first, goals = first[streets.tail[first] != goals], goals[streets.tail[first] != goals]
        outlook = self.outlook(first, goals)
        budget = outlook.seconds + np.sqrt(outlook.variance) * rng.normal(size=len(first))
        taken = [
            step(
                self.env.world, State(tail, ABOARD, goal), street - int(streets.first_exit[tail]), rng
            ).reward
            for street, tail, goal in np.column_stack([first, streets.tail[first], goals]).tolist()
        ]
        seconds = -(taken + self.agent.score(self.env, self._after(first, goals))["return"])
        table = pd.DataFrame({"forecast": outlook.within(budget), "arrived": seconds <= budget}).dropna()
        tenths = table.groupby(np.minimum(table["forecast"] * 10 // 1, 9))
        return tenths.mean().assign(cases=tenths.size()).reset_index(drop=True)

    def _after(self, first: Junctions, destinations: Junctions) -> Junctions:
        return np.column_stack([self.env.streets.head[first], np.full(len(first), ABOARD), destinations])
