import io
import json
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

from qcogni.agents.agent import Agent
from qcogni.city import snapshots
from qcogni.errors import InputError
from qcogni.files import SAMPLE
from qcogni.routing.drives import drive
from qcogni.storage.project import open_project, open_uploaded, project_bytes, save_project
from qcogni.study.choices import Choices
from qcogni.study.data import SECOND_MAP, Data
from qcogni.study.study import Study
from tests.city import toy_city

KEPT = Path(__file__).with_name("version-1.qcogni")


def routes(study):
    drives = drive(study.agent(), study.street_env, study.street_env.world.starts)
    return [study.streets.node_ids[driven.route].tolist() for driven in drives]


@pytest.fixture
def no_training(monkeypatch):
    return lambda: monkeypatch.setattr(Agent, "train", lambda *_, **__: pytest.fail("It trained again."))


@pytest.fixture(scope="module")
def content(edited, run):
    return project_bytes(Study(edited), (run,))


def altered(content, member, change):
    """The project with one member changed. ``change`` takes and returns its JSON value or its array."""
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(packed, "w") as new:
        for name in old.namelist():
            if name != member:
                new.writestr(name, old.read(name))
            elif name.endswith(".json"):
                new.writestr(name, json.dumps(change(json.loads(old.read(name)))))
            else:
                with new.open(name, "w") as array:
                    np.save(array, change(np.load(old.open(name))))
    return packed.getvalue()


def opened(content):
    return open_uploaded("theirs.qcogni", io.BytesIO(content))


def test_everything_comes_back_with_the_same_routes(content, edited, run, no_training):
    before = routes(Study(edited))
    no_training()
    work = opened(content)
    assert (work.choices, work.remarks) == (edited, ())
    assert work.study().agent() is not Study(edited).agent()
    assert routes(work.study()) == before
    [again] = work.runs
    assert again.basis == run.basis == work.study().basis("taxi")
    for ours, theirs in zip(run.trials, again.trials, strict=True):
        assert ours.episodes.tolist() == theirs.episodes.tolist() and ours.score == theirs.score


def test_the_saved_agent_gives_way_when_its_basis_changes(content):
    work = opened(content)
    assert replace(work, choices=replace(work.choices, seed=4)).study().agent().seed == 4


def test_it_opens_elsewhere_after_its_sources_have_gone(tmp_path, monkeypatch, no_training):
    sources = tmp_path / "private folder"
    sources.mkdir()
    nx.write_graphml(toy_city.graph(), sources / "toy.graphml")
    toy_city.month().to_parquet(sources / "month.parquet")
    (sources / "zones.zip").write_bytes(toy_city.zones_zip())
    weather = shutil.copy(SAMPLE / "weather.csv", sources)
    data = Data(str(sources / "toy.graphml"), (str(sources / "month.parquet"),), str(sources / "zones.zip"))
    study = Study(Choices(data, weather=weather))
    file = tmp_path / "sent.qcogni"
    save_project(file, study)
    before, zones = routes(study), data.load_zones()
    with zipfile.ZipFile(file) as archive:
        assert not any(b"private folder" in archive.read(name) for name in archive.namelist())

    shutil.rmtree(sources)
    monkeypatch.setenv("QCOGNI_HOME", str(tmp_path / "another computer"))
    no_training()
    work = open_project(file)
    file.unlink()
    again = work.study()
    assert routes(again) == before and len(before) == 279
    assert again.trips.table.equals(study.trips.table) and again.trips.dropped == study.trips.dropped
    assert again.choices.data.describe_trips(again.trips) == "NYC TLC records in month.parquet"
    assert again.choices.data.load_zones().geometries == zones.geometries
    assert Path(again.choices.weather).read_bytes() == (SAMPLE / "weather.csv").read_bytes()
    assert routes(opened(project_bytes(again)).study()) == before
    assert replace(again.choices.data, map=None).load_trips(0).kept == 0


def test_random_trips_stay_labelled():
    study = Study(Choices(Data(str(SECOND_MAP), random_trips=20)))
    again = opened(project_bytes(study)).study()
    assert routes(again) == routes(study) and again.streets.names == study.streets.names
    assert "not real trips" in again.choices.data.describe_trips(again.trips)


def test_constraints_are_saved_even_if_the_data_is_missing(edited, tmp_path):
    work = opened(project_bytes(Study(replace(edited, data=Data(str(tmp_path / "gone.graphml"))))))
    assert (work.choices.knowledge, work.choices.data) == (edited.knowledge, Data())
    assert "bundled sample is in use" in work.remarks[0]


def test_the_kept_file_of_version_1_still_opens(edited, no_training):
    no_training()
    work = open_project(KEPT)
    assert (work.choices, work.remarks) == (edited, ())
    assert [trial.kind for trial in work.runs[0].trials] == ["qcogni", "q-learning"]
    study = work.study()
    graph = nx.read_graphml(SAMPLE / "astoria_skeleton.graphml", node_type=int, force_multigraph=True)
    for *_, street in graph.edges(data=True):
        street["length"] = float(street["length"])
    assert len(routes(study)) == study.trips.kept > 10
    for route in routes(study):
        shortest = nx.shortest_path_length(graph, route[0], route[-1], "length")
        assert nx.path_weight(graph, route, "length") == pytest.approx(shortest)


def choosing(**changes):
    return lambda manifest: manifest | {"choices": manifest["choices"] | changes}


@pytest.mark.parametrize(
    ("member", "change", "message"),
    [
        ("project.json", lambda m: m | {"version": 2, "choices": 0}, "newer Q-Cogni, in format version 2"),
        ("project.json", lambda m: m | {"format": "other"}, "not a Q-Cogni project"),
        ("project.json", choosing(data={"map": str(SECOND_MAP)}), "names files outside itself"),
        ("project.json", choosing(weather="weather.csv"), "names files outside itself"),
        ("project.json", choosing(graph_from="os:getcwd"), "unknown source"),
        ("project.json", choosing(walk_steps=10**12), "walk_steps is not between"),
        ("project.json", choosing(seed="three"), "Expected `int`.*seed"),
        ("project.json", choosing(settings={"epsilon": 7}), "epsilon must be between"),
        ("project.json", choosing(trip_filter={"hours": [9, 99]}), "hours"),
        ("map/head.npy", lambda a: a + 1, "street ends"),
        ("map/tail.npy", lambda a: a[:-1], "its streets"),
        ("map/length_m.npy", lambda a: -a, "street lengths"),
        ("map/lon.npy", lambda a: a * np.nan, "positions"),
        ("map/lat.npy", lambda a: a.astype(object), "damaged.*[Oo]bject arrays"),
        ("map/point_counts.npy", lambda a: a + 1, "street shapes"),
        ("trips/origin.npy", lambda a: -a, "trip ends"),
        ("trips/destination.npy", lambda a: a.astype(float), "trips/destination"),
        ("trips.json", lambda t: t | {"rows": 1}, "counts of rows"),
        ("trips.json", lambda t: t | {"map": "another"}, "trips are not on its map"),
        ("runs/0.npy", lambda a: a[:-1], "training run is damaged"),
        ("agent.json", lambda a: a | {"arrays": {}}, "agent"),
    ],
)
def test_a_file_that_cannot_be_right_is_refused(content, member, change, message):
    with pytest.raises(InputError, match=message):
        opened(altered(content, member, change))


def test_an_agent_that_points_off_the_map_is_refused(content):
    arrays = json.loads(zipfile.ZipFile(io.BytesIO(content)).read("agent.json"))["arrays"]
    [member] = [member for name, member in arrays.items() if "successor" in name]
    with pytest.raises(InputError, match="agent"):
        opened(altered(content, f"{member}.npy", lambda a: a + 10_000))


def test_damage_anywhere_is_refused_or_harmless(content, edited):
    rng, refused = np.random.default_rng(0), 0
    for at in [*rng.integers(len(content), size=40), *(len(content) - rng.integers(1, 3000, 40))]:
        with pytest.raises(InputError):
            opened(content[:at])
        try:
            work = opened(content[:at] + bytes([content[at] ^ 0x55]) + content[at + 1 :])
        except InputError:
            refused += 1
        else:
            assert (work.choices, work.remarks, len(work.runs)) == (edited, (), 1)
    assert refused > 40


def test_other_kinds_of_file(monkeypatch, content):
    for wrong, message in (
        (b"", "is empty"),
        (b"a,b\n1,2\n", "not a Q-Cogni project"),
        (toy_city.zones_zip(), "a zip archive, but not"),
    ):
        with pytest.raises(InputError, match=message):
            opened(wrong)
    monkeypatch.setattr(snapshots, "MAX_PROJECT_BYTES", 1000)
    with pytest.raises(InputError, match="the limit for a project"):
        opened(content)


def test_names_in_it_and_of_it_write_nothing_elsewhere(content, tmp_path, qcogni_home):
    packed = io.BytesIO(content)
    with zipfile.ZipFile(packed, "a") as archive:
        archive.writestr("../../../escaped.txt", "x")
    open_uploaded("../../../escaped", packed)
    [file] = filter(Path.is_file, tmp_path.rglob("*"))
    assert file.parent.parent == qcogni_home / "uploads"


def test_a_kill_during_a_save_leaves_the_previous_file(content, tmp_path):
    file = tmp_path / "work.qcogni"
    file.write_bytes(content)
    script = """
import sys
from qcogni.storage import project

class Members(dict):
    def items(self):
        yield "half", bytes(1000)
        print(flush=True)
        sys.stdin.read()

project._members = lambda *_: Members()
project.save_project(sys.argv[1], None)
"""
    with subprocess.Popen([sys.executable, "-c", script, file], stdin=-1, stdout=-1) as saver:
        assert saver.stdout.readline()
        saver.kill()
    assert len(list(tmp_path.rglob("work.qcogni"))) == 2  # it was caught in the act
    assert file.read_bytes() == content
