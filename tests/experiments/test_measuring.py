"""The measuring tools, against SciPy, Gymnasium's Taxi and known values."""

import gymnasium as gym
import numpy as np
import pytest
from scipy import stats

from qcogni.agents.agent import Agent
from qcogni.envs.taxi import GridTaxiEnv
from qcogni.envs.world import see
from qcogni.experiments import ablations, figures, new_york, scale
from qcogni.experiments.course import SPACING, checkpoints, taxi_course
from qcogni.experiments.discovery import cover_steps
from qcogni.experiments.figures import Lead, spent
from qcogni.experiments.outside import compiled_rain, outside_course
from qcogni.experiments.plan import Plan
from qcogni.experiments.results import Entry, Grid, Reach, Search
from qcogni.experiments.summary import estimate, iqm
from qcogni.pipeline import learn_model
from qcogni.study.study import Study


def entry(steps, missed=0, walk=0):
    reaches = [Reach(n >= missed, count, 1, 1, 1) for n, count in enumerate(sorted(steps, reverse=True))]
    return Entry("agent", reaches, walk)


@pytest.mark.parametrize("size", [1, 3, 5, 10, 20])
def test_the_interquartile_mean_is_scipys(size):
    values = np.random.default_rng(size).lognormal(size=(4, size))
    assert iqm(values) == pytest.approx(stats.trim_mean(values, 0.25, axis=1))


def test_the_interval_is_scipys_percentile_bootstrap():
    values = np.random.default_rng(0).normal(size=20)
    theirs = stats.bootstrap(
        (values,), lambda x: stats.trim_mean(x, 0.25), method="percentile", n_resamples=3000, rng=0
    )
    assert estimate(values)[1:3] == pytest.approx(theirs.confidence_interval, abs=0.05)


def test_a_baseline_that_was_given_up_on_gives_bounds():
    ours = entry([100] * 4, walk=1900)
    assert spent(entry([5000] * 4, missed=4)) == "not within 5,000"
    assert spent(entry([1000, 3000, 5000, 5000], missed=2)) == "at least 4,000"
    assert spent(entry([1000, 1000, 1000, 5000], missed=1)) == "1,000"  # the miss is trimmed away
    assert str(Lead.of(ours, entry([5000] * 4, missed=4))) == "at least 50× fewer"
    assert str(Lead.of(ours, entry([1000] * 4), walk=True)) == "2.0× more"
    assert Lead.of(entry([5000] * 4, missed=4), entry([9000] * 4)).ratio == 0


def test_figures_in_words():
    assert [figures.duration(s) for s in (4.2e-5, 0.0123, 2, 618)] == [
        "42.0 µs",
        "12.3 ms",
        "2.00 s",
        "618 s",
    ]
    assert figures.growth({n: 3 * n**1.5 for n in (4, 16, 64)}) == pytest.approx(1.5)


def gymnasium_mean(agent, env):
    taxi, returns = gym.make("Taxi-v4").unwrapped, []
    for state in np.flatnonzero(taxi.initial_state_distrib):
        returns.append(0)
        for _ in range(200):
            _, state, reward, ended = taxi.P[state][agent.act(see(env.world, env.locate(state)))][0]
            returns[-1] += reward
            if ended:
                break
    return np.mean(returns)


def test_the_steps_reported_are_the_first_checkpoint_that_gymnasium_passes():
    course = taxi_course()
    model = learn_model(course.env)
    reach = course.reach(course.tabular(model.agent), 5000)
    before = [steps for steps in checkpoints(50, 5000, SPACING) if steps < reach.steps][-1]
    means = [
        gymnasium_mean(model.agent().train(course.env, 1000, most_steps=n), course.env)
        for n in (before, reach.steps)
    ]
    assert course.optimum == pytest.approx(7.93)
    assert reach.reached and means[0] < 0.99 * 7.93 <= means[1]
    missed = course.reach(course.tabular(lambda: model.agent("q-learning")), 300)
    assert (missed.reached, missed.steps) == (False, 300)


def test_scoring_between_episodes_changes_no_training():
    course = outside_course("rainy-taxi")
    agent_at = course.tabular(lambda: Agent("q-learning", course.env.task))
    agent = [agent_at(steps)[0] for steps in (300, 2500)][-1]
    course.score(agent)
    agent_at(4000)
    whole = Agent("q-learning", course.env.task).train(course.env, len(agent.episodes))
    assert 4000 <= agent.env_steps < 4200 and np.array_equal(agent.episodes, whole.episodes)


def test_the_compiled_rain_scores_as_its_own_episodes_do():
    course = compiled_rain()
    agent = Agent("q-learning", course.env.task).train(course.env, 8000)
    played = agent.score(course.env, np.tile(course.env.world.starts, (100, 1)))["return"]
    assert course.score(agent).mean_return == pytest.approx(played.mean(), abs=4 * stats.sem(played))


def test_each_ablation_takes_away_what_it_says():
    course = taxi_course()
    model = learn_model(course.env)
    for kept in ({"infer"}, {"prune"}, {"share"}, {"infer", "share"}, set()):
        rules = ablations.keeping(kept, model).shortcuts.rules
        has = {"infer": (rules.infer >= 0).any(), "prune": rules.pruned.any(), "share": rules.share.any()}
        assert {name for name in has if has[name]} == kept
    wrong = ablations.with_goals_swapped(model)
    assert set(wrong.network.structure.parents("delivered")) == {"at_pickup", "pickup"}
    assert not wrong.shortcuts.earned & {("share", "delivered"), ("infer", "delivered")}
    handed = ablations.handed_rules(model.task)
    assert np.array_equal(handed.pruned, model.shortcuts.rules.pruned) and (handed.infer < 0).all()
    unordered = ablations.unordered(model, None, 0).train(course.env, 300)
    assert unordered.learner.q.used[0] > 2 * 25 * 4  # more rows than (sub-goal, place, target) has
    assert (unordered.episodes["return"] >= -unordered.episodes["steps"]).all()  # it never misuses an action


def test_covering_a_ring_of_four_takes_the_known_time():
    # A 2 by 2 grid is a cycle, covered in n(n - 1)/2 = 6 moves; half of all actions hit the edge.
    assert np.mean([cover_steps(2, seed) for seed in range(1000)]) == pytest.approx(12, abs=0.8)


def test_every_search_and_q_cogni_find_the_manhattan_distance():
    for route, size in scale.searches(GridTaxiEnv(6), 6).values():
        assert size > 0
        for a, b in np.random.default_rng(0).integers(36, size=(30, 2)).tolist():
            found = route(a, b)
            assert (found[0], found[-1], len(found) - 1) == (a, b, abs(a // 6 - b // 6) + abs(a % 6 - b % 6))
    grid = scale.measure_grid(6, 20, Plan(False, Study(), {}, lambda _: None, [0]))
    assert grid.optimal_share == 1 and grid.train_steps >= 4 * 36
    table = np.zeros(1000)
    assert 8000 < scale.bytes_of((table, {"again": table})) < 9000


def test_training_pays_off_once_the_saved_time_exceeds_it():
    methods = {"qcogni": Search(1.0, 0), "slow": Search(3.0, 0), "fast": Search(0.5, 0)}
    grid = Grid(8, 1, 1.0, 9.0, 1, 1.0, methods)
    assert (grid.pays_off("slow"), grid.pays_off("fast")) == (6, None)


def test_trips_are_drawn_without_repeats_or_else_topped_up():
    study = Study()
    few = new_york.draw_trips(study.streets, study.trips, 0).table
    assert len(few) == 615 and few["pickup_time"].notna().sum() == study.trips.kept
    many = new_york.random_trips(study.streets, 2000, seed=1)
    many.table["metered_m"] = np.arange(2000.0)
    first, again, other = (
        new_york.draw_trips(study.streets, many, seed).table["metered_m"] for seed in (0, 0, 1)
    )
    assert first.nunique() == 615 and first.equals(again) and not first.equals(other)
