"""The parts of the Training page."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from qcogni.agents.agent import ENDINGS
from qcogni.agents.settings import AGENTS
from qcogni.palette import COLOURS
from qcogni.study.runs import Run, Training, learning_curve
from qcogni.study.study import Study, changed
from qcogni.ui import session
from qcogni.ui.charts import reward_chart
from qcogni.ui.frame import working
from qcogni.ui.jobs import Job
from qcogni.ui.text import counted, plain, share

_WATCH_S = 6.0
_TUNING = {
    "learning_rate": (
        "Learning rate",
        0.01,
        "How far each step moves a Q-value. 1 suits a world with no chance in it.",
    ),
    "epsilon": ("First exploration rate", 0.0, "The chance of a random action at the start."),
    "epsilon_min": ("Least exploration rate", 0.0, "The chance of a random action never falls below this."),
    "epsilon_decay": (
        "Exploration decay",
        0.0,
        "The chance of a random action is multiplied by this at each step.",
    ),
    "discount": ("Discount", 0.0, "How much later rewards count. Leave it empty for the environment's own."),
}


def advanced_settings() -> None:
    choices = session.choices()
    with st.expander("Advanced"):
        st.caption(
            "These apply on every page. The rates steer Q-learning, and Q-Cogni only where it has lost sharing."
        )
        *columns, last = st.columns(len(_TUNING) + 1)
        for column, (name, (label, least, help_)) in zip(columns, _TUNING.items(), strict=True):

            def store(value: float | None, name: str = name) -> None:
                change: dict[str, Any] = {name: value}
                if value is not None or name == "discount":
                    session.update(settings=replace(session.choices().settings, **change))

            bound = session.bind(name, getattr(choices.settings, name), store)
            column.number_input(
                label, least, 1.0, None, 0.01, "%.4g", help=help_, placeholder="default", **bound
            )
        last.number_input(
            "Seed",
            0,
            2**31 - 1,
            help="The same seed gives the same walk, the same drawn trip ends and the same training.",
            **session.bind("seed", choices.seed, lambda seed: session.update(seed=seed)),
        )


def start(study: Study, env: str, kinds: list[str], episodes: int, *, watch: bool) -> None:
    with working("Fitting the causal model."):
        run = Run.prepare(study, env, kinds, episodes)
    st.session_state["training"] = (
        run,
        Job(lambda job: run.train(study, job.stop, at_least_s=_WATCH_S * watch)),
    )


def under_way() -> tuple[Training, Job[Run]] | None:
    """The run in training. One that has ended joins the session's runs."""
    training: tuple[Training, Job[Run]] | None = st.session_state.get("training")
    if training and training[1].done.is_set():
        run, job = st.session_state.pop("training")
        if job.error:
            st.error(plain(job.error))
        else:
            session.set_runs((*session.runs(), run.run))
        return None
    return training


@st.fragment(run_every=0.4)
def live(training: Training, job: Job[Run]) -> None:
    run = training.run
    if job.done.is_set():
        st.rerun()
    played = min(len(agent.episodes) for agent in run.agents)
    text = (
        f"Episode {played:,} of {run.episodes:,}"
        if played
        else "Starting. The very first run compiles the learner."
    )
    st.progress(played / run.episodes, text)
    _curves(run)


def result(run: Run, study: Study) -> None:
    if parts := changed(run.basis, study.basis(run.env)):
        st.warning(
            f"This run is stale: you have changed {parts} since. Press Start to train again.",
            icon=":material/update:",
        )
    st.markdown(
        f"In {plain(run.title)}: "
        + "; ".join(
            f"**{AGENTS[agent.kind]}** takes the best possible route from **{share(score.optimal_share)}** of starts "
            f"after {counted(len(agent.episodes), 'episode')}"
            for agent, score in zip(run.agents, run.scores, strict=True)
        )
        + "."
    )
    _curves(run)
    rows = [
        {
            "Agent": AGENTS[agent.kind],
            "Optimal": share(score.optimal_share),
            "Delivers": share(score.delivered_share),
            f"Mean reward ({run.reward_unit})": f"{score.mean_return:,.2f}",
            "Steps": f"{agent.env_steps:,}",
            "With the discovery walk": f"{agent.env_steps + run.walk_steps * (agent.kind != 'q-learning'):,}",
            "Training time": f"{agent.train_seconds * 1000:,.1f} ms",
            "Ended because": ENDINGS[agent.ending or "stopped"],
        }
        for agent, score in zip(run.agents, run.scores, strict=True)
    ]
    st.table(pd.DataFrame(rows), hide_index=True, border="horizontal")
    starts = f"{run.exam_starts:,} sampled" if run.exam_sampled else f"all {run.exam_starts:,}"
    st.caption(
        f"The table scores each agent with exploration off, from {starts} starts, where the best possible mean "
        f"reward is {run.optimum:,.2f}. All driving is simulated. Training time leaves out pauses."
    )


def _curves(run: Run) -> None:
    curves = {AGENTS[agent.kind]: (COLOURS[agent.kind], learning_curve(agent)) for agent in run.agents}
    st.altair_chart(reward_chart(curves, run.optimum or 0, run.reward_unit, run.episodes), key="curves")
    st.caption(
        "Later points average more episodes. A single short trip can beat the line, which is a mean over all starts."
    )
