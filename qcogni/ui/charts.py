"""Learning curves."""

from collections.abc import Mapping, Sequence

import altair as alt
import pandas as pd

from qcogni.palette import COLOURS
from qcogni.study.curves import Axis, band
from qcogni.study.runs import AGENT_TITLES, Run

_BEST = "Best possible (mean)"
_AXES: dict[Axis, str] = {
    "episodes": "Episodes",
    "steps": "Steps",
    "steps with walk": "Steps, with the discovery walk",
    "seconds": "Seconds of training",
}
_DASHES = [[1, 0], [7, 4], [2, 3], [12, 3, 2, 3], [16, 6], [4, 7], [8, 3, 2, 3, 2, 3], [1, 6], [22, 3]]


def reward_chart(
    curves: Mapping[str, tuple[str, pd.DataFrame]],
    optimum: float,
    unit: str,
    episodes: int,
    *,
    height: int = 380,
) -> alt.LayerChart | alt.FacetChart:
    """``curves`` maps a label to a colour and a `learning_curve`. The optimum is a dashed line."""
    colour = _colour({label: c for label, (c, _) in curves.items()} | {_BEST: COLOURS["optimum"]})
    y = alt.Y("return:Q", title=f"Reward per episode ({unit})", scale=alt.Scale(zero=False))
    lines = (
        alt.Chart(pd.concat([curve.assign(label=label) for label, (_, curve) in curves.items()]))
        .mark_line(strokeWidth=2.5)
        .encode(
            alt.X(
                "episode:Q",
                title="Episode (log scale)",
                scale=alt.Scale(type="log", domain=[1, max(episodes, 2)], nice=False),
            ),
            y,
            colour,
            tooltip=[
                alt.Tooltip("label:N", title="Agent"),
                alt.Tooltip("episode:Q", title="Episode", format=","),
                alt.Tooltip("return:Q", title="Mean reward", format=",.1f"),
                alt.Tooltip("span:Q", title="Episodes in this mean", format=","),
            ],
        )
    )
    line = alt.Chart(pd.DataFrame({"return": [optimum], "label": [_BEST]})).mark_rule(
        strokeDash=[6, 4], strokeWidth=1.5
    )
    return alt.layer(line.encode(y, colour), lines).properties(height=height)


def runs_chart(runs: Sequence[Run], axis: Axis, smoothing: float) -> alt.LayerChart | alt.FacetChart:
    """A colour for each agent and a dash for each run, the latest solid. Bands span the seeds."""
    names = {run.number: f"Run {run.number}" for run in reversed(runs)}
    colours = {AGENT_TITLES[kind]: COLOURS[kind] for run in runs for kind in run.by_agent}
    best = pd.DataFrame(
        [(run.optimum, _BEST, names[run.number]) for run in runs if run.optimum is not None],
        columns=["mean", "label", "run"],
    )
    data = pd.concat(
        band(run, kind, axis, smoothing).assign(label=AGENT_TITLES[kind], run=names[run.number])
        for run in runs
        for kind in run.by_agent
    )
    reach = {"domain": [1, max(2, *(run.episodes for run in runs))]} if axis == "episodes" else {}
    amount = ".3~r" if axis == "seconds" else ",.0f"
    x = alt.X(
        "x:Q",
        title=f"{_AXES[axis]} (log scale)",
        scale={"type": "log", "nice": False, **reach},
        axis={"format": amount, "tickCount": 5, "grid": False},
    )
    title = f"Reward per episode ({runs[-1].reward_unit})"
    y = alt.Y("mean:Q", title=title, scale={"zero": False})
    colour = _colour(colours | ({_BEST: COLOURS["optimum"]} if len(best) else {}))
    legend = {"title": None, "orient": "top", "symbolStrokeColor": COLOURS["optimum"], "symbolSize": 700}
    dash = alt.StrokeDash(
        "run:N",
        scale={"domain": list(names.values()), "range": _DASHES},
        legend=legend if len(runs) > 1 else None,
    )
    tooltip = [
        alt.Tooltip("label:N", title="Agent"),
        alt.Tooltip("run:N", title="Run"),
        alt.Tooltip("x:Q", title=_AXES[axis], format=amount),
        alt.Tooltip("mean:Q", title="Mean reward", format=",.3~f"),
        alt.Tooltip("low:Q", title="Worst seed", format=",.3~f"),
        alt.Tooltip("high:Q", title="Best seed", format=",.3~f"),
    ]
    chart = alt.Chart()
    lines = chart.encode(x, y, colour, detail="run:N")
    return alt.layer(
        chart.mark_area(opacity=0.18).encode(
            x, alt.Y("low:Q", title=title), colour, y2="high:Q", detail="run:N"
        ),
        alt.Chart(best)
        .mark_rule(strokeWidth=1.5)
        .encode(y, colour, dash, tooltip=[*tooltip[1:2], tooltip[3]]),
        lines.mark_line(strokeWidth=2.5).encode(dash),
        # Points catch the pointer, and are all there is to see of a curve with one episode.
        lines.mark_circle(size=70, opacity=float(data["x"].nunique() == 1)).encode(tooltip=tooltip),
        data=data,
    ).properties(height=380)


def _colour(colours: Mapping[str, str]) -> alt.Color:
    return alt.Color(
        "label:N",
        scale={"domain": list(colours), "range": list(colours.values())},
        legend={
            "title": None,
            "orient": "top",
            "labelLimit": 300,
            "symbolType": "stroke",
            "symbolOpacity": 1,
            "symbolSize": 700,
            "symbolStrokeWidth": 3,
        },
    )
