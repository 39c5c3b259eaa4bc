"""What the analyst has said about one source's graph, and the graph that follows."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations
from typing import Literal, NamedTuple

from qcogni.causal import causalnex, notears
from qcogni.causal.constraints import Constraints
from qcogni.causal.notears import Loss
from qcogni.causal.rules import Rule, from_rules, to_rules
from qcogni.causal.structure import Structure, Weights
from qcogni.study.sources import Source
from qcogni.words import listed

Preset = Literal["time-order", "paper", "none"]
PRESETS: dict[Preset, str] = {"time-order": "Time order", "paper": "The paper's", "none": "None"}

#: The engine with its loss. CausalNex has only least squares.
Method = Literal["logistic", "least-squares", "causalnex"]
METHODS: dict[Method, str] = {
    "logistic": "Q-Cogni, logistic",
    "least-squares": "Q-Cogni, least squares",
    "causalnex": "CausalNex",
}


class Row(NamedTuple):
    """One active constraint. ``words`` and ``note`` are plain text."""

    words: str
    note: str
    default: bool  #: it comes from the preset
    rules: tuple[Rule, ...]


@dataclass(frozen=True)
class Knowledge:
    """Edits are kept as differences from the preset, so they outlast a change of map or of trips.

    A junction with more exits brings new variables, which get the preset's rules. An added rule that names
    a variable which is gone waits until it is back.
    """

    constraints: Constraints | None = None  #: if given, these stand in for the preset
    preset: Preset = "time-order"
    added: tuple[Rule, ...] = ()
    lifted: tuple[Rule, ...] = ()
    notes: tuple[tuple[Rule, str], ...] = ()
    threshold: float | None = None  #: None is the default for this source and method
    method: Method = "logistic"

    @property
    def loss(self) -> Loss:
        return "logistic" if self.method == "logistic" else "least-squares"

    def defaults(self, source: Source) -> Constraints:
        """The preset, with the method's threshold."""
        threshold = source.defaults.w_threshold
        if self.loss != "logistic":
            threshold = notears.DEFAULT_THRESHOLD[self.loss]
        if self.preset == "none":
            return Constraints(w_threshold=threshold)
        if self.preset == "paper" and source.task:
            return Constraints(
                tabu_edges=tuple((late, early) for early, late in combinations(source.task.goal_names, 2)),
                tabu_child_nodes=tuple(dict.fromkeys(g.at_target for g in source.task.goals if g.at_target)),
                w_threshold=threshold,
            )
        return replace(source.defaults, w_threshold=threshold)

    def constraints_for(self, source: Source) -> Constraints:
        """Everything that is in force."""
        base, known = self.constraints or self.defaults(source), set(source.patterns.names)
        kept = [rule for rule in to_rules(base) if rule not in self.lifted]
        added = [rule for rule in self.added if known.issuperset(rule.names)]
        return from_rules(kept + added, base.w_threshold if self.threshold is None else self.threshold)

    def rules(self, source: Source) -> tuple[Rule, ...]:
        return to_rules(self.constraints_for(source))

    def weights(self, source: Source) -> Weights:
        """The fit before its threshold. It is cached, so a new threshold needs no refit."""
        return _fit(source, replace(self.constraints_for(source), w_threshold=0.0), self.method)

    def structure(self, source: Source) -> Structure:
        return self.weights(source).structure(self.constraints_for(source).w_threshold)

    def changed(
        self, source: Source, add: Collection[Rule] = (), remove: Collection[Rule] = ()
    ) -> "Knowledge":
        """With some rules removed and others added. Nothing is checked: see `edits.apply`."""
        base = to_rules(self.constraints or self.defaults(source))
        gone = [rule for rule in remove if rule not in add]
        added = [rule for rule in self.added if rule not in gone] + [rule for rule in add if rule not in base]
        lifted = [rule for rule in self.lifted if rule not in add] + [rule for rule in gone if rule in base]
        return replace(
            self,
            added=tuple(dict.fromkeys(added)),
            lifted=tuple(dict.fromkeys(lifted)),
            notes=tuple(note for note in self.notes if note[0] not in gone),
        )

    def noted(self, rules: Collection[Rule], note: str) -> "Knowledge":
        """With this note on each of ``rules``. An empty note removes theirs."""
        notes = dict(self.notes) | dict.fromkeys(rules, note.strip())
        return replace(self, notes=tuple((rule, text) for rule, text in notes.items() if text))

    def rows(self, source: Source) -> list[Row]:
        """The active constraints in words, defaults included. A tier is one row, and so is a two-way ban."""
        defaults, notes = to_rules(self.defaults(source)), dict(self.notes)
        groups: dict[tuple[object, str, bool], list[Rule]] = {}
        for rule in self.rules(source):
            topic = rule.tier if rule.kind == "tier" else (rule.kind, frozenset(rule.names))
            groups.setdefault((topic, notes.get(rule, ""), rule in defaults), []).append(rule)
        return [
            Row(in_words(rules, source), note, default, tuple(rules))
            for (_, note, default), rules in groups.items()
        ]


def presets_for(source: Source) -> list[Preset]:
    """The paper's constraints are about sub-goals, so only a task has them."""
    return [preset for preset in PRESETS if source.task or preset != "paper"]


def in_words(rules: Sequence[Rule], source: Source) -> str:
    """One rule, the two rules that ban a link, or rules that put variables in the same tier."""
    rule = rules[0]
    first, last = source.quoted(rule.names[0]), source.quoted(rule.names[-1])
    if rule.kind == "tier":
        meaning = "not caused by later tiers" if rule.tier else "not caused by any tier"
        return f"Tier {rule.tier + 1}, {meaning}: {listed(source.quoted(r.names[0]) for r in rules)}"
    if len(rules) == 2:
        return f"No link between {first} and {last}"
    return {
        "forbid": f"{first} does not cause {last}",
        "require": f"{first} causes {last}",
        "no-parents": f"{first} has no causes",
        "no-children": f"{first} has no effects",
    }[rule.kind]


@lru_cache(maxsize=128)
def _fit(source: Source, constraints: Constraints, method: Method) -> Weights:
    if method == "causalnex":
        return causalnex.fit_weights(source.patterns, constraints)
    return notears.fit_weights(source.patterns, constraints, loss=method, l1=source.l1)
