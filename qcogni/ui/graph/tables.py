"""The numbers behind the graph: its edges with their confidence, its probability tables, and what-if questions."""

from collections.abc import Hashable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
import streamlit as st

from qcogni.causal.constraints import Pair
from qcogni.causal.evidence import RESAMPLES, Confidence
from qcogni.causal.network import Distribution
from qcogni.causal.what_if import what_if
from qcogni.errors import InputError
from qcogni.study import support
from qcogni.ui.graph.bench import Bench
from qcogni.ui.graph.drawing import stands_in
from qcogni.ui.jobs import Job
from qcogni.ui.text import plain
from qcogni.words import counted, listed, share

_MOST_ROWS = 16
_UNSEEN = "not observed"
_WHY_UNSEEN = (
    "“Not observed” means that the answer rests on a combination of causes that the data never show. "
)


def known_shares(bench: Bench) -> dict[Pair, float] | None:
    """Each edge's bootstrap confidence, or None while that is being worked out."""
    job = bench.finished(_bootstrap_key(bench))
    if not job or not job.result:
        return None
    return support.edge_shares(job.result, bench.source, bench.constraints.w_threshold)


def start_bootstrap(bench: Bench, *, shown: bool) -> None:
    """``shown`` says whether this run of the page has drawn the result already."""

    def work(job: Job[Confidence]) -> Confidence:
        return support.bootstrap(bench.knowledge, bench.source, lambda _: not job.stop.is_set())

    job = bench.job(_bootstrap_key(bench), work)
    if job.error:
        st.caption(f"The edges' confidence could not be worked out. {plain(job.error)}")
    elif not shown:
        bench.await_(job)
        st.caption(f"Working out each edge's confidence from {RESAMPLES} refits…")


def _bootstrap_key(bench: Bench) -> Hashable:
    return bench.source, replace(bench.constraints, w_threshold=0.0), bench.knowledge.loss


def edge_table(bench: Bench, shares: Mapping[Pair, float]) -> None:
    source = bench.source
    now, before = (
        {(edge.cause, edge.effect): edge.weight for edge in structure.edges}
        for structure in (bench.structure, bench.before or bench.structure)
    )
    rows = []
    for edge in now | before:
        required, days = edge in bench.constraints.required_edges, support.days_behind(edge, source)
        remarks = [
            "lost" if edge not in now else "gained" if edge not in before else "",
            "required" * required,
            "stands in for another action" * stands_in(bench, edge, now.get(edge, 0)),
            days[1] if days else "",
        ]
        rows.append(
            {"Cause": source.label(edge[0]), "Effect": source.label(edge[1])}
            | ({"Weight before": _weight(before.get(edge))} if bench.before else {})
            | {
                "Weight": _weight(now.get(edge)),
                "Confidence": share(shares[edge]) if edge in shares and not required else "–",
                "Remarks": "; ".join(filter(None, remarks)),
            }
        )
    if rows:
        _table(rows, "The edges, with their weights and confidence")
    scale = "a log odds ratio" if bench.knowledge.loss == "logistic" else "a least-squares coefficient"
    st.caption(
        f"{'' if rows else 'No edge passes the threshold. '}Between two yes-or-no variables a weight is {scale}; "
        f"otherwise it is a size with no sign. {support.confidence_method(bench.knowledge, source)}"
    )


def probability_table(bench: Bench) -> None:
    source, names = bench.source, bench.source.patterns.names
    key = f"table of {bench.name}"
    name = next(name for name in (st.session_state.get(key), *source.outcomes, *names) if name in names)
    st.selectbox(
        "Probability table of",
        names,
        format_func=source.label,
        help="How often each value was seen, for each combination of its causes. Clicking a variable opens this too.",
        width=260,
        **bench.bind("table", name, lambda new: st.session_state.update({key: new})),
    )
    parents, levels = bench.structure.parents(name), source.levels(name)
    counts = source.patterns.crosstab((*parents, name)).astype(np.int64)
    totals = counts.sum(axis=-1)
    whole = totals.size <= _MOST_ROWS
    cells = list(np.ndindex(totals.shape)) if whole else [tuple(cell) for cell in np.argwhere(totals)]
    rows = [
        {
            source.label(parent): source.levels(parent)[level]
            for parent, level in zip(parents, cell, strict=True)
        }
        | {
            f"Chance of {levels[level]}": f"{share(count / totals[cell])} ({counted(int(count), 'time')})"
            if totals[cell]
            else _UNSEEN
            for level, count in list(enumerate(counts[cell]))[len(levels) == 2 :]
        }
        | {f"{source.unit.capitalize()}s": f"{totals[cell]:,}"}
        for cell in cells
    ]
    title = f"The probability table of {source.label(name)}"
    if whole:
        _table(rows, title)
    else:
        # A single answer stays in sight while the many causes scroll.
        pinned = {column: st.column_config.Column(pinned=True) for column in list(rows[0])[len(parents) :]}
        st.dataframe(
            pd.DataFrame(rows), hide_index=True, column_config=pinned if len(levels) == 2 else None, alt=title
        )
    if unseen := totals.size - len(cells):
        st.caption(f"The other {counted(unseen, 'combination')} of its causes were {_UNSEEN}.")


def what_if_panel(bench: Bench) -> None:
    source = bench.source
    options = [(name, level) for name in source.patterns.names for level in range(len(source.levels(name)))]
    causes = bench.structure.parents(source.outcomes[0]) if source.outcomes else ()
    actions = [name for name in causes if name in source.task.actions] if source.task else causes[:1]
    states = [name for name in causes if source.task and name in source.task.state]

    def choose(label: str, example: list[str], help_: str) -> dict[str, int]:
        key = f"{label} in {bench.name}"
        kept = st.session_state.get(key, [(name, 1) for name in example])
        st.session_state[key] = [option for option in kept if option in options]
        chosen = st.multiselect(
            label,
            options,
            format_func=lambda o: f"{source.label(o[0])}: {source.levels(o[0])[o[1]]}",
            key=key,
            help=help_,
        )
        if len(dict(chosen)) < len(chosen):
            raise InputError(f"Give each variable only one value under “{label}”.")
        return dict(chosen)

    left, right = st.columns(2)
    with left:
        seen = choose("Observe", states[:2], "You find that this is so. That is also news about its causes.")
    with right:
        forced = choose("Intervene", list(actions[:1]), "You make this so. That changes only its effects.")
    if both := [source.quoted(name) for name in seen if name in forced]:
        raise InputError(f"Either observe {listed(both)} or intervene on it, but not both.")
    if not seen and not forced:
        st.caption("Choose something to observe or to set, and see how the other variables respond.")
        return
    shifts = what_if(bench.network, evidence=seen, do=forced)
    if any(not shift.scenario.possible for shift in shifts.values()):
        raise InputError("The network gives these observations no chance of occurring together.")
    watched = what_if(bench.network, evidence=seen | forced)
    rows, still = [], []
    for name, shift in sorted(shifts.items(), key=lambda item: item[0] not in source.outcomes):
        if not _differs(shift.baseline, shift.scenario) and not _differs(
            shift.baseline, watched[name].scenario
        ):
            still.append(source.quoted(name))
            continue
        levels = list(enumerate(source.levels(name)))
        for level, title in levels[len(levels) == 2 :]:
            change = f"{round(100 * shift.change[level], 1) + 0:+.1f} points" if shift.change else "–"
            row = {
                "Chance of": f"{source.label(name)}: {title}",
                "Baseline": _chance(shift.baseline, level),
                "In this scenario": _chance(shift.scenario, level),
                "Change": change.replace("-", "−"),
                f"Matching {source.unit}s": f"{shift.scenario.count:,}",
            }
            rows.append(
                row | ({"If only observed": _chance(watched[name].scenario, level)} if forced else {})
            )
    if rows:
        _table(rows, "Each probability at baseline and in the scenario")
    st.caption(
        plain(f"No change in {listed(still)}. " * bool(still))
        + (_WHY_UNSEEN if any(_UNSEEN in row.values() for row in rows) else "")
        + f"The probabilities are exact for this graph. Matching {source.unit}s are those in which the variable's "
        "direct causes have the values that you gave."
    )


def _differs(a: Distribution, b: Distribution) -> bool:
    return a.p is None or b.p is None or not np.allclose(a.p, b.p, rtol=0, atol=1e-9)


def _chance(distribution: Distribution, level: int) -> str:
    return share(round(distribution.p[level], 12)) if distribution.p else _UNSEEN


def _weight(weight: float | None) -> str:
    return "–" if weight is None else f"{weight:.3g}".replace("-", "−")


def _table(rows: list[dict[str, str]], alt: str) -> None:
    """``st.table`` reads Markdown, and the variables' labels can be a user's."""
    table = pd.DataFrame([{plain(column): plain(text) for column, text in row.items()} for row in rows])
    st.table(table, hide_index=True, border="horizontal", alt=alt)
