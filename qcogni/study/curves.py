"""Runs as tables: smoothed curves with a band over seeds, and every episode for export."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from qcogni.agents.settings import AGENTS
from qcogni.study.runs import Run, Trial, uses_walk

Axis = Literal["episodes", "steps", "steps with walk", "seconds"]
EPISODE_COLUMNS = (
    *("run", "environment", "agent", "seed", "episode", "return", "steps", "success"),
    *("steps_so_far", "walk_steps", "seconds_so_far"),
)
_POINTS = 120


def walk_steps(run: Run, kind: str) -> int:
    """The steps of discovery that an agent's learning rests on."""
    return run.walk_steps if uses_walk(kind) else 0


def band(run: Run, kind: str, axis: Axis, smoothing: float) -> pd.DataFrame:
    """One agent's returns along ``axis``: their ``mean``, ``low`` and ``high`` over seeds.

    At each ``x``, a seed's value is its mean over the latest ``smoothing`` share of the episodes that it had
    finished, and over at least one. A seed that has ended keeps its last value.
    """
    trials = [trial for trial in run.by_agent[kind] if len(trial.steps)]
    ends = [_ends(trial, axis, walk_steps(run, kind)) for trial in trials]
    if not trials:
        return pd.DataFrame(columns=["x", "mean", "low", "high"], dtype=float)
    first = max(1e-6, *(end[0] for end in ends))
    x = np.geomspace(first, max(first, *(end[-1] for end in ends)), _POINTS)
    x = np.unique(x if axis == "seconds" else x.round())
    values = np.empty((len(trials), len(x)))
    for row, (trial, end) in enumerate(zip(trials, ends, strict=True)):
        done = np.searchsorted(end, x, side="right")
        window = np.maximum(1, (done * smoothing).astype(int))
        total = np.concatenate([[0], np.cumsum(trial.returns)])
        values[row] = (total[done] - total[done - window]) / window
    return pd.DataFrame(
        {"x": x, "mean": values.mean(axis=0), "low": values.min(axis=0), "high": values.max(axis=0)}
    )


def episode_rows(runs: Sequence[Run]) -> Iterator[dict[str, Any]]:
    """Every training episode, under `EPISODE_COLUMNS`."""
    for run in runs:
        for trial in run.trials:
            arrays = trial.returns, trial.steps, trial.delivered, np.cumsum(trial.steps), trial.seconds
            walk = walk_steps(run, trial.kind)
            for episode, (*outcome, seconds) in enumerate(zip(*(a.tolist() for a in arrays), strict=True), 1):
                values = run.number, run.title, trial.kind, trial.seed, episode, *outcome, walk, seconds
                yield dict(zip(EPISODE_COLUMNS, values, strict=True))


def score_rows(runs: Sequence[Run]) -> Iterator[dict[str, Any]]:
    """Each trial's greedy policy, with the settings behind it."""
    for run in runs:
        for trial in run.trials:
            yield {
                "run": run.number,
                "environment": run.title,
                "agent": trial.kind,
                "seed": trial.seed,
                "episodes": len(trial.steps),
                "steps": trial.env_steps,
                "walk_steps": walk_steps(run, trial.kind),
                "train_seconds": trial.train_seconds,
                "ending": trial.ending,
                "mean_return": trial.mean_return,
                "optimal_return": run.optimum,
                "reward_unit": run.reward_unit,
                "optimal_share": trial.optimal_share,
                "success_share": trial.delivered_share,
                **{
                    name: value if trial.kind in AGENTS else None
                    for name, value in vars(run.settings).items()
                },
            }


def _ends(trial: Trial, axis: Axis, walk: int) -> NDArray[Any]:
    if axis == "episodes":
        return np.arange(1, len(trial.steps) + 1)
    if axis == "seconds":
        return trial.seconds
    return np.maximum(1, np.cumsum(trial.steps) + (walk if axis == "steps with walk" else 0))
