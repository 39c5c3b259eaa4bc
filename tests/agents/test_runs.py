import threading
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from qcogni.errors import InputError
from qcogni.study.curves import band, episode_rows, score_rows
from qcogni.study.runs import Run
from qcogni.study.study import Study

STUDY = Study()


@pytest.fixture(scope="module")
def run():
    return Run.prepare(STUDY, "taxi", ["qcogni", "q-learning"], 80, 3).train(STUDY)


def test_each_trial_is_what_that_agent_does_alone(run):
    assert [(trial.kind, trial.seed) for trial in run.trials] == [
        (k, s) for k in ("qcogni", "q-learning") for s in range(3)
    ]
    for trial in run.trials:
        alone = STUDY.model("taxi").agent(trial.kind, seed=trial.seed).train(STUDY.env("taxi"), 80)
        assert np.array_equal(trial.episodes, alone.episodes)
        assert (np.diff(trial.seconds) >= 0).all()
    assert (run.optimum, run.scores[0].optimal_share) == (pytest.approx(7.93), 1)


@pytest.mark.parametrize("smoothing", [0, 0.25, 0.5])
@pytest.mark.parametrize(
    ("axis", "column"),
    [
        ("episodes", "episode"),
        ("steps", "steps_so_far"),
        ("steps with walk", "both"),
        ("seconds", "seconds_so_far"),
    ],
)
def test_a_band_can_be_worked_out_from_the_exported_episodes(run, axis, column, smoothing):
    table = pd.DataFrame(episode_rows([run])).eval("both = steps_so_far + walk_steps")
    for kind, rows in table.groupby("agent"):
        assert set(rows["walk_steps"]) == {20_000 if kind == "qcogni" else 0}
        curve = band(run, kind, axis, smoothing)
        assert curve["x"].iloc[-1] == pytest.approx(rows[column].max())
        for x, mean, low, high in curve.iloc[::13].to_numpy():
            seeds = rows[rows[column] <= x].groupby("seed")["return"]
            values = [seen.tail(max(1, int(len(seen) * smoothing))).mean() for _, seen in seeds]
            assert (len(values), mean, low, high) == pytest.approx(
                (3, np.mean(values), min(values), max(values))
            )


def test_a_run_stopped_at_once_is_still_scored_and_drawn():
    stop = threading.Event()
    stop.set()
    run = Run.prepare(STUDY, "taxi", ["qcogni"], 100).train(STUDY, stop)
    assert [(row["episodes"], row["ending"]) for row in score_rows([run])] == [(0, "stopped")]
    assert band(run, "qcogni", "seconds", 0.25).empty


def test_a_run_too_large_or_damaged_is_refused(run):
    with pytest.raises(InputError, match="Ask for fewer"):
        Run.prepare(STUDY, "taxi", ["qcogni"], 1_000_000, 3)
    trial = run.trials[0]
    for change in (
        {"kind": "x"},
        {"steps": trial.steps[1:]},
        {"returns": trial.returns * np.inf},
        {"optimal_share": 2},
    ):
        with pytest.raises(InputError, match="damaged"):
            replace(trial, **change)
    with pytest.raises(InputError, match="damaged"):
        replace(run, trials=())
