"""Beside the graph: what the last edit did to it, or why it was refused."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from qcogni.causal import causalnex
from qcogni.causal.structure import Edge, Structure
from qcogni.study import support
from qcogni.study.edits import Contradiction, Edit
from qcogni.study.knowledge import METHODS, Knowledge
from qcogni.ui.graph.bench import Bench
from qcogni.ui.graph.drawing import stands_in
from qcogni.ui.graph.exchange import install_button
from qcogni.ui.text import plain
from qcogni.words import counted

_MOST_LISTED = 3
_DEMO = Edit(
    "Start the repair demo: no constraints, least squares", Knowledge(preset="none", method="least-squares")
)


def causes(bench: Bench) -> str:
    """The answer for a source with no agent, in a few words so that it keeps to one line."""
    found = {name: len(bench.structure.parents(name)) for name in bench.source.outcomes}
    return " ".join(
        f"It shows **{counted(number, 'direct cause') if number else 'no cause'}** "
        f"of {plain(bench.source.quoted(name))}."
        for name, number in found.items()
    )


def refusal(bench: Bench) -> None:
    error = bench.refusal
    if not error:
        return
    st.error(f"**Nothing was changed.** {plain(error)}")
    with st.container(horizontal=True, gap="xsmall"):
        if isinstance(error, Contradiction) and error.offer:
            st.caption(f"Only a default is in the way. You can {plain(_uncapitalised(error.offer.words))}.")
            help_ = "Make the edit, and remove the default that it conflicts with."
            st.button("Lift the default", "lift", help_, bench.do, (error.offer,), type="primary")
        if isinstance(error, causalnex.NotInstalled):
            install_button(bench, "install from refusal")
        st.button("Dismiss", "dismiss", "Keep the constraints as they are.", bench.dismiss)


def last_edit(bench: Bench) -> None:
    last, before, now, source = bench.history.last, bench.before, bench.structure, bench.source
    if not last or not before:
        return
    changes = now.changes_from(before)
    lines = [f"**{plain(last.words)}**"]
    lines += [_edges("Lost", changes.lost, bench), _edges("Gained", changes.gained, bench)]
    if not changes.lost and not changes.gained:
        lines.append("No edge was gained or lost.")
    if last.knowledge.method != bench.knowledge.method:
        lines += [_timed(last.knowledge, before), _timed(bench.knowledge, now)]
    st.markdown("  \n".join(filter(None, lines)))
    old, new = support.likelihood(before, source), support.likelihood(now, source)
    size = (
        f"**{np.format_float_positional(abs(new - old), 2, False, False).rstrip('.')} nats** a {source.unit}"
    )
    st.markdown(
        "Held-out likelihood "
        + ("is unchanged." if abs(new - old) < 1e-9 else f"{'falls' if new < old else 'rises'} by {size}."),
        help=f"How well the graph predicts {source.unit}s that it has not seen: their mean log probability, "
        f"which was {old:.4f} and is now {new:.4f}. {support.likelihood_method(source)} "
        "A fall is the price of an edit. A rise does not prove a cause.",
    )


def caveats(bench: Bench) -> None:
    """Under the graph: where it comes from, and what a reader could take the wrong way."""
    source, structure = bench.source, bench.structure
    lines = [source.description]
    if source.task and bench.study.graph_source(bench.name) == bench.name:
        is_taxis = bench.name == bench.study.choices.graph_from
        lines.append("Training and Routes use this graph." if is_taxis else "Training in it uses this graph.")
    elif bench.name == "trips":
        lines.append("On the Traffic page, this graph decides which conditions count.")
    if not structure.converged:
        lines.append("The fit did not converge, so the weights are approximate.")
    if any(stands_in(bench, (edge.cause, edge.effect), edge.weight) for edge in structure.edges):
        lines.append(
            "Actions that make a sub-goal less likely are stand-ins. Only one action is taken at a time, so "
            "“none of these” points to the one that works."
        )
    if bench.knowledge.method == "causalnex":
        lines += causalnex.cannot_express(bench.constraints, source.quoted)
    st.caption(plain(" ".join(lines)))


def demo(bench: Bench) -> None:
    """The way into the repair demo, and the next step in it. Each hint is read off the graph on show."""
    source, knowledge, pairs = bench.source, bench.knowledge, bench.structure.pairs
    if not source.task:
        return
    if knowledge.preset == "none":
        wrong = [edge for edge in sorted(pairs) if source.defaults.why_forbidden(*edge)]
        goals = [goal for goal in source.outcomes if any(cause == goal for cause, _ in wrong)]
        if goals:
            st.info(
                f"{plain(source.quoted(goals[0]))} is drawn as a cause of things that come before it. "
                "Click it, and give it no children."
            )
            return
        if wrong:
            st.caption(
                "No sub-goal is drawn as a cause of what came before it. The Time order preset would still "
                f"rule out {counted(len(wrong), 'edge')}."
            )
    if knowledge.loss == "logistic" and (
        knowledge.preset == "none" or not (knowledge.added or knowledge.lifted)
    ):
        st.button(
            "Demo: repair a wrong graph",
            "demo",
            "Fit with no constraints and CausalNex's least-squares loss, which can turn true edges "
            "round. Then correct the graph by hand, and watch the agent recover. You can undo it.",
            bench.do,
            (_DEMO,),
            icon=":material/build:",
        )


def _edges(verb: str, edges: Sequence[Edge], bench: Bench) -> str:
    label = bench.source.label
    named = "; ".join(f"{label(edge.cause)} → {label(edge.effect)}" for edge in edges)
    which = f": :small[{plain(named)}.]" if len(edges) <= _MOST_LISTED else ", listed under Edges."
    return f"{verb} {counted(len(edges), 'edge')}{which}" if edges else ""


def _timed(knowledge: Knowledge, structure: Structure) -> str:
    edges = counted(len(structure.edges), "edge")
    return f"{METHODS[knowledge.method]}: {edges}, fitted in **{structure.fit_seconds * 1000:,.1f} ms**."


def _uncapitalised(text: str) -> str:
    return text[0].lower() + text[1:]
