"""The pipeline's stages for one set of choices. Each is computed when first asked for, and cached."""

import hashlib
from functools import cached_property, lru_cache
from typing import Literal, overload

from qcogni.agents.agent import Agent
from qcogni.agents.settings import Settings
from qcogni.causal.structure import Structure
from qcogni.city.streets import StreetMap
from qcogni.city.trips import Trips
from qcogni.envs.base import Exported
from qcogni.envs.described import Environment
from qcogni.envs.streets import StreetTaxiEnv
from qcogni.errors import InputError
from qcogni.pipeline import CausalModel, fit_model
from qcogni.routing.comparison import Comparison
from qcogni.routing.evaluation import Exam
from qcogni.study.choices import Choices
from qcogni.study.environments import ENVIRONMENTS, environments, game_env, street_env
from qcogni.study.knowledge import Knowledge
from qcogni.study.sources import Source, walk_source
from qcogni.words import listed

#: What a result rests on: for each upstream part, named as in a sentence, a text that changes when it does.
Basis = dict[str, str]


class Study:
    """Results are shared between all studies with the same choices, so treat them as read-only."""

    def __init__(self, choices: Choices | None = None, saved: tuple[Basis, Agent] | None = None) -> None:
        """``saved`` is a street agent from a project file. It stands in for training while its basis holds."""
        self.choices, self._saved = choices or Choices(), saved

    @cached_property
    def streets(self) -> StreetMap:
        return self.choices.data.load_streets()

    @cached_property
    def all_trips(self) -> Trips:
        return self.choices.data.load_trips(self.choices.seed)

    @cached_property
    def trips(self) -> Trips:
        """The trips that pass the filter."""
        return self.choices.trip_filter.apply(self.all_trips)

    @property
    def street_env(self) -> StreetTaxiEnv:
        if not self.all_trips.kept:
            reasons = "; ".join(f"{count:,}: {reason}" for reason, count in self.all_trips.dropped.items())
            raise InputError(
                f"No trip in {self.all_trips.source} lies on {self.streets.name} ({reasons or 'no rows'})."
            )
        if not self.trips.kept:
            raise InputError(
                "No trip was picked up in the chosen dates and hours. Widen the filter on the trips."
            )
        return street_env(self.streets, self.trips, self.choices.seed)

    @overload
    def env(self, name: Literal["streets", "taxi", "grid"]) -> Exported: ...
    @overload
    def env(self, name: str) -> Environment: ...
    def env(self, name: str) -> Environment:
        """One of `environments`."""
        return self.street_env if name == "streets" else game_env(name, self.choices.grid_size)

    @property
    def sources(self) -> dict[str, str]:
        """The names that `source` takes, with their titles."""
        titles = {"streets": "", "taxi": "", "trips": "Real trips"} | environments()
        return {name: title for name, title in titles.items() if name != "grid"}

    def source(self, name: str) -> Source:
        if name == "trips":
            from qcogni.study.traffic import trip_source

            zones = self.choices.data.load_zones()
            return trip_source(self.streets, self.all_trips, self.choices.weather, zones)
        # The walk on a map goes anywhere, so the graph does not depend on the trips.
        env = street_env(self.streets, None, 0) if name == "streets" else self.env(name)
        return walk_source(env, self.choices.walk_steps, self.choices.seed)

    def knowledge(self, source: str) -> Knowledge:
        return self.choices.knowledge.get(source, Knowledge())

    def structure(self, source: str) -> Structure:
        return self.knowledge(source).structure(self.source(source))

    def graph_source(self, env: str) -> str:
        """The source whose graph an agent in ``env`` uses. The taxis share their variables, and so one graph."""
        return self.choices.graph_from if env in ENVIRONMENTS else env

    def model(self, env: str) -> CausalModel:
        return _model(self.source(env), self.structure(self.graph_source(env)))

    def exam(self, env: str) -> Exam:
        return _exam(self.env(env), seed=self.choices.seed)

    def agent(self, env: str = "streets") -> Agent:
        """Q-Cogni, trained until it has nothing left to learn. Call its ``copy`` before training it further."""
        if self._saved and self._saved[0] == self.basis(env):
            return self._saved[1]
        return _agent(self.env(env), self.model(env), self.choices.settings, self.choices.seed)

    def comparison(self, agent: Agent | None = None) -> Comparison:
        """Every trip as ``agent`` drives it, beside the baselines. The default is `agent`."""
        agent = agent or self.agent()
        return _comparison(agent, self.street_env, agent.env_steps)

    def basis(self, env: str) -> Basis:
        """What an agent in ``env`` rests on."""
        choices = self.choices
        graph = sorted(self.structure(self.graph_source(env)).pairs), choices.walk_steps
        parts: dict[str, object] = {"causal graph": graph, "settings": choices.settings, "seed": choices.seed}
        if env == "streets":
            parts = {"map": self.streets.fingerprint, "trips": self.trips.fingerprint} | parts
        elif env == "grid":
            parts["grid size"] = choices.grid_size
        elif env not in ENVIRONMENTS:
            task = self.env(env).task
            parts["environment"] = task.title, task.variables, task.places
        return {part: hashlib.sha256(repr(value).encode()).hexdigest()[:16] for part, value in parts.items()}


def changed(before: Basis, now: Basis) -> str:
    """The parts that differ, as in "the map and the trips"; empty if none does."""
    return listed(f"the {part}" for part in now if before.get(part) != now[part])


@lru_cache(maxsize=32)
def _model(source: Source, structure: Structure) -> CausalModel:
    assert source.task
    return fit_model(source.task, structure, source.patterns)


@lru_cache(maxsize=6)
def _agent(env: Environment, model: CausalModel, settings: Settings, seed: int) -> Agent:
    return model.agent("qcogni", settings, seed=seed).train(env)


@lru_cache(maxsize=6)
def _comparison(agent: Agent, env: StreetTaxiEnv, _steps_trained: int) -> Comparison:
    return Comparison(agent, env)


_exam = lru_cache(maxsize=8)(Exam.of)
