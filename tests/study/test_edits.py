import json
from dataclasses import replace

import msgspec
import networkx as nx
import numpy as np
import pytest

from qcogni.causal import notears
from qcogni.causal.constraints import ConstraintError, Constraints
from qcogni.causal.rules import Rule
from qcogni.errors import InputError
from qcogni.pipeline import fit_model
from qcogni.routing.evaluation import evaluate
from qcogni.study import edits
from qcogni.study.edits import Contradiction, Edit, History
from qcogni.study.knowledge import PRESETS, Knowledge
from qcogni.study.study import Study
from tests.truth import TRUE_EDGES


@pytest.fixture(scope="module")
def taxi():
    return Study().source("taxi")


def accepted(edit, before, source):
    edits.check(edit, before, source)
    return edit.knowledge


def after(source, *steps, start=None):
    """Each step is (action, name, ...), with the tier last if there is one."""
    knowledge = start or Knowledge()
    for action, *rest in steps:
        names, tier = (rest[:1], rest[1]) if action == "tier" else (rest, 0)
        knowledge = accepted(edits.act(knowledge, source, action, names, tier), knowledge, source)
    return knowledge


@pytest.mark.parametrize("seed", range(30))
def test_whatever_is_accepted_gives_a_dag_that_obeys_it_and_an_agent_that_delivers(taxi, seed):
    rng, names = np.random.default_rng(seed), taxi.patterns.names
    knowledge = Knowledge(preset=list(PRESETS)[seed % 3], method=("logistic", "least-squares")[seed % 2])
    actions = [*["forbid", "forbid-link", "reverse", "require"] * 2, *edits.EDGE_ACTIONS, *edits.NODE_ACTIONS]
    for _ in range(25):
        action = actions[rng.integers(len(actions))]
        pair = (
            sorted(TRUE_EDGES)[rng.integers(5)]
            if rng.random() < 0.3
            else rng.choice(names, 2, False).tolist()
        )
        try:
            chosen = pair if action in edits.EDGE_ACTIONS else pair[1:]
            edit = edits.act(knowledge, taxi, action, chosen, int(rng.integers(4)))
            knowledge = accepted(edit, knowledge, taxi)
        except Contradiction as refusal:
            assert refusal.edges
            if refusal.offer and rng.random() < 0.7:
                knowledge = accepted(refusal.offer, knowledge, taxi)  # an offer is never refused
        except InputError as error:
            assert "already" in str(error)
    knowledge = edits.with_threshold(knowledge, taxi, float(rng.choice([0, 0.02, 0.3, 6, 100]))).knowledge

    # The constraints are read back from their file, and judged here without the library's help.
    said, structure = json.loads(knowledge.constraints_for(taxi).to_json()), knowledge.structure(taxi)
    tier = {name: number for number, members in enumerate(said["tiers"]) for name in members}
    assert nx.is_directed_acyclic_graph(nx.DiGraph(list(structure.pairs)))
    assert {tuple(edge) for edge in said["required_edges"]} <= structure.pairs
    for cause, effect in structure.pairs:
        assert [cause, effect] not in said["tabu_edges"]
        assert cause not in said["tabu_parent_nodes"] and effect not in said["tabu_child_nodes"]
        if cause in tier and effect in tier:
            assert tier[cause] <= tier[effect] != 0
    assert msgspec.json.decode(msgspec.json.encode(knowledge), type=Knowledge) == knowledge
    imported = edits.from_file(Knowledge(method=knowledge.method), taxi, json.dumps(said), "a.json").knowledge
    assert set(imported.rules(taxi)) == set(knowledge.rules(taxi))
    assert imported.structure(taxi).pairs == structure.pairs

    env = Study().env("taxi")
    agent = fit_model(taxi.task, structure, taxi.patterns).agent(seed=seed).train(env, 3000)
    assert evaluate(agent, env, Study().exam("taxi")).delivered_share == 1


@pytest.mark.parametrize(
    ("steps", "words", "edges"),
    [
        (
            [("forbid", "south", "delivered"), ("require", "south", "delivered")],
            "also be forbidden",
            {("south", "delivered")},
        ),
        (
            [("require", "south", "delivered"), ("no-parents", "delivered")],
            "“Passenger delivered” has no causes",
            {("south", "delivered")},
        ),
        (
            [("tier", "south", 3), ("require", "south", "delivered")],
            "from tier 4 to tier 3",
            {("south", "delivered")},
        ),
        (
            [
                *(("untier", name) for name in ("south", "north", "east")),
                ("require", "south", "north"),
                ("require", "north", "east"),
                ("require", "east", "south"),
            ],
            "cycle",
            {("south", "north"), ("north", "east"), ("east", "south")},
        ),
    ],
    ids=["required and forbidden", "no parents", "the analyst's tier", "cycle"],
)
def test_a_clash_with_the_analysts_own_rule_is_refused_with_its_edges_and_no_offer(taxi, steps, words, edges):
    with pytest.raises(Contradiction, match=words) as refusal:
        after(taxi, *steps)
    assert set(refusal.value.edges) == edges
    assert refusal.value.offer is None


@pytest.mark.parametrize(
    ("preset", "edge", "lifted"),
    [
        ("time-order", ("picked_up", "pickup"), Rule("tier", ("pickup",), 0)),
        ("time-order", ("carrying", "at_pickup"), Rule("tier", ("at_pickup",), 0)),
        ("paper", ("carrying", "at_pickup"), Rule("no-parents", ("at_pickup",))),
        ("paper", ("delivered", "picked_up"), Rule("forbid", ("delivered", "picked_up"))),
    ],
)
def test_a_clash_with_a_default_offers_to_lift_that_one_alone(taxi, preset, edge, lifted):
    start = Knowledge(preset=preset)
    with pytest.raises(Contradiction) as refusal:
        after(taxi, ("require", *edge), start=start)
    offered = accepted(refusal.value.offer, start, taxi)
    assert set(start.rules(taxi)) - set(offered.rules(taxi)) == {lifted}
    assert edge in offered.structure(taxi).pairs


def test_an_edit_that_names_nothing_or_changes_nothing_is_refused(taxi):
    for step, words in [
        (("forbid", "pickup", "nowhere"), "no variable 'nowhere'"),
        (("forbid", "pickup", "pickup"), "two different"),
        (("allow", "pickup", "picked_up"), "already"),
        (("tier", "pickup", 0), "already"),
    ]:
        with pytest.raises(InputError, match=words):
            after(taxi, step)


def test_reversing_twice_restores_the_direction(taxi):
    start = Knowledge(preset="none")
    once = after(taxi, ("reverse", "pickup", "picked_up"), start=start)
    assert ("picked_up", "pickup") in once.structure(taxi).pairs
    twice = after(taxi, ("reverse", "picked_up", "pickup"), start=once)
    assert twice.constraints_for(taxi).required_edges == (("pickup", "picked_up"),)


def test_a_threshold_needs_no_refit_and_follows_the_loss(taxi, monkeypatch):
    knowledge = after(taxi, ("require", "south", "delivered"))
    monkeypatch.setattr(notears, "fit_weights", None)
    high = accepted(edits.with_threshold(knowledge, taxi, 10.0), knowledge, taxi)
    assert high.structure(taxi).pairs == {("south", "delivered")}
    squares = edits.with_method(high, taxi, "least-squares").knowledge
    assert squares.constraints_for(taxi).w_threshold == 0.02
    tuned = edits.with_threshold(squares, taxi, 0.1).knowledge
    assert edits.with_method(tuned, taxi, "causalnex").knowledge.threshold == 0.1  # the same loss
    assert edits.with_method(tuned, taxi, "logistic").knowledge == knowledge


def test_edits_outlast_a_change_of_variables(taxi):
    streets = Study().source("streets")  # its moves are exits, not compass points
    knowledge = after(taxi, ("forbid", "south", "delivered"), ("forbid", "carrying", "delivered"))
    there = knowledge.constraints_for(streets)
    assert there == replace(streets.defaults, tabu_edges=(("carrying", "delivered"),))
    back = after(streets, ("no-children", "exit_1"), start=knowledge).constraints_for(taxi)
    assert ("south", "delivered") in back.tabu_edges and not back.tabu_parent_nodes


def test_a_new_preset_keeps_the_analysts_rules(taxi):
    own = after(taxi, ("tier", "south", 1), ("tier", "north", 0), start=Knowledge(preset="none"))
    merged = accepted(edits.with_preset(own, taxi, "time-order"), own, taxi).constraints_for(taxi)
    assert merged.tiers[1] == ("picked_up", "south")
    assert set(merged.tiers[0]) == set(taxi.defaults.tiers[0]) - {"south"}


def test_the_papers_preset_is_what_the_paper_states(taxi):
    assert Knowledge(preset="paper").constraints_for(taxi) == Constraints(
        tabu_edges=(("delivered", "picked_up"),), tabu_child_nodes=("at_pickup", "at_destination")
    )


def test_rows_list_defaults_and_edits_with_their_notes(taxi):
    knowledge = after(taxi, ("forbid-link", "south", "delivered"))
    knowledge = knowledge.noted(knowledge.rows(taxi)[-1].rules, " Moving delivers nobody. ")
    rows = knowledge.rows(taxi)
    assert [row.default for row in rows] == [True, True, True, False]
    assert rows[-1][:2] == (
        "No link between “Drive south” and “Passenger delivered”",
        "Moving delivers nobody.",
    )
    assert edits.remove_rules(knowledge, taxi, rows[-1].rules).knowledge == Knowledge()
    emptied = edits.remove_rules(knowledge, taxi, rows[0].rules).knowledge
    assert emptied.constraints_for(taxi).tiers == ((), ("picked_up",), ("delivered",))


def test_an_import_keeps_defaults_and_notes_and_is_checked(taxi):
    rule = Rule("forbid", ("pickup", "picked_up"))
    noted = after(taxi, ("forbid", *rule.names), ("no-children", "south")).noted([rule], "A test")

    def imported(text):
        return accepted(edits.from_file(noted, taxi, text, "a.json"), noted, taxi)

    assert imported('{"tabu_edges": [["pickup", "picked_up"]]}') == Knowledge(
        added=(rule,), notes=((rule, "A test"),)
    )
    assert imported('{"tiers": []}') == Knowledge(preset="none")
    with pytest.raises(ConstraintError, match="unknown variable: 'sout'") as refusal:
        imported('{"tabu_edges": [["sout", "delivered"]]}')
    assert refusal.value.edges == (("sout", "delivered"),)
    with pytest.raises(ConstraintError, match="more than one of the tiers"):
        imported('{"tiers": [["south"], ["south"]]}')
    with pytest.raises(ConstraintError, match="two different"):
        imported('{"required_edges": [["south", "south"]]}')
    with pytest.raises(ConstraintError, match="empty"):
        imported(b"")
    with pytest.raises(Contradiction) as refusal:
        imported('{"required_edges": [["south", "north"]]}')
    assert refusal.value.offer


def test_history_undoes_redoes_and_compares_past_notes(taxi):
    start, one = Knowledge(), after(taxi, ("forbid", "pickup", "picked_up"))
    noted = one.noted(one.added, "Why")
    history = History.starting_at(start).do(Edit("Forbid", one)).do(Edit("Note", noted))
    assert history.last == Edit("Forbid", start)
    undone = history.undo().undo()
    assert (undone.knowledge, undone.last) == (start, Edit("Undo: Forbid", one))
    assert undone.undo() == undone
    assert undone.redo().redo().knowledge == noted
    assert not undone.do(Edit("Other", Knowledge(preset="none"))).undone
    assert History.starting_at(one).last.knowledge == start


@pytest.mark.parametrize("name", ["taxi", "streets"])
def test_the_repair_demo_is_real(name):
    source = Study().source(name)

    def shortcuts(knowledge):
        return len(fit_model(source.task, knowledge.structure(source), source.patterns).shortcuts.earned)

    logistic = Knowledge(preset="none")
    assert logistic.structure(source).pairs > TRUE_EDGES and shortcuts(logistic) == 6
    wrong = Knowledge(preset="none", method="least-squares")
    assert not wrong.structure(source).pairs & TRUE_EDGES and shortcuts(wrong) == 0
    repaired = after(source, ("no-children", "picked_up"), ("no-children", "delivered"), start=wrong)
    assert repaired.structure(source).pairs > TRUE_EDGES and shortcuts(repaired) == 6
