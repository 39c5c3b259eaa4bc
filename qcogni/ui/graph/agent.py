"""What the graph does to the agent: its shortcuts in words, and a short training run before and after."""

import math
from dataclasses import replace
from functools import lru_cache
from typing import Any

import pandas as pd
import streamlit as st

from qcogni.palette import COLOURS
from qcogni.pipeline import CausalModel
from qcogni.routing.evaluation import Score
from qcogni.study.consequence import Consequence, consequence
from qcogni.study.knowledge import Knowledge
from qcogni.study.study import Study
from qcogni.ui import session
from qcogni.ui.charts import reward_chart
from qcogni.ui.graph.bench import Bench
from qcogni.ui.jobs import Job
from qcogni.ui.text import plain
from qcogni.words import counted, listed, share

_SHORTCUTS = {
    "infer": "acting at once",
    "prune": "skipping useless actions",
    "share": "sharing what it learns",
}
_COLOURS = {"Before": COLOURS["dijkstra"], "Now": COLOURS["qcogni"]}
_PATIENCE_S = 0.03  # many runs end sooner, and then the page need not run again for them


class AgentView:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.now = self._model(bench.knowledge)
        self.before = self._model(last.knowledge) if bench.before and (last := bench.history.last) else None

    def kept(self) -> str:
        """As in "4 of its 6 shortcuts"."""
        earned, possible = len(self.now.shortcuts.earned), len(self.now.shortcuts.summary)
        if earned == possible:
            return f"all {possible} of its shortcuts"
        return f"{earned or 'none'} of its {possible} shortcuts"

    def changes(self) -> None:
        was, now = (self.before or self.now).shortcuts.earned, self.now.shortcuts.earned
        goals: dict[tuple[str, str], list[str]] = {}
        for verb, changed in (("loses", was - now), ("gains", now - was)):
            for goal in self.now.task.goal_names:
                if kinds := listed(words for kind, words in _SHORTCUTS.items() if (kind, goal) in changed):
                    goals.setdefault((verb, kinds), []).append(self.bench.source.quoted(goal))
        lines = [
            f"**The agent {verb}** {kinds}, for {plain(listed(names))}."
            for (verb, kinds), names in goals.items()
        ]
        same = (
            "**The agent keeps** the shortcuts it had." if self.before else "**How the agent learns with it**"
        )
        st.markdown("  \n".join(lines) or same)

    def learning(self) -> None:
        models = {"Before": self.before, "Now": self.now}
        jobs = {label: self._job(model) for label, model in models.items() if model}
        runs = {}
        for label, job in jobs.items():
            if not job.done.wait(_PATIENCE_S):
                self.bench.await_(job)
                with st.container(height=380, border=False):
                    st.caption("Training the agent… The very first time, this also compiles it.")
                return
            if not job.result:
                st.warning(f"The agent could not be trained. {plain(job.error)}")
                return
            runs[label] = job.result
        now, task = runs["Now"], self.now.task
        # Where chance plays a part, a policy is optimal from every start or from hardly any.
        by_share = not task.random and not math.isnan(now.final.optimal_share)
        table = {
            f':color[━]{{foreground="{_COLOURS[label]}"}}\N{NO-BREAK SPACE}{label}': _scores(
                run, task.reward_unit, by_share
            )
            for label, run in runs.items()
        }
        st.table(pd.DataFrame(table), border="horizontal", alt="How well the agent learns, before and now")
        st.vega_lite_chart(spec=_chart(tuple(runs.items()), task.reward_unit), key="learning curves")
        notes = [f"Simulated training in {plain(task.title)}, with one seed."]
        if now.optimum is not None:
            notes.append(f"The dashed line is the best possible mean reward, {_reward(now.optimum)}.")
        notes += [
            f"“{label}” reached its limit at {counted(run.episodes, 'episode')}, where it scored "
            f"{_score(run.final, by_share)}."
            for label, run in runs.items()
            if None in run.scores.values()
        ]
        st.caption(" ".join(notes))

    def offer_graph(self) -> None:
        """If the agents on the other pages use another source's graph, say so, and offer this one."""
        study, name = self.bench.study, self.bench.name
        if (used := study.graph_source(name)) != name:
            title = plain(study.sources.get(used, used))
            st.warning(f"Training and Routes use the graph from {title}, so edits here do not reach them.")
            st.button(
                "Use this graph for them",
                "use graph",
                "The taxis share one graph, which is refitted to wherever they drive.",
                lambda: session.update(graph_from=name),
            )

    def shortcuts(self) -> None:
        st.caption(
            "The agent is given none of these. The graph and its probability tables must earn each one."
        )
        was = (self.before or self.now).shortcuts.earned
        status = {
            (True, True): ":green-badge[kept]",
            (False, True): ":green-badge[gained]",
            (True, False): ":red-badge[lost]",
            (False, False): ":gray-badge[not earned]",
        }
        rows = [
            {
                "Sub-goal": plain(self.bench.source.label(shortcut.goal)),
                "Shortcut": _SHORTCUTS[shortcut.kind].capitalize(),
                "Status": status[(shortcut.kind, shortcut.goal) in was, shortcut.earned],
                "Why": plain(self.bench.source.spoken(shortcut.reason)),
            }
            for shortcut in self.now.shortcuts.summary
        ]
        st.table(pd.DataFrame(rows), hide_index=True, border="horizontal", alt="The agent's shortcuts")

    def _model(self, knowledge: Knowledge) -> CausalModel:
        name = self.bench.name
        return Study(replace(self.bench.study.choices, knowledge={name: knowledge}, graph_from=name)).model(
            name
        )

    def _job(self, model: CausalModel) -> Job[Consequence]:
        study, name = self.bench.study, self.bench.name
        # Graphs that earn the same rules train the same agent.
        choices, rules = study.choices, tuple(part.tobytes() for part in model.shortcuts.rules)
        key = self.bench.source, rules, choices.data, choices.trip_filter, choices.settings, choices.seed
        return self.bench.job(key, lambda job: consequence(study, name, model, lambda: not job.stop.is_set()))


@lru_cache(maxsize=16)
def _chart(runs: tuple[tuple[str, Consequence], ...], unit: str) -> dict[str, Any]:
    now = runs[-1][1]
    curves = {label: (_COLOURS[label], run.curve) for label, run in runs}
    chart = reward_chart(
        curves, math.nan if now.optimum is None else now.optimum, unit, max(now.scores), height=240
    )
    for layer in chart.layer:  # the table's headings are the legend
        layer.encoding.color["legend"] = None
    return dict(chart.configure_axisX(grid=False).to_dict(validate=False))


def _scores(run: Consequence, unit: str, by_share: bool) -> dict[str, str]:
    what = "Optimal routes" if by_share else "Mean reward"
    return {
        f"{what} after {mark:,} episodes": _score(score, by_share) for mark, score in run.scores.items()
    } | {
        f"Mean reward in training ({plain(unit)})": _reward(run.mean_return),
        "Steps in training": f"{run.steps:,}",
    }


def _score(score: Score | None, by_share: bool) -> str:
    return "–" if not score else share(score.optimal_share) if by_share else _reward(score.mean_return)


def _reward(value: float) -> str:
    return f"{value:,.{0 if abs(value) >= 100 else 2}f}".replace("-", "−")
