"""Evidence for a graph whose rows come in days, and the places of its variables."""

from itertools import combinations

import numpy as np
import pytest

from qcogni.causal import evidence
from qcogni.causal.constraints import Constraints
from qcogni.causal.patterns import Patterns
from qcogni.causal.structure import Edge, Structure
from qcogni.study import consequence, support
from qcogni.study.knowledge import Knowledge
from qcogni.study.layout import places, positions
from qcogni.study.sources import Source
from qcogni.study.study import Study

NAMES = ("rain", "rush", "slow")


def daily(days):
    """Rush hour slows trips every day. It rains on day 0 alone, which is also slow."""
    rng, tables = np.random.default_rng(0), []
    for day in range(days):
        rush = rng.random(500) < 0.5
        slow = rng.random(500) < 0.1 + 0.4 * rush + 0.4 * (day == 0)
        tables.append(np.column_stack([np.full(500, day == 0), rush, slow]))
    return Source(
        "Planted trips.",
        Patterns.from_rows(NAMES, np.vstack(tables)),
        Constraints(tiers=(NAMES[:2], NAMES[2:])),
        {"rain": "Rain"},
        ("slow",),
        days=tuple(Patterns.from_rows(NAMES, table) for table in tables),
    )


def test_an_edge_that_rests_on_one_day_is_found_as_often_as_that_day_is_drawn():
    source = daily(10)
    shares = support.edge_shares(support.bootstrap(Knowledge(), source), source, 0.3)
    assert shares["rush", "slow"] == 1
    assert shares["rain", "slow"] == pytest.approx(1 - 0.9**10, abs=0.12)
    assert evidence.bootstrap(source.patterns, source.defaults).shares(0.3)["rain", "slow"] == 1
    assert support.days_behind(("rain", "slow"), source) == (
        "1 of 10 days",
        "“Rain” is “no” on 9 days and “yes” on 1 day",
    )
    assert support.days_behind(("rush", "slow"), source) is None


def test_with_too_few_days_a_daily_variable_gets_no_confidence():
    source = daily(3)
    shares = support.edge_shares(support.bootstrap(Knowledge(), source), source, 0.3)
    assert ("rain", "slow") not in shares and shares["rush", "slow"] == 1
    assert "overstates" in support.confidence_method(Knowledge(), source)


def test_a_day_is_scored_by_tables_counted_from_the_other_days():
    source = daily(5)
    graph = Structure(NAMES, (Edge("rush", "slow", 1.0),))
    rows = [np.repeat(day.rows, day.counts, axis=0) for day in source.days]
    logs = []
    for day, scored in enumerate(rows):
        rest = np.vstack(rows[:day] + rows[day + 1 :])
        for row in scored:
            alike = rest[rest[:, 1] == row[1]]
            counted = [(rest[:, 0] == row[0]), (rest[:, 1] == row[1]), (alike[:, 2] == row[2])]
            logs.append(sum(np.log((hits.sum() + 0.5) / (len(hits) + 1)) for hits in counted))
    assert support.likelihood(graph, source) == pytest.approx(np.mean(logs))


def test_a_bootstrap_can_be_ended_early():
    assert len(support.bootstrap(Knowledge(), daily(5), lambda done: done < 3).fits) == 3


def test_places_are_in_causal_order_and_only_a_moved_variable_moves():
    source = Study().source("taxi")
    usual, graph = places(source), Knowledge().structure(source)
    assert all(usual[cause].column < usual[effect].column for cause, effect in graph.pairs)
    assert "south" not in positions(graph, source)
    assert positions(Knowledge(preset="none").structure(source), source) == usual
    moved = places(source, [(), ("picked_up", "pickup", "at_pickup"), (), ("south",)])
    assert {name for name in usual if moved[name] != usual[name]} == {"pickup", "at_pickup", "south"}
    assert (moved["pickup"].column, moved["south"].column) == (1, 3)
    assert all(a.column != b.column or abs(a.row - b.row) >= 1 for a, b in combinations(moved.values(), 2))


def test_an_edge_that_skips_a_column_is_not_hidden_behind_the_chain():
    rng = np.random.default_rng(0)
    a = rng.random(5000) < 0.5
    b = rng.random(5000) < 0.2 + 0.5 * a
    c = rng.random(5000) < 0.1 + 0.4 * a + 0.4 * b
    patterns = Patterns.from_rows("abc", np.column_stack([a, b, c]))
    found = places(Source("", patterns, Constraints(tiers=(("a",), ("b",), ("c",))), {}, ("c",)))
    assert abs((found["a"].row + found["c"].row) / 2 - found["b"].row) >= 0.7


def test_training_on_the_spot_is_bounded_and_says_where_it_ended(monkeypatch):
    monkeypatch.setattr(consequence, "COMPILED_BUDGET", ((50, 1000), 2000))
    result = consequence.consequence(Study(), "taxi", Study().model("taxi"))
    assert result.scores[50].optimal_share == 1 and result.scores[1000] is None
    assert result.steps == 2000 and 50 < result.episodes < 1000
    assert result.optimum == pytest.approx(7.93)
