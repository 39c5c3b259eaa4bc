import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import qcogni
from qcogni.cli import main
from qcogni.envs import registry
from qcogni.study.study import Study

DOC = (Path(__file__).parents[2] / "docs/environments.md").read_text()
CODE = re.findall(r"```python\n(.*?)```", DOC, re.S)


@pytest.fixture(autouse=True)
def own_registry(monkeypatch):
    monkeypatch.setattr(registry, "_entries", dict(registry._entries))


def test_the_docs_examples_print_what_they_say_and_reach_the_study_and_the_command_line(
    tmp_path, monkeypatch, capsys
):
    (tmp_path / "my_env.py").write_text("\n".join(CODE))
    monkeypatch.setenv("QCOGNI_ENVS", str(tmp_path / "my_env.py"))
    assert main(["train", "--env", "my-taxi", "--episodes", "5", "--json"]) == 0
    printed = capsys.readouterr()
    assert len(json.loads(printed.out)["returns"]) == 5  # what the file prints stays out of the JSON
    assert printed.err.startswith("".join(re.findall(r"```text\n(.*?)```", DOC, re.S)))

    study = Study()
    assert study.sources["my-taxi"] == "My rainy taxi"
    assert ("dropoff", "delivered") in study.structure("my-taxi").pairs


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "does not exist"),
        ("", "is empty"),
        ("def broken(:", "mine.py, in QCOGNI_ENVS, failed. SyntaxError"),
        ("raise SystemExit(3)", "failed. SystemExit"),
        ("import qcogni", "never calls qcogni.register"),
        ("import qcogni; qcogni.register('taxi', None)", "belongs to one of Q-Cogni's own"),
        ("import qcogni; qcogni.register('My Env', None)", "lower-case letters"),
        (
            "import qcogni, gymnasium; qcogni.register('a', gymnasium.make('Taxi-v4'))",
            "Register a qcogni.Described",
        ),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, monkeypatch, capsys, text, message):
    if text is not None:
        (tmp_path / "mine.py").write_text(text)
    monkeypatch.setenv("QCOGNI_ENVS", os.pathsep + str(tmp_path / "mine.py"))
    assert main(["discover", "--env", "mine"]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--env trips", "no environment called 'trips'"),
        ("--env rainy-taxi --structure-from taxi", "discovers its own"),
        ("--env rainy-taxi --agent ppo", "PPO trains only in"),
        ("--env taxi --agent ppo --epsilon 0.5", "has its own settings"),
        ("--env taxi --initial-value nan", "initial_value must be"),
    ],
)
def test_train_refuses_what_it_cannot_do(capsys, flags, message):
    assert main(["train", *flags.split()]) == 2
    assert message in capsys.readouterr().err


def test_without_minigrid_door_key_is_not_offered(capsys):
    registry._entries.pop("doorkey", None)
    assert "doorkey" not in Study().sources
    assert main(["train", "--env", "doorkey"]) == 2
    assert "needs MiniGrid" in capsys.readouterr().err


def test_public_names_load_only_when_used():
    assert [getattr(qcogni, name).__name__ for name in qcogni.__all__] == qcogni.__all__
    assert not hasattr(qcogni, "nothing")
    code = "import sys, qcogni.cli; print({'numpy', 'numba', 'gymnasium'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
