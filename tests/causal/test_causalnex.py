import importlib.util
import json
import os
from dataclasses import replace

import networkx as nx
import pytest

from qcogni.causal import causalnex, notears
from qcogni.causal.constraints import Constraints
from qcogni.cli import main
from qcogni.errors import InputError


@pytest.fixture(scope="session")
def installation(tmp_path_factory):
    home = tmp_path_factory.mktemp("causalnex")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("QCOGNI_HOME", str(home))
        try:
            causalnex.install()
        except InputError as error:
            if "CI" in os.environ:
                raise
            pytest.skip(f"needs to download CausalNex. {error}")
    return home


@pytest.fixture
def installed(installation, qcogni_home, monkeypatch):
    monkeypatch.setenv("QCOGNI_HOME", str(installation))


def test_it_is_installed_alone_and_only_once(installed):
    assert {path.name.split("-")[0] for path in causalnex.folder().iterdir()} == {"causalnex", "verified"}
    assert importlib.util.find_spec("causalnex") is None
    said = []
    causalnex.install(said.append)
    assert len(said) == 1 and "already installed" in said[0]


@pytest.mark.parametrize(
    "edit",
    [{}, {"tabu_edges": (("take", "taken"),), "tabu_parent_nodes": ("taken", "there")}],
    ids=["time order", "with tabus"],
)
def test_our_least_squares_loss_gives_its_weights(installed, gates, time_order, edit):
    constraints = replace(time_order, **edit)
    theirs = causalnex.fit_weights(gates(), constraints)
    ours = notears.fit_weights(gates(), constraints, loss="least-squares")
    assert abs(theirs.matrix).max() > 0.1
    assert ours.matrix == pytest.approx(theirs.matrix, abs=2e-3)
    assert theirs.converged


def test_its_result_is_a_dag_that_obeys_even_what_it_cannot_express(installed, weather):
    constraints = Constraints(
        required_edges=(("coin", "rain"),), tabu_child_nodes=("season",), tabu_parent_nodes=("slow",)
    )
    weights = causalnex.fit_weights(weather, constraints)
    pairs = weights.structure(0).pairs
    assert nx.is_directed_acyclic_graph(nx.DiGraph(list(pairs)))
    assert ("season", "slow") in pairs
    assert not any(effect == "season" or cause == "slow" for cause, effect in pairs)
    assert weights.structure(10).pairs == {("coin", "rain")}


def test_only_required_edges_are_beyond_it(time_order):
    assert causalnex.cannot_express(time_order) == ()
    (sentence,) = causalnex.cannot_express(replace(time_order, required_edges=(("up", "done"),)))
    assert "up → done" in sentence


def test_a_slow_fit_is_stopped(installed, gates):
    with pytest.raises(InputError, match=r"deadline of 0\.05 s"):
        causalnex.discover(gates(), Constraints(), deadline_s=0.05)


def test_a_folder_left_by_a_cut_install_is_not_trusted(weather):
    (causalnex.folder() / "causalnex").mkdir(parents=True)
    with pytest.raises(InputError, match="qcogni install-causalnex"):
        causalnex.discover(weather, Constraints())


def test_a_failed_download_is_named_and_leaves_nothing(monkeypatch):
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.delenv("PIP_FIND_LINKS", raising=False)
    with pytest.raises(InputError, match=r"Installing CausalNex failed.*No matching distribution"):
        causalnex.install()
    assert list(causalnex.folder().parent.iterdir()) == []


def test_the_command_line_gives_either_engines_edges(installed, capsys):
    def discovered(*flags):
        assert main(["discover", "--env", "taxi", "--json", *flags]) == 0
        edges = json.loads(capsys.readouterr().out)["edges"]
        return {
            (edge["cause"], edge["effect"]): edge["weight"] for edge in edges if abs(edge["weight"]) > 0.03
        }

    assert discovered("--engine", "causalnex") == pytest.approx(
        discovered("--loss", "least-squares"), abs=2e-3
    )
    assert len(discovered()) == 5 < len(discovered("--preset", "none"))
    assert main(["discover", "--engine", "causalnex", "--loss", "logistic"]) == 2
    assert main(["install-causalnex", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["folder"] == str(causalnex.folder())
