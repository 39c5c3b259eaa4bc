"""The Evidence page's charts."""

from collections.abc import Mapping

import altair as alt
import msgspec
import pandas as pd

from qcogni.experiments.figures import SEARCHES, spent
from qcogni.experiments.results import Entry, Scale
from qcogni.experiments.summary import cost
from qcogni.palette import COLOURS

Drawn = alt.Chart | alt.LayerChart | alt.FacetChart
_LEGEND = alt.Legend(title=None, orient="top", labelLimit=300, symbolType="stroke", symbolOpacity=1)


def learning_chart(entries: Mapping[str, Entry], optimum: float, *, by_steps: bool) -> Drawn:
    """Figure 4, with a band for the interval over seeds."""
    shown = {key: entry for key, entry in entries.items() if key in COLOURS}
    table = pd.concat(
        pd.DataFrame(msgspec.to_builtins(entry.curve)).assign(Agent=entry.label) for entry in shown.values()
    )
    best = "Best possible (mean)"
    labels, colours = [entry.label for entry in shown.values()], [COLOURS[key] for key in shown]
    colour = alt.Color(
        "Agent:N",
        scale=alt.Scale(domain=[*labels, best], range=[*colours, COLOURS["optimum"]]),
        legend=_LEGEND,
    )
    field, title = ("steps", "Agent steps") if by_steps else ("episode", "Episode")
    x = alt.X(f"{field}:Q", title=f"{title} (log scale)", scale=alt.Scale(type="log", nice=False))
    squeezed = alt.Scale(type="symlog", constant=20, nice=False, domainMax=20)
    axis = alt.Axis(
        values=[-800, -400, -200, -100, -50, -20, 0, 20], title="Reward per episode (squeezed scale)"
    )
    base = alt.Chart(table).encode(x, colour)
    band = base.mark_area(opacity=0.2).encode(alt.Y("low:Q", scale=squeezed, axis=axis), alt.Y2("high:Q"))
    tooltip = [
        alt.Tooltip("Agent:N"),
        alt.Tooltip("episode:Q", title="Episode", format=","),
        alt.Tooltip("steps:Q", title="Steps", format=",.0f"),
        alt.Tooltip("reward:Q", title="Reward", format=",.1f"),
    ]
    lines = base.mark_line(strokeWidth=2.5).encode(alt.Y("reward:Q"), tooltip=tooltip)
    rule = alt.Chart(pd.DataFrame({"reward": [optimum], "Agent": [best]})).mark_rule(strokeDash=[6, 4])
    return alt.layer(band, rule.encode(alt.Y("reward:Q"), colour), lines).properties(height=400)


def steps_chart(entries: Mapping[str, Entry], colours: Mapping[str, str]) -> Drawn:
    """Each learner's steps to pass, with the interval. ``colours`` names the method of those that are one."""
    table = pd.DataFrame(
        {"Learner": entry.label, "text": spent(entry), "colour": COLOURS[colours.get(key, "optimum")]}
        | cost(entry)._asdict()
        for key, entry in entries.items()
    )
    scale = alt.Scale(type="log", nice=False, domain=[table["low"].min() / 1.5, table["high"].max() * 3])
    base = alt.Chart(table).encode(
        alt.Y(
            "Learner:N",
            title=None,
            sort=list(table.sort_values("value")["Learner"]),
            axis=alt.Axis(labelLimit=260),
        ),
        alt.Color("colour:N", scale=None),
        tooltip=[alt.Tooltip("Learner:N"), alt.Tooltip("text:N", title="Steps")],
    )
    x = alt.X(
        "value:Q",
        title="Agent steps (log scale; fewer is better)",
        scale=scale,
        axis=alt.Axis(values=[10**power for power in range(8)]),
    )
    return alt.layer(
        base.mark_circle(size=110, opacity=1).encode(x),
        base.mark_rule(strokeWidth=2).encode(alt.X("low:Q"), alt.X2("high:Q")),
        base.mark_text(align="left", dx=12, fontSize=13).encode(alt.X("high:Q"), text="text:N"),
    ).properties(height=70 + 28 * len(table))


def scale_chart(scale: Scale) -> Drawn:
    """Figure 6. Dashes tell apart the lines that share a method's colour."""
    lines = {
        "training": ("Q-Cogni: discovery and training", "qcogni", [6, 4]),
        "qcogni": ("Q-Cogni: one query", "qcogni", [1, 0]),
        "scipy": (SEARCHES["scipy"], "dijkstra", [1, 0]),
        "networkx": (SEARCHES["networkx"], "dijkstra", [6, 4]),
        "a-star": (SEARCHES["a-star"], "a-star", [2, 3]),
    }
    table = pd.DataFrame(
        {
            "Method": label,
            "Grid": f"{grid.side} × {grid.side}",
            "seconds": grid.ready_seconds if key == "training" else grid.methods[key].query_seconds,
        }
        for grid in scale.grids
        for key, (label, _, _) in lines.items()
    )
    labels, methods, dashes = (list(column) for column in zip(*lines.values(), strict=True))
    colours = alt.Scale(domain=labels, range=[COLOURS[method] for method in methods])
    legend = alt.Legend(title=None, orient="top", labelLimit=300, symbolType="stroke", symbolSize=600)
    base = alt.Chart(table).encode(
        alt.X("Grid:O", sort=None, title="Grid", axis=alt.Axis(labelAngle=0)),
        alt.Y(
            "seconds:Q",
            title="Seconds (log scale)",
            scale=alt.Scale(type="log"),
            axis=alt.Axis(format="~g", tickCount=6),
        ),
        tooltip=["Method:N", "Grid:O", alt.Tooltip("seconds:Q", title="Seconds", format=".3g")],
    )
    drawn = base.mark_line(strokeWidth=2.5).encode(
        alt.Color("Method:N", scale=colours, legend=legend),
        alt.StrokeDash("Method:N", scale=alt.Scale(domain=labels, range=dashes), legend=legend),
    )
    dots = base.mark_circle(size=50, opacity=1).encode(alt.Fill("Method:N", scale=colours, legend=None))
    return alt.layer(drawn, dots).properties(height=400)
