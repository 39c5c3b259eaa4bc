"""Q-Cogni: causal reinforcement learning that people can see into.

The names here are the public API, set out in ``docs/environments.md``. Each is imported when first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from qcogni.agents.agent import Agent
    from qcogni.agents.settings import Settings
    from qcogni.causal.constraints import Constraints
    from qcogni.envs.described import Described, Places
    from qcogni.envs.registry import register
    from qcogni.envs.table import Transitions
    from qcogni.errors import InputError
    from qcogni.pipeline import CausalModel, default_constraints, learn_model
    from qcogni.routing.evaluation import Exam, evaluate

__all__ = [
    "Agent",
    "CausalModel",
    "Constraints",
    "Described",
    "Exam",
    "InputError",
    "Places",
    "Settings",
    "Transitions",
    "default_constraints",
    "evaluate",
    "learn_model",
    "register",
]
_HOMES = {
    "Agent": "agents.agent",
    "CausalModel": "pipeline",
    "Constraints": "causal.constraints",
    "Described": "envs.described",
    "Exam": "routing.evaluation",
    "InputError": "errors",
    "Places": "envs.described",
    "Settings": "agents.settings",
    "Transitions": "envs.table",
    "default_constraints": "pipeline",
    "evaluate": "routing.evaluation",
    "learn_model": "pipeline",
    "register": "envs.registry",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'qcogni' has no attribute {name!r}")
    return getattr(import_module(f"qcogni.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
