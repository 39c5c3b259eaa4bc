"""The stages from an environment to a trained agent, for the pages, the command line and notebooks.

    environment -> random walk -> DAG (under constraints) -> Bayesian network -> agent

Each stage is a pure function of those before it, so an edit redoes only what lies downstream.
"""

from dataclasses import dataclass

from qcogni.agents.agent import Agent
from qcogni.agents.settings import Settings
from qcogni.agents.shortcuts import Shortcuts, earn_shortcuts
from qcogni.causal.constraints import Constraints
from qcogni.causal.network import Network
from qcogni.causal.notears import discover
from qcogni.causal.patterns import Patterns
from qcogni.causal.structure import Structure
from qcogni.envs.base import Exported
from qcogni.envs.task import Task
from qcogni.envs.walk import DEFAULT_STEPS, random_walk


@dataclass(frozen=True, eq=False)
class CausalModel:
    """A graph fitted to one environment's walk, and what it allows an agent there."""

    task: Task
    network: Network
    shortcuts: Shortcuts

    def agent(self, kind: str = "qcogni", settings: Settings | None = None, *, seed: int = 0) -> Agent:
        """An untrained agent."""
        return Agent(kind, self.task, self.shortcuts, settings, seed=seed)


def default_constraints(task: Task) -> Constraints:
    """Time order and nothing more. No true edge is given away."""
    return Constraints(tiers=task.tiers)


def observe(env: Exported, steps: int = DEFAULT_STEPS, *, seed: int = 0) -> Patterns:
    """A random walk, collapsed to its distinct rows."""
    return Patterns.from_rows(env.task.variables, random_walk(env, steps, seed=seed))


def fit_model(task: Task, structure: Structure, patterns: Patterns) -> CausalModel:
    """Fit ``structure``, which may have been discovered in another environment, to this one's walk."""
    network = Network(structure.restricted_to(task.variables), patterns)
    return CausalModel(task, network, earn_shortcuts(network, task))


def learn_model(
    env: Exported, constraints: Constraints | None = None, *, steps: int = DEFAULT_STEPS, seed: int = 0
) -> CausalModel:
    """Walk, discover and fit, all in ``env``."""
    patterns = observe(env, steps, seed=seed)
    return fit_model(env.task, discover(patterns, constraints or default_constraints(env.task)), patterns)
