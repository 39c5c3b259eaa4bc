"""The edits that an analyst can make to what is known, the check that each must pass, and their history."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from qcogni.causal.constraints import ConstraintError, Pair, decode_constraints
from qcogni.causal.network import Network
from qcogni.causal.rules import Rule, forbidding, placing, to_rules
from qcogni.errors import InputError
from qcogni.study.knowledge import METHODS, PRESETS, Knowledge, Method, Preset, in_words, presets_for
from qcogni.study.sources import Source
from qcogni.words import listed

#: Each edit's name and title. These take a cause and an effect.
EDGE_ACTIONS = {
    "forbid": "Forbid this direction",
    "forbid-link": "Forbid any link",
    "reverse": "Reverse it",
    "require": "Require it",
    "allow": "Allow this direction again",
    "allow-link": "Allow both directions again",
    "unrequire": "Stop requiring it",
}
#: These take one variable.
NODE_ACTIONS = {
    "no-parents": "Give it no parents",
    "no-children": "Give it no children",
    "tier": "Put it in a time tier",
    "allow-parents": "Allow it parents again",
    "allow-children": "Allow it children again",
    "untier": "Take it out of the tiers",
}
_MOST_UNDOS = 200


class Edit(NamedTuple):
    words: str  #: what it does, in plain text, as an order
    knowledge: Knowledge  #: what is known once it is done


class Contradiction(ConstraintError):
    """An edit that cannot hold. If only defaults are in its way, ``offer`` makes it with those lifted."""

    def __init__(self, message: str, edges: Iterable[Pair], offer: Edit | None = None) -> None:
        super().__init__(message, edges)
        self.offer = offer


def act(knowledge: Knowledge, source: Source, action: str, names: Sequence[str], tier: int = 0) -> Edit:
    """One of `EDGE_ACTIONS` or `NODE_ACTIONS`."""
    if action not in EDGE_ACTIONS | NODE_ACTIONS:
        raise InputError(f"There is no edit called {action!r}.")
    for name in names:
        source.patterns.column(name)
    edge, back = tuple(names), tuple(reversed(names))
    add: list[Rule]
    remove: list[Rule]
    if action in EDGE_ACTIONS:
        if len(set(names)) != 2:
            raise InputError("An edge joins two different variables.")
        way, link = arrow(edge, source), f"link between {listed([source.quoted(name) for name in names])}"
        forbid, require, both = Rule("forbid", edge), Rule("require", edge), Rule("forbid", back)
        words, add, remove = {
            "forbid": (f"Forbid {way}", [forbid], []),
            "forbid-link": (f"Forbid any {link}", [forbid, both], []),
            "reverse": (f"Reverse {way}", [Rule("require", back)], [require]),
            "require": (f"Require {way}", [require], []),
            "allow": (f"Allow {way} again", [], [forbid]),
            "allow-link": (f"Allow a {link} again", [], [forbid, both]),
            "unrequire": (f"Stop requiring {way}", [], [require]),
        }[action]
    else:
        root, leaf = Rule("no-parents", edge), Rule("no-children", edge)
        it, placed = source.quoted(names[0]), placing(knowledge.rules(source), names[0])
        words, add, remove = {
            "no-parents": (f"Give {it} no parents", [root], []),
            "no-children": (f"Give {it} no children", [leaf], []),
            "tier": (f"Put {it} in tier {tier + 1}", [Rule("tier", edge, tier)], placed),
            "allow-parents": (f"Allow {it} parents again", [], [root]),
            "allow-children": (f"Allow {it} children again", [], [leaf]),
            "untier": (f"Take {it} out of the tiers", [], placed),
        }[action]
    after = knowledge.changed(source, add, remove)
    if set(after.rules(source)) == set(knowledge.rules(source)):
        raise InputError(f"{words}: the constraints already say so.")
    return Edit(words, after)


def remove_rules(knowledge: Knowledge, source: Source, rules: Sequence[Rule]) -> Edit:
    """Remove one of ``Knowledge.rows``."""
    return Edit(f"Remove: {in_words(rules, source)}", knowledge.changed(source, remove=rules))


def with_preset(knowledge: Knowledge, source: Source, preset: Preset) -> Edit:
    """The analyst's own rules stay, on top of the whole of the new preset."""
    after = replace(knowledge, constraints=None, preset=preset, lifted=())
    defaults = to_rules(after.defaults(source))
    moved = [
        usual for rule in after.added if rule.kind == "tier" for usual in placing(defaults, rule.names[0])
    ]
    lifted = tuple(rule for rule in moved if rule not in after.added)
    added = tuple(rule for rule in after.added if rule not in defaults)
    return Edit(f"Use the preset “{PRESETS[preset]}”", replace(after, added=added, lifted=lifted))


def with_method(knowledge: Knowledge, source: Source, method: Method) -> Edit:
    """Each loss has its own scale, so a new loss brings its own threshold."""
    after = replace(knowledge, method=method)
    if after.loss != knowledge.loss:
        after = with_threshold(after, source, after.defaults(source).w_threshold).knowledge
    return Edit(f"Fit with {METHODS[method]}", after)


def with_threshold(knowledge: Knowledge, source: Source, threshold: float) -> Edit:
    usual = replace(knowledge, threshold=None)
    is_usual = threshold == usual.constraints_for(source).w_threshold
    return Edit(
        f"Set the threshold to {threshold:g}", usual if is_usual else replace(usual, threshold=threshold)
    )


def from_file(knowledge: Knowledge, source: Source, text: str | bytes, file_name: str) -> Edit:
    """Replace the constraints with a file's. As on the command line, a key left out keeps its default.

    The result is told as edits to the nearest preset. Notes stay on the rules that remain.
    """
    blank = Knowledge(method=knowledge.method)
    given = decode_constraints(text, blank.defaults(source))
    given.check_names(source.patterns.names)
    rules = to_rules(given)
    starts = [replace(blank, preset=preset) for preset in presets_for(source)]
    nearest = min(
        (start.changed(source, rules, start.rules(source)) for start in starts),
        key=lambda option: len(option.added) + len(option.lifted),
    )
    nearest = replace(nearest, notes=tuple(note for note in knowledge.notes if note[0] in rules))
    return Edit(f"Import {file_name}", with_threshold(nearest, source, given.w_threshold).knowledge)


def check(edit: Edit, before: Knowledge, source: Source) -> None:
    """Raise an `InputError` unless the edit's constraints can all hold, and its graph can be fitted."""
    knowledge = edit.knowledge
    try:
        knowledge.constraints_for(source).check(source.patterns.names)
    except ConstraintError as error:
        rules = knowledge.rules(source)
        required = [edge for edge in error.edges if Rule("require", edge) in rules and edge[0] != edge[1]]
        if not required:
            raise
        reasons = [(edge, reason) for edge in required for reason in forbidding(rules, *edge)]
        if not reasons:
            cycle = " → ".join(source.quoted(name) for name in (*(a for a, _ in required), required[0][0]))
            raise Contradiction(f"The required edges would form a cycle: {cycle}.", required) from error
        message = " ".join(
            f"{arrow(edge, source)} would be required, but {_because(reason, source)}."
            for edge, reason in reasons
        )
        offer = _lifting(edit, before, source, [reason for _, reason in reasons])
        raise Contradiction(message, required, offer) from error
    Network(knowledge.structure(source), source.patterns)


def arrow(edge: Sequence[str], source: Source) -> str:
    return " → ".join(map(source.quoted, edge))


def _because(reason: list[Rule], source: Source) -> str:
    if reason[0].kind == "forbid":
        return "it would also be forbidden"
    if reason[0].kind != "tier":
        return in_words(reason, source)
    effect, cause = reason
    if effect.tier == cause.tier:
        return "both are in tier 1, where nothing causes anything else"
    return f"it runs back in time, from tier {cause.tier + 1} to tier {effect.tier + 1}"


def _lifting(edit: Edit, before: Knowledge, source: Source, reasons: list[list[Rule]]) -> Edit | None:
    """The edit with one default of each reason lifted, unless an earlier rule of the analyst's is at fault."""
    defaults, earlier = to_rules(edit.knowledge.defaults(source)), before.rules(source)
    lift = []
    for reason in reasons:
        liftable = [rule for rule in reason if rule in defaults]
        if not liftable or any(rule in earlier and rule not in defaults for rule in reason):
            return None
        lift.append(liftable[0])
    after = edit.knowledge.changed(source, remove=lift)
    try:
        after.constraints_for(source).check(source.patterns.names)
    except ConstraintError:
        return None
    what = [
        f"{source.quoted(rule.names[0])} is in tier {rule.tier + 1}"
        if rule.kind == "tier"
        else in_words([rule], source)
        for rule in dict.fromkeys(lift)
    ]
    return Edit(f"{edit.words}, and lift the default that {listed(what)}", after)


@dataclass(frozen=True)
class History:
    """The edits to one source's knowledge, for undo and redo."""

    done: tuple[Edit, ...]  #: oldest first; the first is where the history begins
    undone: tuple[Edit, ...] = ()
    #: The last step that changed more than a note, with what was known *before* it.
    last: Edit | None = None

    @classmethod
    def starting_at(cls, knowledge: Knowledge) -> "History":
        """Edits that were made elsewhere, as in a project file, are set against the defaults."""
        edited = replace(knowledge, notes=()) != Knowledge()
        last = Edit("Your saved edits, against the defaults", Knowledge()) if edited else None
        return cls((Edit("", knowledge),), last=last)

    @property
    def knowledge(self) -> Knowledge:
        return self.done[-1].knowledge

    def do(self, edit: Edit) -> "History":
        if edit.knowledge == self.knowledge:
            return self
        return self._step(edit.words, (*self.done[-_MOST_UNDOS:], edit), ())

    def undo(self) -> "History":
        if len(self.done) < 2:
            return self
        return self._step(f"Undo: {self.done[-1].words}", self.done[:-1], (*self.undone, self.done[-1]))

    def redo(self) -> "History":
        if not self.undone:
            return self
        return self._step(self.undone[-1].words, (*self.done, self.undone[-1]), self.undone[:-1])

    def _step(self, words: str, done: tuple[Edit, ...], undone: tuple[Edit, ...]) -> "History":
        only_notes = replace(done[-1].knowledge, notes=()) == replace(self.knowledge, notes=())
        return History(done, undone, self.last if only_notes else Edit(words, self.knowledge))
