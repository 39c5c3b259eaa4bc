"""The Training page's settings, and the run under way."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from qcogni.agents import deep
from qcogni.agents.settings import AGENTS, Settings
from qcogni.study.curves import Axis
from qcogni.study.environments import ENVIRONMENTS
from qcogni.study.runs import AGENT_TITLES, Run, Training
from qcogni.study.study import Study
from qcogni.ui import session
from qcogni.ui.frame import working
from qcogni.ui.jobs import Job
from qcogni.ui.run_results import curves
from qcogni.ui.text import plain

_WATCH_S = 6.0
#: Each setting's label, least and greatest value, and help.
_TUNING = {
    "learning_rate": (
        "Learning rate",
        0.01,
        1.0,
        "How far each step moves a Q-value. Left empty it is 1, or 0.2 where moves are random.",
    ),
    "epsilon": ("First exploration", 0.0, 1.0, "The chance of a random action at the start."),
    "epsilon_min": ("Least exploration", 0.0, 1.0, "The chance of a random action never falls below this."),
    "epsilon_decay": (
        "Exploration decay",
        0.0,
        1.0,
        "The chance of a random action is multiplied by this at each step.",
    ),
    "discount": (
        "Discount",
        0.0,
        1.0,
        "How much later rewards count. Leave it empty for the environment's own.",
    ),
    "initial_value": (
        "Untried value",
        -1e9,
        1e9,
        "What an untried action is taken to be worth. More explores more.",
    ),
}


def choose_agents() -> list[str]:
    offered = AGENT_TITLES if deep.installed() else AGENTS
    more = "They use neural networks." if deep.installed() else f"To add them: `{deep.HOW_TO_INSTALL}`"
    return st.multiselect(
        "Agents",
        list(offered),
        ["qcogni", "q-learning"],
        offered.__getitem__,
        key="agents",
        persist_state="session",
        help="Algorithm 2 as printed follows the paper to the letter. Q-learning has no causal model, and nor "
        f"have Double DQN and PPO. {more}",
    )


def objection(env: str, kinds: Sequence[str]) -> str | None:
    """Why these agents cannot start in ``env``, if there is a reason."""
    if not kinds:
        return "Choose at least one agent to train."
    if env not in ENVIRONMENTS and set(kinds) & set(deep.DEEP_AGENTS):
        return "Double DQN and PPO train only on the street map, Taxi-v4 and the taxi grid."
    return None


def advanced_settings() -> None:
    choices = session.choices()
    with st.expander("Advanced"):
        st.caption(
            "These apply on every page. The rates steer Q-learning, and Q-Cogni only where it has lost sharing. "
            "Double DQN and PPO keep their own settings."
        )
        *cells, last, _ = *st.columns(4), *st.columns(4)
        for cell, (name, (label, least, most, help_)) in zip(cells, _TUNING.items(), strict=True):

            def store(value: float | None, name: str = name) -> None:
                change: dict[str, Any] = {name: getattr(Settings, name) if value is None else value}
                session.update(settings=replace(session.choices().settings, **change))

            value = getattr(choices.settings, name)
            least = least if value is None else min(least, float(value))
            bound = session.bind(name, value, store)
            cell.number_input(
                label, least, most, None, 0.01, "%.4g", help=help_, placeholder="default", **bound
            )
        last.number_input(
            "Seed",
            0,
            max(2**31 - 1, choices.seed),
            help="The same seed gives the same walk, the same drawn trip ends and the same training.",
            **session.bind("seed", choices.seed, lambda seed: session.update(seed=seed)),
        )


def start(study: Study, env: str, kinds: list[str], episodes: int, seeds: int, *, watch: bool) -> None:
    with working("Fitting the causal model."):
        training = Run.prepare(study, env, kinds, episodes, seeds)
    training.run = replace(training.run, number=1 + max((run.number for run in session.runs()), default=0))
    job = Job(lambda job: training.train(study, job.stop, at_least_s=_WATCH_S * watch))
    st.session_state["training"] = training, job


def under_way() -> tuple[Training, Job[Run]] | None:
    """The run in training. One that has ended joins the session's runs."""
    current: tuple[Training, Job[Run]] | None = st.session_state.get("training")
    if current and current[1].done.is_set():
        _, job = st.session_state.pop("training")
        if job.error:
            st.error(plain(job.error))
        else:
            session.set_runs((*session.runs(), job.result))
        return None
    return current


@st.fragment(run_every=0.5)
def live(training: Training, job: Job[Run], earlier: Sequence[Run], axis: Axis, smoothing: float) -> None:
    if job.done.is_set():
        st.rerun()
    run = training.run
    played = max(len(trial.steps) for trial in run.trials)
    if job.stop.is_set() or played == run.episodes:
        text = "Scoring what has been learnt."
    elif played:
        text = f"Episode {played:,} of {run.episodes:,}"
    else:
        text = "Starting. The very first run compiles the learner."
    st.progress(played / run.episodes, text)
    curves([*earlier, run], axis, smoothing)
