"""Learning curves."""

from collections.abc import Mapping

import altair as alt
import pandas as pd

from qcogni.palette import COLOURS


def reward_chart(
    curves: Mapping[str, tuple[str, pd.DataFrame]],
    optimum: float,
    unit: str,
    episodes: int,
    *,
    height: int = 380,
) -> alt.LayerChart | alt.FacetChart:
    """``curves`` maps a label to a colour and a `learning_curve`. The optimum is a dashed line."""
    best = "Best possible (mean)"
    colour = alt.Color(
        "label:N",
        scale=alt.Scale(domain=[*curves, best], range=[*(c for c, _ in curves.values()), COLOURS["optimum"]]),
        legend=alt.Legend(title=None, orient="top", labelLimit=300, symbolType="stroke"),
    )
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
    line = alt.Chart(pd.DataFrame({"return": [optimum], "label": [best]})).mark_rule(
        strokeDash=[6, 4], strokeWidth=1.5
    )
    return alt.layer(line.encode(y, colour), lines).properties(height=height)
