"""Finished runs on the Training page: the answer, the curves, the scores and the exports."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from statistics import fmean

import pandas as pd
import streamlit as st

from qcogni.agents.settings import ENDINGS, Settings
from qcogni.errors import InputError
from qcogni.routing.evaluation import PLAYED_EPISODES
from qcogni.storage.exports import csv_bytes, csv_chunks
from qcogni.storage.project import MOST_RUNS
from qcogni.study.curves import EPISODE_COLUMNS, Axis, episode_rows, score_rows, walk_steps
from qcogni.study.environments import ENVIRONMENTS
from qcogni.study.runs import AGENT_TITLES, Run, Trial
from qcogni.study.study import Study, changed
from qcogni.ui.charts import runs_chart
from qcogni.ui.text import plain
from qcogni.words import counted, listed, share

_AXES: dict[Axis, str] = {
    "episodes": "Episodes",
    "steps": "Steps",
    "steps with walk": "Steps with the walk",
    "seconds": "Seconds",
}


def view_controls(runs: Sequence[Run], shown_by_default: int) -> tuple[list[Run], Axis, float]:
    """Which of ``runs`` to draw, along which axis, and with how much smoothing."""
    numbers = [run.number for run in runs]
    with st.container(horizontal=True, gap="large"):
        axis = st.segmented_control(
            "Measure experience in",
            list(_AXES),
            default="episodes",
            required=True,
            format_func=_AXES.__getitem__,
            key="axis",
            persist_state="session",
            help="A step is one action. The walk is the random walk that discovers the causal graph. "
            "Seconds are processor time in training, without the walk and the pauses.",
        )
        smoothing = st.slider(
            "Smoothing",
            0,
            50,
            25,
            5,
            "%d%%",
            "smoothing",
            "Each point averages this share of the episodes so far: the latest ones.",
            width=170,
            persist_state="session",
        )
        chosen = numbers and st.pills(
            "Runs to overlay",
            numbers,
            selection_mode="multi",
            default=numbers[-shown_by_default:],
            format_func="Run {}".format,
            key=f"runs {numbers} {shown_by_default}",
            persist_state="session",
            help=f"This environment's runs, among the last {MOST_RUNS} that are kept.",
        )
    return [run for run in runs if run.number in chosen], axis, smoothing / 100


def curves(runs: Sequence[Run], axis: Axis, smoothing: float) -> None:
    st.altair_chart(runs_chart(runs, axis, smoothing), key="curves")
    notes = ["Rewards are those earned while learning, exploration included."]
    if any(len(run.trials) > len(run.by_agent) for run in runs):
        notes.append("A line is the mean over seeds, and its band runs from the worst seed to the best.")
        notes += ["A seed that has finished keeps its last value."] * (axis != "episodes")
    if any(run.random and "qcogni" in run.by_agent for run in runs):
        notes.append(
            "Moves are random here, so Q-Cogni spends its first episodes measuring each one many times."
        )
    if any(run.optimum is not None and run.exam_starts > 1 for run in runs):
        notes.append("An easy episode can beat “Best possible”, which is a mean over all starts.")
    st.caption(" ".join(notes))


def results(runs: Sequence[Run], study: Study) -> None:
    """``runs`` are those of one environment, oldest first."""
    top = st.container()
    shown, axis, smoothing = view_controls(runs, 2)
    if not shown:
        st.info("Choose a run to show.")
        return
    latest = shown[-1]
    if parts := _stale(latest, study):
        top.warning(
            f"Run {latest.number} is stale: you have changed {parts} since. Press Start to train again.",
            icon=":material/update:",
        )
    top.markdown(answer(latest))
    curves(shown, axis, smoothing)
    rows = [_row(run, kind) for run in reversed(shown) for kind in run.by_agent]
    table = pd.DataFrame(rows).dropna(axis=1, how="all").fillna("–")
    st.table(table, hide_index=True, border="horizontal")
    st.caption("  \n".join([_method(latest), *(_about(run, latest) for run in reversed(shown))]))
    _exports(shown)


def answer(run: Run) -> str:
    by_share = not run.random and run.exam_starts > 1 and all(t.optimal_share is not None for t in run.trials)
    played = {kind: round(fmean(len(t.steps) for t in trials)) for kind, trials in run.by_agent.items()}
    alike = len(set(played.values())) == 1
    parts: list[str] = []
    for kind, trials in run.by_agent.items():
        if by_share:
            optimal = f"from **{share(fmean(trial.optimal_share or 0 for trial in trials))}**"
            feat = optimal if parts else f"takes the best possible route {optimal} of starts"
        else:
            reward = f"**{_reward(fmean(trial.mean_return for trial in trials), run)}**"
            feat = f"earns {reward}" if parts else f"earns {reward} {plain(run.reward_unit)} an episode"
        after = "" if alike else f" after {counted(played[kind], 'episode')}"
        parts.append(f"**{AGENT_TITLES[kind]}** {feat}{after}")
    opening = f"After {counted(max(played.values()), 'episode')} in" if alike else "In"
    best = "" if by_share or run.optimum is None else f" The best possible is {_reward(run.optimum, run)}."
    return f"{opening} {plain(run.title)}, {listed(parts)}.{best}"


def _stale(run: Run, study: Study) -> str:
    try:
        return changed(run.basis, study.basis(run.env))
    except InputError:  # a run outlives the data, or the environment, that it was made with
        return "the environment"


def _reward(value: float, run: Run) -> str:
    size = abs(value if run.optimum is None else run.optimum)
    return f"{value:,.{3 if size < 1 else 2 if size < 100 else 0}f}".replace("-", "−")


def _row(run: Run, kind: str) -> dict[str, str | None]:
    trials = run.by_agent[kind]

    def over_seeds(value: Callable[[Trial], float], text: Callable[[float], str]) -> str:
        values = [value(trial) for trial in trials]
        low, high = text(min(values)), text(max(values))
        return low if low == high else f"{text(fmean(values))} :gray[({low} to {high})]"

    steps, seconds = fmean(t.env_steps for t in trials), fmean(t.train_seconds for t in trials)
    has_share = not run.random and all(trial.optimal_share is not None for trial in trials)
    return {
        "Run": str(run.number),
        "Agent": AGENT_TITLES[kind],
        "Optimal": over_seeds(lambda t: t.optimal_share or 0, share) if has_share else None,
        "Succeeds": over_seeds(lambda t: t.delivered_share, share),
        f"Mean reward ({plain(run.reward_unit)})": over_seeds(
            lambda t: t.mean_return, lambda v: _reward(v, run)
        ),
        "Steps": f"{steps:,.0f}",
        "With the walk": f"{steps + walk_steps(run, kind):,.0f}",
        "Training time": f"{seconds:,.1f} s" if seconds >= 1 else f"{seconds * 1000:.1f} ms",
        "Ended early": listed({ENDINGS[t.ending]: 0 for t in trials if t.ending != "episodes"}) or None,
    }


def _method(run: Run) -> str:
    starts = f"{run.exam_starts:,} sampled starts" if run.exam_sampled else f"all {run.exam_starts:,} starts"
    best = (
        "the best possible reward is not known"
        if run.optimum is None
        else f"the best possible mean reward is {_reward(run.optimum, run)}"
    )
    played = "qcogni-printed" in run.by_agent and run.env not in ENVIRONMENTS and not run.exam_sampled
    but = f" (Algorithm 2 as printed: {PLAYED_EPISODES} sampled episodes)" if played else ""
    return (
        f"The table scores each agent with exploration off, from {starts if run.exam_starts > 1 else 'the one start'}"
        f"{but}, where {best}. Figures are means over seeds, with any range in brackets. All of it is simulated. "
        "The Evidence page compares agents after tuning."
    )


def _about(run: Run, latest: Run) -> str:
    seeds = sorted({trial.seed for trial in run.trials})
    tuned = [
        f"{field.name.replace('_', ' ')} {value:g}"
        for field in fields(Settings)
        if (value := getattr(run.settings, field.name)) != field.default
    ]
    facts = [
        plain(run.title),
        counted(run.episodes, "episode"),
        f"seed {seeds[0]}" if len(seeds) == 1 else f"seeds {seeds[0]} to {seeds[-1]} on one walk",
        *(tuned or ["default settings"]),
    ]
    parts = changed(run.basis, latest.basis)
    return f"**Run {run.number}:** {', '.join(facts)}." + (
        f" It differs from run {latest.number} in {plain(parts)}." if parts else ""
    )


def _exports(runs: Sequence[Run]) -> None:
    files: dict[str, tuple[str, Callable[[], bytes]]] = {
        "Episodes": (
            "Every training episode of the runs shown, not smoothed.",
            lambda: b"".join(csv_chunks(episode_rows(runs), EPISODE_COLUMNS)),
        ),
        "Scores": (
            "A row for each agent and seed of the runs shown, with its settings.",
            lambda: csv_bytes(pd.DataFrame(score_rows(runs))),
        ),
    }
    with st.container(horizontal=True):
        for name, (help_, make) in files.items():
            file = f"qcogni-{name.lower()}.csv"
            st.download_button(
                f"{name} as CSV", make, file, "text/csv", file, help_, "ignore", icon=":material/download:"
            )
