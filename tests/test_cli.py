"""The commands, by the names and keys that other programs rely on."""

import html
import json
import re
import shlex

import networkx as nx
import osmnx as ox
import pytest

from qcogni.cli import main
from qcogni.files import SAMPLE
from tests.truth import TRUE_EDGES

NOOTDORP = str(SAMPLE / "nootdorp.graphml")


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def command(*words):
        assert main([*map(str, words), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return command


@pytest.mark.parametrize("env", ["taxi", "streets"])
def test_discover(run, env):
    found = run("discover", "--env", env)
    assert {(edge["cause"], edge["effect"]) for edge in found["edges"]} == TRUE_EDGES
    assert found["fit_seconds"] > 0


def test_train(run):
    trained = run("train", "--env", "taxi", "--agent", "qcogni", "--episodes", 50, "--seed", 3)
    assert len(trained["returns"]) == 50 and trained["env_steps"] > 0
    assert (trained["optimal_share"], trained["mean_return"]) == (1, pytest.approx(7.93))
    assert run("train", "--env", "taxi", "--episodes", 50, "--seed", 3)["returns"] == trained["returns"]


def test_route_gives_the_map_files_own_ids(run):
    graph, result = (
        ox.load_graphml(NOOTDORP),
        run("route", "--map", NOOTDORP, "--random-trips", 40, "--structure-from", "taxi"),
    )
    assert len(result["trips"]) == 40
    for trip in result["trips"]:
        shortest = nx.dijkstra_path_length(graph, trip["origin"], trip["destination"], "length")
        assert trip["delivered"] and (trip["route"][0], trip["route"][-1]) == (
            trip["origin"],
            trip["destination"],
        )
        lengths = [trip["metres"], trip["dijkstra_metres"], nx.path_weight(graph, trip["route"], "length")]
        assert lengths == pytest.approx([shortest] * 3, abs=0.1)


def test_the_report_loads_nothing_replaces_nothing_and_reproduces(run, tmp_path):
    (tmp_path / "mine.json").write_text('{"tabu_edges": [["pickup", "picked_up"]]}')
    page = (
        tmp_path / run("report", "--constraints", "mine.json", "--seed", 4, "--show", 9)["output"]
    ).read_text("utf-8")
    assert not re.search(r"<script|<link|<img|\bsrc=|@import|url\((?!#)", page)
    assert "“Try to pick up” does not cause “Passenger picked up”" in page
    assert run("report", "--show", 1)["output"] == "qcogni-report-2.html"

    constraints, command = map(html.unescape, re.findall("<pre>(.*?)</pre>", page, re.S))
    (tmp_path / "constraints.json").write_text(constraints)
    again = run(*shlex.split(command)[1:])
    assert f"driving {again['env_steps']:,} steps" in page
    assert f"Q-Cogni drives {again['trips'][8]['metres']:,.0f} m" in page


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("route --map gone.graphml", "does not exist"),
        ("route --map empty", "is empty"),
        ("route --map words.txt", "words.txt"),
        ("route --trips words.txt", "words.txt"),
        ("route --trips .", "is a folder"),
        (f"route --map {NOOTDORP}", "No trip in"),
        ("route --export routes.xlsx", "ends in .csv or .geojson"),
        ("discover --constraints words.txt", "not valid JSON"),
        ("train --epsilon 2", "between 0 and 1"),
        ("report --show 999", "no trip 999"),
        ("report --output words.txt", "will not replace"),
    ],
)
def test_a_refusal_names_its_cause(capsys, tmp_path, monkeypatch, words, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").touch()
    (tmp_path / "words.txt").write_text("Dear reader\n")
    assert main([*words.split(), "--json"]) == 2
    out, err = capsys.readouterr()
    assert out == "" and cause in err
    assert (tmp_path / "words.txt").read_text() == "Dear reader\n"
