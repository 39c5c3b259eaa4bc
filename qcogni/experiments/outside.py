"""Two environments that others wrote: Taxi-v4 in the rain, and MiniGrid's DoorKey."""

from dataclasses import replace
from functools import cache

from qcogni.agents.settings import AGENTS, Settings
from qcogni.envs.described import Described
from qcogni.envs.registry import registered
from qcogni.envs.task import Sight
from qcogni.envs.taxi import TaxiEnv
from qcogni.envs.walk import DEFAULT_STEPS
from qcogni.envs.world import see
from qcogni.experiments.course import Course, Learning
from qcogni.experiments.learning import Models, enter
from qcogni.experiments.plan import Plan
from qcogni.experiments.results import Outside, Tuned, Tuning
from qcogni.experiments.tuning import Budget, tune
from qcogni.routing.evaluation import Score

MOST_STEPS = {"rainy-taxi": 2_000_000, "doorkey": 1_000_000}  #: where an agent is given up on
_QUICK_MOST_STEPS = 100_000
_TUNING_CPU_SECONDS = 120


def outside_course(name: str) -> Course:
    """Within 2% of value iteration's mean return, by the greedy policy's exact expected return."""
    return Course.of(registered()[name].make(), 0.02, whole_episodes=True)


def outside(plan: Plan) -> Outside:
    contests = {}
    for name, most_steps in MOST_STEPS.items():
        course, most = outside_course(name), most_steps if plan.full else _QUICK_MOST_STEPS
        plan.tell(f"Discovery in {course.env.task.title}")
        models = Models.learn(course, plan.seeds, DEFAULT_STEPS)
        q_learning = models.maker("q-learning", Settings(**plan.tuned(name, "outside-tuning")))
        contests[name] = course.contest(
            {
                "qcogni": enter(plan, course, AGENTS["qcogni"], models.maker("qcogni"), models, most),
                "q-learning": enter(plan, course, AGENTS["q-learning"], q_learning, None, most),
            }
        )
    return Outside(contests)


def tune_outside(plan: Plan) -> Tuning:
    return Tuning({"rainy-taxi": _tune_in_rain(plan), "doorkey": _tune_in_door_key(plan)})


def _tune_in_rain(plan: Plan) -> Tuned:
    return tune(
        compiled_rain(),
        "q-learning",
        Budget(_TUNING_CPU_SECONDS, 100, 3, MOST_STEPS["rainy-taxi"]),
        plan.tell,
    )


def _tune_in_door_key(plan: Plan) -> Tuned:
    course = replace(outside_course("doorkey"), first_checkpoint=2000)
    budget = Budget(_TUNING_CPU_SECONDS, 100, 2, MOST_STEPS["doorkey"])
    return tune(course, "q-learning", budget, plan.tell, space="sparse")


def compiled_rain() -> Course:
    """Rainy Taxi's course, with training in the compiled loop on the same transition table: far more trials fit."""
    course, twin = outside_course("rainy-taxi"), TaxiEnv(is_rainy=True)
    table = course.env.table if isinstance(course.env, Described) else None
    assert table

    @cache
    def translated(sight: Sight) -> Sight:
        return see(twin.world, twin.locate(sight.state))

    def score(agent: Learning) -> Score:
        returns, successes = table.follow(lambda sight: agent.act(translated(sight)))
        mean = float(returns @ table.start_chance)
        # No start is solved exactly for a long time, so the search is guided by the share of the optimal return.
        return Score(mean, max(0.0, mean / course.optimum), float(successes @ table.start_chance))

    return replace(course, env=twin, score=score, first_checkpoint=20_000)
