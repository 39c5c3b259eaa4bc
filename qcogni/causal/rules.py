"""Constraints taken apart into single rules, which an analyst adds and removes one at a time."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal

from qcogni.causal.constraints import Constraints, Pair
from qcogni.errors import InputError

Kind = Literal["forbid", "require", "no-parents", "no-children", "tier"]
MOST_TIERS = 100


@dataclass(frozen=True)
class Rule:
    kind: Kind
    names: tuple[str, ...]  #: (cause, effect) to forbid or require; otherwise one variable
    tier: int = 0  #: counted from 0, for the kind "tier"

    def __post_init__(self) -> None:
        wanted = 2 if self.kind in ("forbid", "require") else 1
        if len(self.names) != wanted:
            raise InputError(f"A {self.kind} rule names {wanted} of the variables, not {len(self.names)}.")
        if not 0 <= self.tier < MOST_TIERS:
            raise InputError(f"There can be tiers 1 to {MOST_TIERS}, but no tier {self.tier + 1}.")


def to_rules(constraints: Constraints) -> tuple[Rule, ...]:
    return (
        *(Rule("tier", (name,), tier) for tier, names in enumerate(constraints.tiers) for name in names),
        *(Rule("no-parents", (name,)) for name in constraints.tabu_child_nodes),
        *(Rule("no-children", (name,)) for name in constraints.tabu_parent_nodes),
        *(Rule("forbid", edge) for edge in constraints.tabu_edges),
        *(Rule("require", edge) for edge in constraints.required_edges),
    )


def from_rules(rules: Iterable[Rule], w_threshold: float) -> Constraints:
    """A tier that has been emptied stays, so that the others keep their numbers and their meaning."""
    rules = tuple(dict.fromkeys(rules))

    def edges(kind: Kind) -> tuple[Pair, ...]:
        return tuple((rule.names[0], rule.names[1]) for rule in rules if rule.kind == kind)

    def nodes(kind: Kind, tier: int = 0) -> tuple[str, ...]:
        return tuple(rule.names[0] for rule in rules if (rule.kind, rule.tier) == (kind, tier))

    tiers = max((rule.tier + 1 for rule in rules if rule.kind == "tier"), default=0)
    return Constraints(
        tabu_edges=edges("forbid"),
        tabu_parent_nodes=nodes("no-children"),
        tabu_child_nodes=nodes("no-parents"),
        required_edges=edges("require"),
        tiers=tuple(nodes("tier", tier) for tier in range(tiers)),
        w_threshold=w_threshold,
    )


def placing(rules: Collection[Rule], name: str) -> list[Rule]:
    """The rule that puts a variable in a tier, if there is one."""
    return [rule for rule in rules if (rule.kind, rule.names) == ("tier", (name,))]


def forbidding(rules: Collection[Rule], cause: str, effect: str) -> list[list[Rule]]:
    """Each reason why an edge cannot appear, as the rules that make it up. Removing any one ends that reason."""
    alone = Rule("forbid", (cause, effect)), Rule("no-children", (cause,)), Rule("no-parents", (effect,))
    tiers = placing(rules, effect) + placing(rules, cause)
    against_time = from_rules(tiers, 0).why_forbidden(cause, effect)
    return [[rule] for rule in alone if rule in rules] + ([tiers] if against_time else [])
