"""One trip as the agent drove it, beside the routes of other methods."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from qcogni.agents.agent import Agent
from qcogni.agents.settings import Settings
from qcogni.agents.shortcuts import Shortcuts
from qcogni.envs.streets import StreetTaxiEnv
from qcogni.envs.world import ABOARD, State
from qcogni.pipeline import CausalModel
from qcogni.routing.baselines import BASELINES, Junctions, route_metres, shortest_routes
from qcogni.routing.comparison import Comparison
from qcogni.routing.drives import Drive, drive
from qcogni.routing.evaluation import TIE_M
from qcogni.routing.explain import Option, Step, explain
from qcogni.routing.names import junction_name
from qcogni.study.study import Study
from qcogni.words import amount, counted

PAPER_EPISODES = 100_000
#: What a route can be compared with.
RIVALS = BASELINES | {
    "q-learning": "Q-learning, same experience",
    "q-learning-long": f"Q-learning, {PAPER_EPISODES:,} episodes",
}


@dataclass(frozen=True, eq=False)
class Rival:
    """Another method's route from pickup to destination. A learner that failed shows how far it got."""

    method: str
    route: Junctions
    metres: float  #: NaN if it failed
    failure: str = "no route"
    training: str = ""

    @property
    def label(self) -> str:
        return f"{RIVALS[self.method]}{self.training}: {self.failure if np.isnan(self.metres) else amount(self.metres)}"


@dataclass(frozen=True, eq=False)
class Replay:
    agent: Agent
    shortcuts: Shortcuts
    drive: Drive
    record: "pd.Series | None" = None  #: the trip's row, if it is one of the loaded trips
    when: str = ""  #: opens `outcome`, if this is not what the trained agent does now

    @cached_property
    def steps(self) -> list[Step]:
        return explain(self.shortcuts, self.drive.env, self.drive.decisions, self.drive.worth)

    def baseline(self, method: str) -> Rival:
        return _baseline(self.drive.env, self.drive.origin, self.drive.destination, method)

    @property
    def label(self) -> str:
        return f"Q-Cogni: {amount(self.drive.metres) if self.drive.delivered else 'failed'}"

    @property
    def outcome(self) -> str:
        """The result in a sentence."""
        driven = self.drive
        origin, end = (junction_name(driven.env.streets, at) for at in (driven.origin, driven.destination))
        trip = f"{self.when}, from {origin} to {end}" if self.when else f"From {origin} to {end}"
        if not driven.delivered:
            return f"{trip}, the trip failed: the taxi {driven.failure}."
        extra = driven.metres - self.baseline("dijkstra").metres
        verdict = "exactly as short as" if extra <= TIE_M else f"{amount(extra)} longer than"
        return f"{trip}, Q-Cogni drives {amount(driven.metres)}, {verdict} Dijkstra's route."

    @property
    def real_trip(self) -> str:
        """What the trip's record says, or nothing."""
        if self.record is None or pd.isna(self.record["pickup_time"]):
            return ""
        time, metered = self.record["pickup_time"], self.record["metered_m"]
        meter = f", and its meter recorded {amount(metered)}" if metered > 0 else ""
        drawn = (
            " Its record gives only zones, so the ends were drawn inside them."
            if self.record["drawn"]
            else ""
        )
        if meter and not self.drive.env.streets.from_osm:
            meter += " on real streets, most of which this skeleton lacks"
        return f"The real taxi set off on {time.day} {time:%B %Y at %H:%M}{meter}.{drawn}"

    def rivals(self, study: Study, methods: Iterable[str]) -> list[Rival]:
        return [
            self.baseline(method) if method in BASELINES else self._learner(study, method)
            for method in methods
        ]

    def by_way_of(self, at: int, option: Option) -> Junctions:
        """Where the agent would go from step ``at`` until its sub-goal, had it taken ``option``'s street."""
        assert option.street is not None
        step, driven = self.steps[at], self.drive
        start = (
            driven.env.streets.head[option.street],
            ABOARD if step.goal else driven.origin,
            driven.destination,
        )
        rest = next(drive(self.agent, driven.env, start))
        return np.append(step.place, rest.route if step.goal else rest.approach)

    def _learner(self, study: Study, method: str) -> Rival:
        choices = study.choices
        steps = study.agent().env_steps + choices.walk_steps if method == "q-learning" else None
        learner = _trained(
            "q-learning", study.model("streets"), study.street_env, choices.settings, choices.seed, steps
        )
        start = self.steps[0].place, self.drive.origin, self.drive.destination
        driven = next(drive(learner, self.drive.env, start))
        return Rival(
            method,
            driven.route if len(driven.route) else driven.approach,
            driven.metres,
            f"failed, {driven.failure}",
            f" ({counted(learner.env_steps, 'step')}"
            + (
                ""
                if steps or learner.ending == "episodes"
                else f"; cut off at episode {len(learner.episodes):,}"
            )
            + ")",
        )


def replay_trip(study: Study, trip: int) -> Replay:
    """One of the study's trips, counted from 0, as its trained agent drives it."""
    agent, env = study.agent(), study.street_env
    driven = next(drive(agent, env, env.world.starts[trip]))
    return Replay(agent, study.model("streets").shortcuts, driven, study.trips.table.iloc[trip])


def trip_start(study: Study, trip: int) -> State:
    return State(*study.street_env.world.starts[trip].tolist())


def agent_after(study: Study, steps: int) -> Agent:
    """The study's agent as it was after its first ``steps`` steps of training."""
    choices = study.choices
    return _trained("qcogni", study.model("streets"), study.street_env, choices.settings, choices.seed, steps)


def showcase(comparison: Comparison, count: int = 1) -> list[int]:
    """Trips on which the fewest-hops route is much longer, and that are easy to follow on a map."""
    extra, metres = comparison.extra_metres()["fewest-hops"], comparison.baseline_metres("dijkstra")
    merit = np.nan_to_num(extra / (metres + 3 * comparison.approach_metres + 1000) ** 2)
    return list(comparison.trips[np.lexsort((-merit, ~comparison.delivered, ~(extra > 0)))[:count]].tolist())


@lru_cache(maxsize=64)
def _baseline(env: StreetTaxiEnv, origin: int, destination: int, method: str) -> Rival:
    [route] = shortest_routes(
        env.streets, np.array([origin]), np.array([destination]), method, closed=env.closed
    )
    return Rival(method, route, route_metres(env.streets, route))


@lru_cache(maxsize=3)
def _trained(
    kind: str, model: CausalModel, env: StreetTaxiEnv, settings: Settings, seed: int, steps: int | None
) -> Agent:
    """Trained for exactly ``steps`` steps or, with None, for as many episodes as in the paper."""
    agent = model.agent(kind, settings, seed=seed)
    return agent.train(env, PAPER_EPISODES) if steps is None else agent.train(env, steps, most_steps=steps)
