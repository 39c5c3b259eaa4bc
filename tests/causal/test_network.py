import itertools
import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from qcogni.causal.constraints import Constraints
from qcogni.causal.network import Estimate, Network
from qcogni.causal.notears import discover
from qcogni.causal.patterns import Patterns
from qcogni.causal.structure import Edge, Structure
from qcogni.causal.what_if import what_if
from qcogni.errors import InputError

CONFOUNDED = [("season", "rain"), ("rain", "slow"), ("season", "slow"), ("slow", "late")]


def network_of(patterns, pairs):
    return Network(Structure(patterns.names, tuple(Edge(a, b, 1.0) for a, b in pairs)), patterns)


def by_enumeration(network, target, evidence, do):
    """Sum the product of the counted conditionals over every world, leaving out those of set variables."""
    patterns = network.patterns
    mass = np.zeros(patterns.levels[patterns.names.index(target)])
    for values in itertools.product(*map(range, patterns.levels)):
        world = dict(zip(patterns.names, values, strict=True))
        if world.items() >= (evidence | do).items():
            factors = []
            for name in set(world) - set(do):
                given = {parent: world[parent] for parent in network.structure.parents(name)}
                factors.append(patterns.count(given | {name: world[name]}) / patterns.count(given))
            mass[world[target]] += math.prod(factors)
    return mass / mass.sum()


def test_every_mix_of_observing_and_intervening_matches_enumeration(weather):
    network = network_of(weather, CONFOUNDED)
    values = {"season": 2, "rain": 1, "slow": 0, "late": 1}
    for roles in itertools.product(["open", "seen", "set"], repeat=len(values)):
        evidence, do = (
            {name: values[name] for name, role in zip(values, roles, strict=True) if role == wanted}
            for wanted in ("seen", "set")
        )
        for name, shift in what_if(network, evidence=evidence, do=do).items():
            assert shift.scenario.p == pytest.approx(by_enumeration(network, name, evidence, do))


def test_observing_is_news_about_the_confounder_and_intervening_is_not(weather):
    network = network_of(weather, CONFOUNDED)
    seen, forced = what_if(network, evidence={"rain": 1}), what_if(network, do={"rain": 1})
    assert seen["season"].change[1] == pytest.approx(0.7 / 1.1 - 1 / 3, abs=0.02)
    assert forced["season"].change == pytest.approx((0, 0, 0))
    assert seen["late"].change[1] > forced["late"].change[1] + 0.05 > 0.1


def test_an_and_gate_is_certain_and_counts_its_rows(gates, time_order):
    patterns = gates()
    network = Network(discover(patterns, time_order), patterns)
    answer = network.probability("taken", evidence={"here": 1, "there": 0}, do={"take": 1, "left": 0})
    assert answer == Estimate(1.0, patterns.count({"here": 1, "take": 1}))
    assert network.probability("taken", evidence={"here": 1}, do={"take": 0}).p == 0
    assert network.probability("taken", do={"take": 1}) == Estimate(
        pytest.approx(patterns.count({"here": 1}) / patterns.total), patterns.count({"take": 1})
    )


@pytest.fixture
def gappy():
    """a and b are never both 1."""
    rows = [[0, 0, 0, 0]] * 4 + [[1, 0, 1, 1]] * 3 + [[0, 1, 0, 0], [0, 1, 1, 0], [0, 1, 1, 1]]
    return Patterns.from_rows("abcd", np.array(rows))


def test_an_answer_that_rests_on_an_unseen_combination_is_not_observed(gappy):
    network = network_of(gappy, ["ac", "bc", "cd"])
    assert network.probability("c", do={"a": 1, "b": 1}) == Estimate(None, 0)
    assert network.probability("d", do={"a": 1, "b": 1}).p is None
    partly = network.distribution("c", do={"a": 1})
    assert (partly.p, partly.possible, partly.unobserved) == (None, True, pytest.approx(0.3))
    assert what_if(network, do={"a": 0})["c"].change is None


def test_an_unseen_combination_that_does_not_matter_leaves_the_answer(gappy):
    network = network_of(gappy, ["ac", "bc", "cd"])
    assert network.probability("c", do={"a": 0}).p == pytest.approx(0.3 * 2 / 3)
    assert network.probability("d", evidence={"c": 1}, do={"a": 1, "b": 1}) == Estimate(pytest.approx(0.8), 5)


def test_impossible_evidence_has_no_answer(gappy):
    network = network_of(gappy, ["ab", "cd"])
    answer = network.distribution("d", evidence={"a": 1, "b": 1})
    assert (answer.p, answer.possible) == (None, False)
    assert network.probability("d", evidence={"a": 1}, do={"b": 1}).p == pytest.approx(0.4)


def test_a_table_has_counts_and_marks_its_gaps(gappy):
    table = network_of(gappy, ["ac", "bc"]).table("c")
    assert [(row.parents, row.counts, row.p) for row in table] == [
        ((0, 0), (4, 0), (1, 0)),
        ((0, 1), (1, 2), (1 / 3, 2 / 3)),
        ((1, 0), (0, 3), (0, 1)),
        ((1, 1), (0, 0), None),
    ]


def test_threads_sharing_a_network_get_the_same_answers(gates):
    patterns = gates()
    structure = discover(patterns, Constraints())
    queries = list(itertools.permutations(patterns.names, 3))[::5]

    def ask(network, query):
        return network.probability(query[0], evidence={query[1]: 0}, do={query[2]: 1})

    alone, shared = Network(structure, patterns), Network(structure, patterns)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ask, itertools.repeat(shared), queries)) == [ask(alone, q) for q in queries]


@pytest.mark.parametrize(
    ("target", "evidence", "do", "message"),
    [
        ("z", {}, {}, "no variable 'z'"),
        ("a", {"z": 1}, {}, "no variable 'z'"),
        ("a", {}, {"b": -1}, "b has levels 0 to 1"),
        ("a", {"a": 1}, {}, "a can be only one of"),
        ("a", {"b": 1}, {"b": 1}, "b can be only one of"),
    ],
)
def test_a_bad_query_is_refused(gappy, target, evidence, do, message):
    with pytest.raises(InputError, match=message):
        network_of(gappy, []).probability(target, evidence=evidence, do=do)


def test_a_cycle_is_refused(gappy):
    with pytest.raises(InputError, match="no cycle"):
        network_of(gappy, ["ab", "ba"])
