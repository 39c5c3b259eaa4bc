"""What the random walk and discovery achieve on Taxi-v4, and what the network's probabilities explain."""

import itertools

import numpy as np

from qcogni.causal.constraints import Constraints
from qcogni.causal.notears import discover
from qcogni.envs.taxi import GridTaxiEnv, TaxiEnv
from qcogni.envs.walk import DEFAULT_STEPS
from qcogni.experiments.learning import SHORT_WALK
from qcogni.experiments.plan import Plan
from qcogni.experiments.results import Conditions, Decisions, Discovery, Walk
from qcogni.pipeline import default_constraints, learn_model, observe

#: By the rules of the game.
TRUE_GRAPH = {
    ("at_pickup", "picked_up"),
    ("pickup", "picked_up"),
    ("at_destination", "delivered"),
    ("carrying", "delivered"),
    ("dropoff", "delivered"),
}
_WALKS = (125, 250, 500, 1000, SHORT_WALK, 5000, DEFAULT_STEPS, 500_000)
_COVER_SIDES = (4, 8, 16, 32)


def discovery(plan: Plan) -> Discovery:
    env, walks = TaxiEnv(), []
    for steps in _WALKS:
        plan.tell(f"Walks of {steps:,} steps")
        models = [learn_model(env, steps=steps, seed=seed) for seed in plan.seeds]
        true = [model.network.structure.pairs == TRUE_GRAPH for model in models]
        earned = [all(shortcut.earned for shortcut in model.shortcuts.summary) for model in models]
        walks.append(Walk(steps, float(np.mean(true)), float(np.mean(earned))))

    plan.tell("Discovery with and without constraints")
    order, tables = default_constraints(env.task), [observe(env, seed=seed) for seed in plan.seeds]
    allowed = {
        pair for pair in itertools.permutations(env.task.variables, 2) if not order.why_forbidden(*pair)
    }
    graphs = {
        "both": [discover(table, order).pairs for table in tables],
        "data": [discover(table, Constraints()).pairs for table in tables],
        "constraints": [frozenset(allowed)],
    }
    wrong = {
        given: float(np.mean([len(pairs ^ TRUE_GRAPH) for pairs in found])) for given, found in graphs.items()
    }
    cover = {
        side**2: float(np.mean([cover_steps(side, seed) for seed in plan.seeds])) for side in _COVER_SIDES
    }
    return Discovery(walks, wrong, cover, _decisions(env, plan.seeds[0]))


def cover_steps(side: int, seed: int) -> int:
    """How many random moves it takes to visit every cell of a grid."""
    moves, rng = GridTaxiEnv(side).world.next_place[..., 0].tolist(), np.random.default_rng(seed)
    place, seen, steps = 0, {0}, 0
    while True:
        for move in rng.integers(len(moves[0]), size=len(moves)).tolist():
            place, steps = moves[place][move], steps + 1
            seen.add(place)
            if len(seen) == len(moves):
                return steps


def _decisions(env: TaxiEnv, seed: int) -> Decisions:
    model = learn_model(env, seed=seed)
    total, singled_out, gaps = 0, 0, []
    for played in model.agent(seed=seed).train(env).play(env, env.world.starts):
        achieved = (
            np.diff(played.decisions["goal"], append=played.decisions["goal"][-1] + played.delivered) > 0
        )
        for decision, happened in zip(played.decisions, achieved, strict=True):
            others = [effect.p for effect in model.shortcuts.effects[decision["goal"]][decision["context"]]]
            p, total = others.pop(decision["action"]), total + 1
            if p is not None:
                gaps.append((p - happened) ** 2)
                singled_out += all(p > (other or 0) for other in others)
    return Decisions(total, len(gaps), singled_out, float(np.mean(gaps)))


def conditions(plan: Plan) -> Conditions:
    """The same discovery on the loaded trips, with their time of day and weather."""
    study = plan.study
    return Conditions(
        study.choices.data.describe_trips(study.all_trips),
        int(study.source("trips").patterns.total),
        sorted(study.structure("trips").pairs),
    )
