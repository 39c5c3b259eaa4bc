"""The stages from an environment to a trained agent, for the pages, the command line and notebooks.

    environment -> random walk -> DAG (under constraints) -> Bayesian network -> agent

Each stage is a pure function of those before it, so an edit redoes only what lies downstream.
"""

from dataclasses import dataclass, field, replace
from types import SimpleNamespace
from typing import Any

import numpy as np

from qcogni.agents.agent import Agent
from qcogni.agents.loops import DECISION
from qcogni.agents.settings import Settings
from qcogni.agents.shortcuts import Shortcuts, earn_shortcuts
from qcogni.causal.constraints import Constraints
from qcogni.causal.network import Network
from qcogni.causal.notears import discover
from qcogni.causal.patterns import Patterns
from qcogni.causal.structure import Structure
from qcogni.envs.described import Described, Environment
from qcogni.envs.findings import Findings, walk_described
from qcogni.envs.task import Task
from qcogni.envs.walk import DEFAULT_STEPS, random_walk
from qcogni.envs.world import draw_start
from qcogni.routing.explain import Step, explain


@dataclass(frozen=True, eq=False)
class Walk(Patterns):
    """A described environment's walk, which also shows what kind of task it is."""

    findings: Findings = field(kw_only=True)


@dataclass(frozen=True, eq=False)
class CausalModel:
    """A graph fitted to one environment's walk, and what it allows an agent there."""

    task: Task
    network: Network
    shortcuts: Shortcuts

    def agent(self, kind: str = "qcogni", settings: Settings | None = None, *, seed: int = 0) -> Agent:
        """An untrained agent."""
        return Agent(kind, self.task, self.shortcuts, settings, seed=seed)

    def explain(self, agent: Agent, env: Environment, *, seed: int = 0) -> list[Step]:
        """Play one episode of the greedy policy, and give the reason for each step."""
        if not isinstance(env, Described):
            played = next(agent.play(env, np.array([draw_start(env.world, np.random.default_rng(seed))])))
            return explain(self.shortcuts, env, played.decisions, played.worth)
        steps, _ = agent.show(env, seed=seed)
        decisions = [
            (
                step.sight.place,
                step.sight.goal,
                step.sight.context,
                step.sight.actions,
                step.action,
                step.rule,
            )
            for step in steps
        ]
        # Where no step costs a reward, the agent counts steps.
        named: Any = SimpleNamespace(
            task=replace(env.task, reward_unit="steps") if agent.least_cost == 1 else env.task
        )
        return explain(
            self.shortcuts, named, np.array(decisions, DECISION), np.array([step.worth for step in steps])
        )


def default_constraints(task: Task, **changes: Any) -> Constraints:
    """Time order and nothing more, but for ``changes`` such as ``tabu_edges``. No true edge is given away."""
    return replace(Constraints(tiers=task.tiers), **changes)


def observe(env: Environment, steps: int = DEFAULT_STEPS, *, seed: int = 0) -> Patterns:
    """A random walk, collapsed to its distinct rows."""
    if isinstance(env, Described):
        rows, findings = walk_described(env, steps, seed)
        return Walk(**vars(Patterns.from_rows(env.task.variables, rows)), findings=findings)
    return Patterns.from_rows(env.task.variables, random_walk(env, steps, seed=seed))


def fit_model(task: Task, structure: Structure, patterns: Patterns) -> CausalModel:
    """Fit ``structure``, which may have been discovered in another environment, to this one's walk."""
    network = Network(structure.restricted_to(task.variables), patterns)
    findings = patterns.findings if isinstance(patterns, Walk) else None
    return CausalModel(task, network, earn_shortcuts(network, task, findings))


def learn_model(
    env: Environment, constraints: Constraints | None = None, *, steps: int = DEFAULT_STEPS, seed: int = 0
) -> CausalModel:
    """Walk, discover and fit, all in ``env``."""
    patterns = observe(env, steps, seed=seed)
    return fit_model(env.task, discover(patterns, constraints or default_constraints(env.task)), patterns)
