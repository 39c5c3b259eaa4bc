"""Figure 4: five agents on Taxi-v4."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from qcogni.agents.agent import Agent
from qcogni.agents.deep import DEEP_AGENTS, DeepAgent
from qcogni.agents.deep_settings import DEEP_SETTINGS
from qcogni.agents.settings import AGENTS, Settings
from qcogni.envs.walk import DEFAULT_STEPS
from qcogni.experiments.course import Course, Learning, onwards, taxi_course
from qcogni.experiments.plan import Plan
from qcogni.experiments.results import Contest, Curve, Entry, Finish, Reach
from qcogni.experiments.summary import estimate, iqm
from qcogni.pipeline import CausalModel, learn_model

EPISODES = 1000
SHORT_WALK = 2000  #: the discovery experiment shows, on other seeds, that this is enough on Taxi
MOST_STEPS = 300_000  #: where a tabular agent is given up on
_MOST_DEEP_STEPS = {"double-dqn": 100_000, "ppo": 200_000}
_CURVE_POINTS = 40


class Models(NamedTuple):
    """A causal model for each seed, each from a walk of its own."""

    by_seed: dict[int, CausalModel]
    walk_steps: int
    cpu_seconds: float

    @classmethod
    def learn(cls, course: Course, seeds: Sequence[int], steps: int) -> "Models":
        learn_model(course.env, steps=min(steps, SHORT_WALK))  # compiles
        models, seconds = {}, []
        for seed in seeds:
            started = time.thread_time()
            models[seed] = learn_model(course.env, steps=steps, seed=seed)
            seconds.append(time.thread_time() - started)
        return cls(models, steps, float(np.median(seconds)))

    def maker(self, kind: str, settings: Settings | None = None) -> Callable[[int], Agent]:
        return lambda seed: self.by_seed[seed].agent(kind, settings, seed=seed)


def enter(
    plan: Plan,
    course: Course,
    label: str,
    make: Callable[[int], Agent],
    models: Models | None = None,
    most_steps: int = MOST_STEPS,
) -> Entry:
    """A tabular agent on each seed. ``models`` are those that it rests on, and whose walk it owes."""
    reaches = []
    for seed in plan.seeds:
        plan.tell(f"{label}, seed {seed}")
        reaches.append(course.reach(course.tabular(partial(make, seed)), most_steps))
    return Entry(label, reaches, models.walk_steps, models.cpu_seconds) if models else Entry(label, reaches)


def tabular_learning(plan: Plan) -> Contest:
    course = taxi_course()
    short, default = (Models.learn(course, plan.seeds, steps) for steps in (SHORT_WALK, DEFAULT_STEPS))
    printed, q_learning = (Settings(**plan.tuned(kind)) for kind in ("qcogni-printed", "q-learning"))
    agents = {
        "qcogni": (AGENTS["qcogni"], short.maker("qcogni"), short),
        "qcogni-default-walk": (f"{AGENTS['qcogni']}, default walk", default.maker("qcogni"), default),
        "qcogni-printed": (AGENTS["qcogni-printed"], short.maker("qcogni-printed", printed), short),
        "q-learning": (AGENTS["q-learning"], short.maker("q-learning", q_learning), None),
    }
    entries = {}
    for key, (label, make, models) in agents.items():
        ends = [_end(course, make(seed).train(course.env, EPISODES)) for seed in plan.seeds]
        entries[key] = _with_ends(enter(plan, course, label, make, models), ends)
    return course.contest(entries, EPISODES)


def deep_learning(plan: Plan) -> Contest:
    course, entries = taxi_course(), {}
    for kind, label in DEEP_AGENTS.items():
        settings, runs = DEEP_SETTINGS[kind](**plan.tuned(kind)), []
        for seed in plan.seeds:
            plan.tell(f"{label}, seed {seed}")
            agent = DeepAgent(kind, course.env.task, settings, seed=seed)
            runs.append(deep_run(course, agent, EPISODES, _MOST_DEEP_STEPS[kind]))
        entries[kind] = _with_ends(Entry(label, [reach for reach, _ in runs]), [end for _, end in runs])
    return course.contest(entries, EPISODES)


class End(NamedTuple):
    finish: Finish
    log: NDArray[np.void]


def deep_run(course: Course, agent: DeepAgent, episodes: int, most_steps: int) -> tuple[Reach, End]:
    """One training run gives both, whichever of the pass and the last episode comes first."""
    ends: list[End] = []

    def train(steps: int) -> None:
        mark = agent.env_steps + steps
        if not ends:
            agent.train(course.env, episodes - agent.finished_episodes, most_steps=steps)
            if agent.ending == "episodes":
                ends.append(_end(course, agent))
        agent.train(course.env, most_steps=mark - agent.env_steps)

    reach = course.reach(onwards(agent.train(course.env, 0), train), most_steps)
    if not ends:
        ends.append(_end(course, agent.train(course.env, episodes - agent.finished_episodes)))
    return reach, ends[0]


def _end(course: Course, agent: Learning) -> End:
    log, score = agent.episodes, course.score(agent)
    late_return, late_spread = log["return"][-len(log) // 10 :].mean(), log["return"][len(log) // 2 :].std()
    return End(
        Finish(
            agent.env_steps, score.optimal_share, score.mean_return, float(late_return), float(late_spread)
        ),
        log,
    )


def _with_ends(entry: Entry, ends: list[End]) -> Entry:
    logs = np.stack([end.log for end in ends])
    marks = np.unique(np.geomspace(1, logs.shape[1], _CURVE_POINTS).round().astype(int))
    rewards = np.diff(logs["return"].cumsum(axis=1)[:, marks - 1], prepend=0) / np.diff(marks, prepend=0)
    reward, low, high = np.array([estimate(span)[:3] for span in rewards.T]).T.tolist()
    steps = iqm(logs["steps"].cumsum(axis=1)[:, marks - 1].T).tolist()
    return replace(
        entry, finishes=[end.finish for end in ends], curve=Curve(marks.tolist(), steps, reward, low, high)
    )
