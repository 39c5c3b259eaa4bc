"""Q-Cogni on Taxi-v4 with parts taken away, to see what each contributes."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial

import numpy as np

from qcogni.agents.agent import Agent
from qcogni.agents.settings import Settings
from qcogni.agents.shortcuts import Rules
from qcogni.causal.structure import Edge
from qcogni.envs.task import Task
from qcogni.experiments.course import taxi_course
from qcogni.experiments.learning import SHORT_WALK, Models, enter
from qcogni.experiments.plan import Plan
from qcogni.experiments.results import Contest
from qcogni.pipeline import CausalModel, fit_model

SHORTCUTS = ("infer", "prune", "share")


def ablations(plan: Plan) -> Contest:
    """Wherever a variant falls back on Q-learning, it has the settings that were tuned for Q-learning."""
    course = taxi_course()
    models, settings = Models.learn(course, plan.seeds, SHORT_WALK), Settings(**plan.tuned("q-learning"))
    task = course.env.task
    variants: dict[str, tuple[str, Callable[[CausalModel], CausalModel]]] = {
        "all": ("All three shortcuts", lambda model: model),
        **{f"no-{one}": (f"Without {one}", partial(keeping, set(SHORTCUTS) - {one})) for one in SHORTCUTS},
        **{f"only-{one}": (f"Only {one}", partial(keeping, {one})) for one in SHORTCUTS},
        "none": ("Sub-goals, but no shortcut", partial(keeping, ())),
        "wrong-graph": ("A wrong DAG", with_goals_swapped),
        "handed": ("Handed a mask and sharing", lambda model: _with_rules(model, handed_rules(task))),
    }
    entries = {}
    for key, (label, change) in variants.items():
        changed = models._replace(by_seed={seed: change(model) for seed, model in models.by_seed.items()})
        walked = None if key in ("none", "handed") else models
        entries[key] = enter(plan, course, label, changed.maker("qcogni", settings), walked)
    entries["no-order"] = enter(
        plan,
        course,
        "No sub-goal order",
        lambda seed: unordered(models.by_seed[seed], settings, seed),
        models,
    )
    entries["q-learning"] = enter(plan, course, "Q-learning", models.maker("q-learning", settings))
    return course.contest(entries)


def keeping(kept: Collection[str], model: CausalModel) -> CausalModel:
    """``model`` with only the ``kept`` `SHORTCUTS`."""
    none = Rules.none(model.task)._asdict()
    fields = {"infer": "infer", "prune": "pruned", "share": "share"}
    lost = {field: none[field] for shortcut, field in fields.items() if shortcut not in kept}
    return _with_rules(model, model.shortcuts.rules._replace(**lost))


def with_goals_swapped(model: CausalModel) -> CausalModel:
    """Each sub-goal is given the other's parents, and the network is fitted to the same walk."""
    first, second = model.task.goal_names
    other, structure = {first: second, second: first}, model.network.structure
    edges = [edge for edge in structure.edges if edge.cause not in other]
    swapped = tuple(Edge(edge.cause, other[edge.effect], edge.weight) for edge in edges)
    return fit_model(model.task, replace(structure, edges=swapped), model.network.patterns)


def handed_rules(task: Task) -> Rules:
    """What a programmer who knows Taxi would write: where not to pick up or drop off, and that moves are shared."""
    rules = Rules.none(task)
    rules.share[:] = True
    for context in range(task.contexts):
        state = task.state_values(context)
        useful = {"pickup": state["at_pickup"], "dropoff": state["carrying"] and state["at_destination"]}
        rules.pruned[context] = sum(1 << task.actions.index(name) for name, use in useful.items() if not use)
    return rules


def unordered(model: CausalModel, settings: Settings, seed: int) -> Agent:
    """An agent that is not told which sub-goal is next.

    So it has no target to share moves for, and a Q-value per whole state. It prunes, and infers any sub-goal.
    """
    rules = keeping({"infer", "prune"}, model).shortcuts.rules
    infer, p = (np.tile(table.max(axis=0), (len(table), 1)) for table in (rules.infer, rules.p))
    agent = model.agent("q-learning", settings, seed=seed)
    agent.learner = agent.learner._replace(rules=rules._replace(infer=infer, p=p))
    return agent


def _with_rules(model: CausalModel, rules: Rules) -> CausalModel:
    return replace(model, shortcuts=replace(model.shortcuts, rules=rules))
