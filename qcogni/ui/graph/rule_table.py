"""The active constraints with their notes, and the keyboard's way to every edit."""

import streamlit as st

from qcogni.study import edits
from qcogni.study.edits import EDGE_ACTIONS, NODE_ACTIONS, Edit
from qcogni.study.knowledge import Knowledge, Row
from qcogni.study.sources import Source
from qcogni.ui.graph.bench import Bench
from qcogni.ui.graph.drawing import tiers_on_offer
from qcogni.ui.text import plain

_ACTIONS = EDGE_ACTIONS | NODE_ACTIONS
_WIDTHS = (6, 1.2, 4, 1.3)


def panel(bench: Bench) -> None:
    _form(bench)
    _table(bench)


def _form(bench: Bench) -> None:
    source, names = bench.source, bench.source.patterns.names

    def variable(label: str, index: int, help_: str) -> None:
        st.selectbox(label, names, index, source.label, f"{label} in {bench.name}", help_, width=210)

    def apply() -> None:
        """It reads the widgets itself, because one can change in the same run as the button is pressed."""
        action = st.session_state["action"]
        labels = ("Cause", "Effect") if action in EDGE_ACTIONS else ("Variable",)
        if all(chosen := [st.session_state.get(f"{label} in {bench.name}") for label in labels]):
            bench.ask(edits.act, action, chosen, st.session_state.get("tier", 0))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        help_ = "Every edit that the graph offers to the mouse."
        action = st.selectbox("Edit", list(_ACTIONS), 0, _ACTIONS.__getitem__, "action", help_, width=230)
        if action in EDGE_ACTIONS:
            variable("Cause", 0, "Where the edge starts.")
            variable("Effect", len(names) - 1, "Where the edge points.")
        else:
            variable("Variable", 0, "The variable to constrain.")
        if action == "tier":
            help_ = "No edge runs into an earlier tier, and none within tier 1."
            tiers = range(tiers_on_offer(bench))
            st.selectbox("Tier", tiers, 0, lambda tier: str(tier + 1), "tier", help_, width=90)
        st.button("Apply", "apply", "Make this edit, and refit.", apply, type="primary")
    if bench.refusal:  # the message beside the graph may be out of sight from here
        st.caption(f":red[Nothing was changed. {plain(bench.refusal)}]")


def _table(bench: Bench) -> None:
    rows = bench.knowledge.rows(bench.source)
    if not rows:
        st.caption("There are no constraints: the data alone decide the graph.")
        return
    for column, heading in zip(st.columns(_WIDTHS), ("Constraint", "From", "Your note"), strict=False):
        column.caption(heading)
    for number, row in enumerate(rows, 1):
        words, origin, note, remove = st.columns(_WIDTHS, vertical_alignment="center")
        words.markdown(plain(row.words))
        origin.badge("preset" if row.default else "you", color="gray" if row.default else "blue")
        # The note is in the key, so that undoing a note replaces the text that was typed.
        key = f"{bench.name} {row.rules} {row.note}"
        note.text_input(
            f"Your note on constraint {number}",
            row.note,
            key=f"note {key}",
            on_change=lambda row, key: bench.ask(_note, row, st.session_state[key]),
            args=(row, f"note {key}"),
            placeholder="Why do you believe this?",
            label_visibility="collapsed",
        )
        remove.button(
            "Remove",
            f"remove {key}",
            "Lift this constraint, and refit.",
            bench.ask,
            (edits.remove_rules, row.rules),
        )


def _note(knowledge: Knowledge, _: Source, row: Row, text: str) -> Edit:
    return Edit("Change a note", knowledge.noted(row.rules, text))
