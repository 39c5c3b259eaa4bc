import json
from dataclasses import replace

import pytest

from qcogni.causal.constraints import ConstraintError, Constraints, load_constraints, parse_constraints
from qcogni.errors import InputError

NAMES = tuple("abcde")
DEFAULTS = Constraints(tiers=(("a", "b"), ("c", "d")), w_threshold=0.5)
AB, BA, BC, CA = ("a", "b"), ("b", "a"), ("b", "c"), ("c", "a")


def test_tiers_forbid_going_back_and_edges_within_the_first():
    forbidden = {a + b for a in NAMES for b in NAMES if a != b and DEFAULTS.why_forbidden(a, b) == "tiers"}
    assert forbidden == {"ab", "ba", "ca", "cb", "da", "db"}


def test_the_key_that_forbids_an_edge_is_named():
    constraints = Constraints(tabu_edges=(AB,), tabu_parent_nodes=("c",), tabu_child_nodes=("d",))
    reasons = [constraints.why_forbidden(*edge) for edge in ["ab", "ba", "ca", "ac", "ad", "da"]]
    assert reasons == ["tabu_edges", None, "tabu_parent_nodes", None, "tabu_child_nodes", None]


@pytest.mark.parametrize(
    ("constraints", "edges", "message"),
    [
        (Constraints(required_edges=(AB, BC), tabu_edges=(AB,)), {AB}, "a → b is required.*tabu_edges"),
        (Constraints(required_edges=(AB, BC), tabu_parent_nodes=("b",)), {BC}, "b may have no children"),
        (Constraints(required_edges=(AB, BC), tabu_child_nodes=("b",)), {AB}, "b may have no parents"),
        (replace(DEFAULTS, required_edges=(AB, BC, CA)), {AB, CA}, "tiers"),
        (Constraints(required_edges=(("d", "a"), AB, BC, CA)), {AB, BC, CA}, "cycle"),
        (Constraints(required_edges=(AB, BA)), {AB, BA}, "cycle"),
        (Constraints(required_edges=(("a", "a"),)), {("a", "a")}, "two different variables"),
        (Constraints(tabu_edges=(AB, ("a", "z"))), {("a", "z")}, "unknown variable: 'z'"),
        (Constraints(tabu_child_nodes=("z",)), set(), "unknown variable: 'z'"),
        (Constraints(tiers=(("a",), ("z",))), set(), "unknown variable: 'z'"),
        (Constraints(tiers=(("a",), ("a",))), set(), "a is in more than one"),
    ],
)
def test_a_contradiction_is_refused_with_its_edges(constraints, edges, message):
    with pytest.raises(ConstraintError, match=message) as refusal:
        constraints.check(NAMES)
    assert set(refusal.value.edges) == edges


def test_a_file_round_trips_with_exactly_six_keys():
    constraints = Constraints((AB,), ("e",), ("a",), (BC,), (("a", "b"), ("c",)), 0.25)
    assert json.loads(constraints.to_json()) == {
        "tabu_edges": [["a", "b"]],
        "tabu_parent_nodes": ["e"],
        "tabu_child_nodes": ["a"],
        "required_edges": [["b", "c"]],
        "tiers": [["a", "b"], ["c"]],
        "w_threshold": 0.25,
    }
    assert {parse_constraints(constraints.to_json(), DEFAULTS, NAMES)} == {constraints}


def test_a_key_left_out_keeps_its_default_and_an_empty_one_clears_it():
    assert parse_constraints('{"tabu_edges": [["b", "c"]]}', DEFAULTS, NAMES) == replace(
        DEFAULTS, tabu_edges=(BC,)
    )
    assert parse_constraints('{"tiers": []}', DEFAULTS, NAMES) == Constraints(w_threshold=0.5)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_saved_on_windows_are_read(tmp_path, encoding):
    file = tmp_path / "constraints.json"
    file.write_text('{\n"w_threshold": 1\n}\n', encoding=encoding, newline="\r\n")
    assert load_constraints(file, DEFAULTS, NAMES).w_threshold == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"tabu_edge": []}', "unknown key: 'tabu_edge'"),
        ('{"tiers": [], "tiers": []}', "'tiers' twice"),
        ('{"tabu_edges": ["ab"]}', 'tabu_edges must be.*holds "ab"'),
        ('{"required_edges": [["a", "b", "c"]]}', "required_edges must be"),
        ('{"required_edges": null}', "required_edges must be"),
        ('{"tabu_child_nodes": "a"}', "tabu_child_nodes must be"),
        ('{"tiers": [[1]]}', "tiers must be"),
        *((f'{{"w_threshold": {bad}}}', "w_threshold") for bad in ["NaN", "-1", "1e999", "true", '"0.3"']),
        ("[]", "JSON object"),
        ('{"tiers": [],\n oops}', "not valid JSON.*line 2"),
        (b"\x89PNG\r\n", "not valid JSON"),
    ],
)
def test_a_bad_file_is_refused_by_name(text, message):
    with pytest.raises(InputError, match=message):
        parse_constraints(text, DEFAULTS, NAMES)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.json does not exist"):
        load_constraints(tmp_path / "gone.json", DEFAULTS, NAMES)
