"""The graph as pyvis nodes and edges, each with the menu of edits that a click on it opens."""

from collections.abc import Mapping
from typing import Any

from pyvis.network import Network as Drawing

from qcogni.causal.constraints import ConstraintError, Pair
from qcogni.causal.rules import Rule, placing, to_rules
from qcogni.study import support
from qcogni.study.edits import EDGE_ACTIONS, NODE_ACTIONS, arrow
from qcogni.study.knowledge import Knowledge
from qcogni.study.layout import places, positions
from qcogni.ui.graph.bench import Bench
from qcogni.ui.graph.curves import control_points
from qcogni.words import share

_ROW, _BOX = 58, (138, 42)
_LEFT, _RIGHT = 165, 95  # from the outer columns' centres to the canvas's sides: room for arcs
_MOST_LABELS, _MOST_LIT = 14, 8  # beyond these, labels and highlights only blur the picture

#: How each kind of edge is drawn, and its entry in the legend. Shape tells them apart as well as colour.
_KINDS: dict[str, dict[str, Any]] = {
    "raises": {"legend": "makes it likelier", "colour": "#6C7A90", "width": 2},
    "affects": {"legend": "affects it", "colour": "#6C7A90", "width": 2},
    "lowers": {"legend": "makes it less likely", "colour": "#CC79A7", "width": 1.5, "head": "circle"},
    "required": {"legend": "required", "colour": "#2B8CCB", "width": 4},
    "forbidden": {"legend": "forbidden", "colour": "#9A9A9A", "width": 1.5, "dashes": [7, 6]},
    "refused": {"legend": "refused", "colour": "#E5484D", "width": 3.5, "dashes": [2, 6]},
}
_BY_HAND = ("required", "forbidden", "refused")
_GAINED = "rgba(0, 158, 115, 0.3)"
_OPTIONS = {
    "physics": False,
    "interaction": {
        "dragNodes": False,
        "dragView": False,
        "zoomView": False,
        "selectable": False,
        "hover": True,
    },
    "nodes": {"margin": 6, "shapeProperties": {"borderRadius": 7}, "labelHighlightBold": False},
    "edges": {"smooth": {"type": "dynamic"}, "labelHighlightBold": False, "arrowStrikethrough": False},
}


def columns(bench: Bench) -> int:
    return 1 + max(place.column for place in places(bench.source, bench.constraints.tiers).values())


def draw(bench: Bench, shares: Mapping[Pair, float]) -> dict[str, Any]:
    """What ``canvas.js`` shows. Variables with nothing to show have no place, and it lists them below."""
    source, kinds = bench.source, _kinds(bench)
    rules, defaults = bench.knowledge.rules(source), to_rules(bench.knowledge.defaults(source))
    linked = {name for edge in kinds for name in edge}
    # A variable of the default graph keeps its place when it loses its edges, so that no hole opens.
    shown = linked.union(
        positions(Knowledge().structure(source), source), *(r.names for r in rules if r not in defaults)
    )
    spots = {name: place for name, place in places(source, bench.constraints.tiers).items() if name in shown}
    step = 240 if columns(bench) <= 3 else 205  # from one column to the next
    centres = {name: (_LEFT + place.column * step, place.row * _ROW) for name, place in spots.items()}
    tiers = {name: tier for tier, names in enumerate(bench.constraints.tiers) for name in names}
    headings = {place.column: tiers[name] for name, place in spots.items() if name in tiers}

    drawing = Drawing(directed=True)
    for name in source.patterns.names:
        x, y = centres.get(name, (None, None))
        marks = [
            kind.replace("-", " ") for kind in ("no-parents", "no-children") if Rule(kind, (name,)) in rules
        ]
        if name in spots and spots[name].column in headings and name not in tiers:
            marks.append("no tier")
        drawing.add_node(
            name,
            source.label(name),
            "box",
            x=x,
            y=y,
            role="aside" if name not in spots else "outcome" if name in source.outcomes else "variable",
            idle=name not in linked,
            mark=" · ".join(marks),
            menu=_node_menu(bench, name, rules),
        )
    weights = {(edge.cause, edge.effect): edge.weight for edge in bench.structure.edges}
    gained = bench.structure.pairs - bench.before.pairs if bench.before else frozenset()
    crowded = len(kinds) > _MOST_LABELS
    gained = gained if len(gained) <= _MOST_LIT else frozenset()
    for edge, via in control_points(kinds, centres, _BOX).items():
        style = _KINDS[kinds[edge]]
        # In a crowded picture, what bears on the outcomes stands out.
        faint = crowded and kinds[edge] not in _BY_HAND and not set(edge).intersection(source.outcomes)
        label, about = _about(bench, edge, kinds[edge], weights.get(edge), shares.get(edge))
        drawing.add_edge(
            *edge,
            id=" → ".join(edge),
            kind=kinds[edge],
            via=via,
            label=" " if crowded else label,
            color={"color": style["colour"], "hover": style["colour"], "opacity": 0.35 if faint else 1},
            width=1 if faint else style["width"],
            dashes=style.get("dashes", False),
            arrows={"to": {"enabled": True, "type": style.get("head", "arrow"), "scaleFactor": 0.6}},
            background={"enabled": edge in gained, "color": _GAINED, "size": 8, "dashes": False},
            menu=_edge_menu(bench, edge, about, is_edge=edge in weights),
        )
    usual = {"forbidden", "required", *kinds.values()} - (
        {"raises"} if "affects" in kinds.values() else set()
    )
    legend = [style for kind, style in _KINDS.items() if kind in usual]
    return {
        "nodes": drawing.nodes,
        "edges": drawing.edges,
        "options": _OPTIONS,
        "width": _LEFT + (columns(bench) - 1) * step + _RIGHT,
        "box": _BOX,
        "headings": [(_LEFT + column * step, f"Tier {tier + 1}") for column, tier in headings.items()],
        "legend": legend
        + [{"legend": "gained in the last edit", "colour": _GAINED, "width": 8}] * bool(gained),
        "outcome": "sub-goal" if source.task else "outcome",
        "dragged": [(action, EDGE_ACTIONS[action]) for action in ("require", "forbid", "forbid-link")],
    }


def stands_in(bench: Bench, edge: Pair, weight: float) -> bool:
    """Whether an action lowers a sub-goal only by not being the action that brings it about."""
    task = bench.source.task
    return bool(task and weight < 0 and edge[0] in task.actions and edge[1] in task.goal_names)


def _kinds(bench: Bench) -> dict[Pair, str]:
    patterns, constraints = bench.source.patterns, bench.constraints
    flags = {name for name, levels in zip(patterns.names, patterns.levels, strict=True) if levels == 2}
    kinds = {}
    for edge in bench.structure.edges:
        signed = {edge.cause, edge.effect} <= flags
        kinds[edge.cause, edge.effect] = "lowers" if edge.weight < 0 else "raises" if signed else "affects"
    kinds |= dict.fromkeys(constraints.required_edges, "required")
    kinds |= dict.fromkeys(constraints.tabu_edges, "forbidden")
    if isinstance(bench.refusal, ConstraintError):
        drawable = [edge for edge in bench.refusal.edges if len(set(edge).intersection(patterns.names)) == 2]
        kinds |= dict.fromkeys(drawable, "refused")
    return kinds


def _about(bench: Bench, edge: Pair, kind: str, weight: float | None, found: float | None) -> tuple[str, str]:
    """An edge's label, and a few sentences on it."""
    labels, lines = [], []
    if kind in _BY_HAND:
        labels.append(kind)
        lines.append("Part of the edit that was refused." if kind == "refused" else f"It is {kind}.")
    if weight is not None:
        lines.append(f"Weight {weight:.3g}.")
        if found is not None and edge not in bench.constraints.required_edges:
            labels.append(share(found))
            lines.append(f"Found in {share(found)} of bootstrap refits.")
        if stands_in(bench, edge, weight):
            lines.append("It stands in for another action: only one is taken at a time.")
        if days := support.days_behind(edge, bench.source):
            labels.append(days[0])
            lines.append(f"{days[1]}.")
    return " · ".join(labels) or " ", " ".join(lines)


def _edge_menu(bench: Bench, edge: Pair, about: str, *, is_edge: bool) -> dict[str, Any]:
    tabu = bench.constraints.tabu_edges
    if edge in tabu:
        actions = ["allow", "allow-link" if edge[::-1] in tabu else "forbid-link"]
    elif edge in bench.constraints.required_edges:
        actions = ["unrequire", "reverse"]
    else:
        actions = ["forbid", "forbid-link", *["reverse"] * is_edge, "require"]
    items = [(action, EDGE_ACTIONS[action]) for action in actions]
    return {"title": arrow(edge, bench.source), "about": about, "names": edge, "items": items}


def _node_menu(bench: Bench, name: str, rules: tuple[Rule, ...]) -> dict[str, Any]:
    placed = placing(rules, name)
    actions = [
        "allow-parents" if Rule("no-parents", (name,)) in rules else "no-parents",
        "allow-children" if Rule("no-children", (name,)) in rules else "no-children",
        *["untier"] * bool(placed),
    ]
    return {
        "title": bench.source.label(name),
        "about": "Its probability table is under the graph.",
        "names": [name],
        "items": [(action, NODE_ACTIONS[action]) for action in actions],
        "tiers": tiers_on_offer(bench),
        "tier": placed[0].tier if placed else None,
    }


def tiers_on_offer(bench: Bench) -> int:
    """Those in use or in the source's time order, and one more."""
    most = max(len(bench.constraints.tiers), len(bench.source.defaults.tiers)) + 1
    return min(most, len(bench.source.patterns.names))
