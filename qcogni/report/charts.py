"""The report's charts, as SVG that needs no script."""

import io

import pandas as pd
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from qcogni.palette import COLOURS
from qcogni.study.overview import METHODS
from qcogni.study.runs import AGENT_TITLES, Run, learning_curve


def curves(run: Run) -> Markup:
    axes = _axes("Episode (log scale)", f"Reward per episode ({run.reward_unit})")
    for trial in run.agents:
        curve = learning_curve(trial)
        axes.plot(
            curve["episode"], curve["return"], color=COLOURS[trial.kind], label=AGENT_TITLES[trial.kind]
        )
    if run.optimum is not None:
        axes.axhline(
            run.optimum, color=COLOURS["optimum"], linestyle="--", linewidth=1, label="Best possible (mean)"
        )
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    return _svg(axes)


def extra_distance(counts: pd.DataFrame) -> Markup:
    axes = _axes("Extra distance over the shortest route", "Trips")
    for shift, (method, label) in zip((-0.2, 0.2), METHODS.items(), strict=True):
        bars = axes.bar(
            [at + shift for at in range(len(counts))], counts[method], 0.4, color=COLOURS[method], label=label
        )
        axes.bar_label(bars, fmt="{:,.0f}")
    axes.set_xticks(range(len(counts)), counts.index)
    return _svg(axes)


def _axes(x: str, y: str) -> Axes:
    axes = Figure((9, 3.2), layout="constrained").add_subplot(xlabel=x, ylabel=y)
    axes.spines[["top", "right"]].set_visible(False)
    axes.yaxis.set_major_formatter("{x:,.0f}")
    axes.locator_params("y", integer=True)
    return axes


def _svg(axes: Axes) -> Markup:
    axes.legend(frameon=False, ncols=5, loc="lower center", bbox_to_anchor=(0.5, 1))
    text = io.StringIO()
    assert isinstance(axes.figure, Figure)
    axes.figure.savefig(text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return Markup(text.getvalue()[text.getvalue().index("<svg") :])
