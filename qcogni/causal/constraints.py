"""What the analyst knows about the graph before it is fitted, and the JSON file that holds it."""

import json
import sys
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any

import networkx as nx

from qcogni.errors import InputError
from qcogni.files import existing_file

Pair = tuple[str, str]

_REASONS = {
    "tabu_edges": "it is also in tabu_edges",
    "tabu_parent_nodes": "{cause} may have no children (tabu_parent_nodes)",
    "tabu_child_nodes": "{effect} may have no parents (tabu_child_nodes)",
    "tiers": "the tiers allow no edge into an earlier tier, and none within the first",
}


class ConstraintError(InputError):
    """Constraints that cannot all hold. ``edges`` are the offending (cause, effect) pairs, if any."""

    def __init__(self, message: str, edges: Iterable[Pair] = ()) -> None:
        super().__init__(message)
        self.edges = tuple(edges)


@dataclass(frozen=True)
class Constraints:
    """Limits on the graph. Edges are (cause, effect) pairs."""

    #: Edges that may not appear. Each bans one direction.
    tabu_edges: tuple[Pair, ...] = ()
    #: Variables with no children.
    tabu_parent_nodes: tuple[str, ...] = ()
    #: Variables with no parents.
    tabu_child_nodes: tuple[str, ...] = ()
    #: Edges that appear whatever their weight.
    required_edges: tuple[Pair, ...] = ()
    #: Time order: no edge into an earlier tier, and none within the first. A variable in no tier is free.
    tiers: tuple[tuple[str, ...], ...] = ()
    #: Edges whose weight is smaller than this in size are cut after the fit.
    w_threshold: float = 0.3

    def why_forbidden(self, cause: str, effect: str) -> str | None:
        """The key that forbids this edge, or None. The tiers are named only if nothing else forbids it."""
        if (cause, effect) in self.tabu_edges:
            return "tabu_edges"
        if cause in self.tabu_parent_nodes:
            return "tabu_parent_nodes"
        if effect in self.tabu_child_nodes:
            return "tabu_child_nodes"
        start, end = self._tier(cause), self._tier(effect)
        if start is not None and end is not None and (end < start or end == 0):
            return "tiers"
        return None

    def check(self, names: Sequence[str]) -> None:
        """Raise ``ConstraintError`` unless some DAG over ``names`` obeys every constraint."""
        check_threshold(self.w_threshold)
        self.check_names(names)
        if loops := [edge for edge in self.tabu_edges + self.required_edges if edge[0] == edge[1]]:
            raise ConstraintError(f"An edge joins two different variables, unlike {_arrows(loops)}.", loops)
        for name in names:
            if sum(name in tier for tier in self.tiers) > 1:
                raise ConstraintError(f"{name} is in more than one of the tiers.")
        if clashes := {edge: key for edge in self.required_edges if (key := self.why_forbidden(*edge))}:
            sentences = [
                f"{cause} → {effect} is required, but {_REASONS[key].format(cause=cause, effect=effect)}."
                for (cause, effect), key in clashes.items()
            ]
            raise ConstraintError(" ".join(sentences), clashes)
        if self.required_edges and not nx.is_directed_acyclic_graph(graph := nx.DiGraph(self.required_edges)):
            cycle = nx.find_cycle(graph)
            raise ConstraintError(f"The required edges form a cycle: {_arrows(cycle)}.", cycle)

    def to_json(self) -> str:
        """The text of a constraints file with all six keys, one to a line."""
        lines = [f'  "{key}": {json.dumps(value, ensure_ascii=False)}' for key, value in asdict(self).items()]
        return "{\n" + ",\n".join(lines) + "\n}\n"

    def _tier(self, name: str) -> int | None:
        for position, tier in enumerate(self.tiers):
            if name in tier:
                return position
        return None

    def check_names(self, names: Sequence[str]) -> None:
        """Raise ``ConstraintError`` if a constraint is about a variable that is not among ``names``."""
        edges = self.tabu_edges + self.required_edges
        groups = (*edges, *self.tiers, self.tabu_parent_nodes, self.tabu_child_nodes)
        if unknown := sorted({name for group in groups for name in group}.difference(names)):
            raise ConstraintError(
                f"The constraints name an unknown variable: {', '.join(map(repr, unknown))}. "
                f"The variables are {', '.join(names)}.",
                [edge for edge in edges if set(edge).intersection(unknown)],
            )


def check_threshold(value: object) -> float:
    """Return a threshold as a float, or refuse it."""
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= sys.float_info.max:
        raise ConstraintError(f"w_threshold must be a finite number, 0 or more, not {value!r}.")
    return float(value)


def parse_constraints(text: str | bytes, defaults: Constraints, names: Sequence[str]) -> Constraints:
    """Read a constraints file's text, and check it. A key left out keeps its value in ``defaults``."""
    constraints = decode_constraints(text, defaults)
    constraints.check(names)
    return constraints


def decode_constraints(text: str | bytes, defaults: Constraints) -> Constraints:
    """``parse_constraints``, but checking only the file's form."""
    if not text.strip():
        raise ConstraintError("The constraints file is empty.")
    try:
        given = json.loads(text, object_pairs_hook=_without_repeated_keys)
    except ConstraintError:
        raise
    except (ValueError, RecursionError) as error:
        raise ConstraintError(f"The constraints file is not valid JSON: {error}.") from error
    keys = [field.name for field in fields(Constraints)]
    if not isinstance(given, dict):
        raise ConstraintError(f"The constraints file must be a JSON object with any of {', '.join(keys)}.")
    if unknown := [key for key in given if key not in keys]:
        raise ConstraintError(
            f"The constraints file has an unknown key: {', '.join(map(repr, unknown))}. "
            f"The keys are {', '.join(keys)}."
        )
    return replace(defaults, **{key: _value(key, value) for key, value in given.items()})


def load_constraints(path: str | Path, defaults: Constraints, names: Sequence[str]) -> Constraints:
    """``parse_constraints`` for a file on disk."""
    return parse_constraints(existing_file(path, "constraints").read_bytes(), defaults, names)


def _without_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON readers keep the last of two equal keys, which would drop constraints in silence."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ConstraintError(f"The constraints file has the key {key!r} twice. Merge the two.")
        found[key] = value
    return found


def _value(key: str, value: Any) -> Any:
    if key == "w_threshold":
        return check_threshold(value)
    if key.endswith("_nodes"):
        if not _is_names(value):
            raise ConstraintError(f"{key} must be a list of variable names, not {json.dumps(value)}.")
        return tuple(dict.fromkeys(value))
    shape = "lists of variable names" if key == "tiers" else '["cause", "effect"] pairs'
    if not isinstance(value, list):
        raise ConstraintError(f"{key} must be a list of {shape}, not {json.dumps(value)}.")
    for item in value:
        if not _is_names(item) or (key != "tiers" and len(item) != 2):
            raise ConstraintError(f"{key} must be a list of {shape}, but it holds {json.dumps(item)}.")
    if key == "tiers":
        return tuple(tuple(dict.fromkeys(tier)) for tier in value)
    return tuple(dict.fromkeys(map(tuple, value)))


def _is_names(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(name, str) for name in value)


def _arrows(edges: Iterable[Pair]) -> str:
    return ", ".join(f"{cause} → {effect}" for cause, effect in edges)
