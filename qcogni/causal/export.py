"""The graph as Graphviz DOT, and the network as BIF."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence

from qcogni.causal.network import Network
from qcogni.causal.structure import Structure
from qcogni.errors import InputError

_BIF_KEYWORDS = {"network", "variable", "probability", "property", "type", "discrete", "default", "table"}


def to_dot(structure: Structure, labels: Mapping[str, str] | None = None) -> str:
    """Every variable and edge. Edges are labelled with their weights, and negative ones are dashed."""
    lines = ["digraph causes {", "  rankdir=LR;"]
    for name in structure.names:
        lines.append(f"  {_quoted(name)} [label={_quoted((labels or {}).get(name, name))}];")
    for edge in structure.edges:
        style = ", style=dashed" if edge.weight < 0 else ""
        lines.append(f'  {_quoted(edge.cause)} -> {_quoted(edge.effect)} [label="{edge.weight:.3g}"{style}];')
    return "\n".join([*lines, "}", ""])


def to_bif(network: Network, level_names: Mapping[str, Sequence[str]] | None = None) -> str:
    """The network's tables. Levels are called 0, 1, ... unless ``level_names`` names them.

    BIF has no way to say "not observed", so such rows are uniform, and each is marked by a comment.
    It has no quoting either: a name that is not a plain word is respelt, with the original in a comment.
    """
    names, patterns = network.structure.names, network.patterns
    word = dict(zip(names, _words(names), strict=True))
    lines = [
        "// Maximum-likelihood tables. A uniform row stands in for each parent combination that was",
        "// never observed. Those rows are marked, and are not estimates.",
        "network qcogni {",
        "}",
    ]
    levels = {}
    for name in names:
        size = patterns.levels[patterns.column(name)]
        given = (level_names or {}).get(name)
        if given is not None and len(given) != size:
            raise InputError(f"{name} has {size} levels, but {len(given)} names were given for them.")
        levels[name] = [str(level) for level in range(size)] if given is None else _words(given)
        if word[name] != name:
            lines.append(f"// {word[name]} is {json.dumps(name)}")
        if given is not None and levels[name] != list(given):
            lines.append(f"// The levels of {word[name]} are {json.dumps(list(given))}")
        kind = f"  type discrete [ {size} ] {{ {', '.join(levels[name])} }};"
        lines += [f"variable {word[name]} {{", kind, "}"]
    for name in names:
        parents = network.structure.parents(name)
        condition = f" | {', '.join(word[parent] for parent in parents)}" if parents else ""
        lines.append(f"probability ( {word[name]}{condition} ) {{")
        for row in network.table(name):
            values = ", ".join(levels[p][level] for p, level in zip(parents, row.parents, strict=True))
            chances = ", ".join(f"{p:.12f}" for p in row.p or [1 / len(row.counts)] * len(row.counts))
            note = "" if row.count else " // not observed"
            lines.append(f"  {f'({values})' if parents else 'table'} {chances};{note}")
        lines.append("}")
    return "\n".join([*lines, ""])


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def _words(names: Iterable[str]) -> list[str]:
    """Distinct BIF identifiers, as close to ``names`` as the format allows."""
    words: list[str] = []
    for name in names:
        word = re.sub(r"[^A-Za-z0-9_]", "_", name)
        if not word[:1].isalpha():
            word = f"v{word}"
        while word in words or word in _BIF_KEYWORDS:
            word += "_"
        words.append(word)
    return words
