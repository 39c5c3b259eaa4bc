"""What each shortcut is worth on rainy Taxi and DoorKey: ``python -m scripts.bench.environments``.

Steps are the agent's own, until its greedy policy's exact expected return first comes within 2% of value
iteration's. It is scored between episodes, each time its steps have grown by 5%. Each seed has its own walk.
"""

import argparse
from dataclasses import replace

import numpy as np

from qcogni import CausalModel, Described, Exam, evaluate, learn_model
from qcogni.agents.shortcuts import Rules
from qcogni.envs.door_key import door_key
from qcogni.envs.rainy_taxi import rainy_taxi

MOST_STEPS = 200_000
#: The parts of the rules that each row goes without.
WITHOUT = {
    "All three shortcuts": (),
    "Share alone": ("infer", "pruned"),
    "Infer and prune alone": ("share",),
}


def steps_to_pass(model: CausalModel, env: Described, exam: Exam, seed: int) -> float:
    agent, best, scored_at = model.agent(seed=seed), exam.best_mean or 0, 0
    while agent.env_steps < MOST_STEPS:
        if agent.train(env, 1).env_steps >= 1.05 * scored_at:
            scored_at = agent.env_steps
            if evaluate(agent, env, exam).mean_return >= best - 0.02 * abs(best):
                return scored_at
    return np.inf


def without(model: CausalModel, parts: tuple[str, ...]) -> CausalModel:
    none = Rules.none(model.task)
    rules = model.shortcuts.rules._replace(**{part: getattr(none, part) for part in parts})
    return replace(model, shortcuts=replace(model.shortcuts, rules=rules))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=9)
    seeds = range(parser.parse_args().seeds)
    plain_walk = {"All three shortcuts, walk from the task's own start": ()}
    for env, rows in (
        (rainy_taxi(), WITHOUT),
        (door_key(), WITHOUT),
        (door_key(scattered_walk=False), plain_walk),
    ):
        exam, models = Exam.of(env), [learn_model(env, seed=seed) for seed in seeds]
        print(f"{env.task.title}: value iteration's mean return is {exam.best_mean:.4f}")
        for name, parts in rows.items():
            steps = [steps_to_pass(without(models[seed], parts), env, exam, seed) for seed in seeds]
            print(f"  {name}: median {np.median(steps):,.0f} ({min(steps):,} to {max(steps):,})", flush=True)
        settled = [models[seed].agent(seed=seed).train(env) for seed in seeds]
        worst = min(evaluate(agent, env, exam).mean_return for agent in settled) / (exam.best_mean or 1)
        median = np.median([agent.env_steps for agent in settled])
        print(
            f"  Left to settle: median {median:,.0f} steps; the worst seed earns {worst:.1%} of that return"
        )


if __name__ == "__main__":
    main()
