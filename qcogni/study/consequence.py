"""What a graph does to the agent: a short training run with the shortcuts that the graph earns."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from qcogni.envs.described import Described
from qcogni.pipeline import CausalModel
from qcogni.routing.evaluation import Score, evaluate
from qcogni.study.runs import learning_curve
from qcogni.study.study import Study

#: The episodes after which the greedy policy is scored, and the most steps. An agent that has lost sharing
#: can need tens of millions on a large map. The paper's runs have 1,000 episodes.
COMPILED_BUDGET = (50, 1000), 3_000_000
#: The same for an environment that is stepped from Python, about a hundred times slower.
PYTHON_BUDGET = (20, 200), 100_000


@dataclass(frozen=True, eq=False)
class Consequence:
    curve: pd.DataFrame  #: a `learning_curve`
    scores: dict[int, Score | None]  #: by episodes trained; None if training ended sooner
    final: Score  #: when training ended
    episodes: int
    steps: int
    mean_return: float  #: over all of training, exploration included
    optimum: float | None  #: the best possible mean return, if that is known


def consequence(
    study: Study, env: str, model: CausalModel, go_on: Callable[[], bool] = lambda: True
) -> Consequence:
    """Train a new Q-Cogni agent in ``env``. All that one study trains meet the same starts in the same order."""
    world, exam = study.env(env), study.exam(env)
    marks, most_steps = PYTHON_BUDGET if isinstance(world, Described) else COMPILED_BUDGET
    agent = model.agent("qcogni", study.choices.settings, seed=study.choices.seed)
    scores: dict[int, Score | None] = dict.fromkeys(marks)
    for mark in marks:
        episodes, steps = mark - len(agent.episodes), most_steps - agent.env_steps
        agent.train(world, episodes, most_steps=steps, progress=lambda _: go_on())
        score = evaluate(agent, world, exam)
        if agent.ending != "episodes":
            break
        scores[mark] = score
    log = agent.episodes
    mean_return = float(log["return"].sum()) / max(len(log), 1)
    return Consequence(
        learning_curve(agent, 30), scores, score, len(log), agent.env_steps, mean_return, exam.best_mean
    )
