"""Imports point one way, and the command line starts without the heavy ones."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "qcogni"
#: Each may import only from those after it.
LAYERS = [
    "__main__", "cli", "ui", "commands", "experiments", "report", "storage", "study", "traffic", "pipeline",
    "routing", "agents", "causal", "envs", "city", "compiled", "files", "palette", "words", "errors",
]  # fmt: skip
FILES = [file for file in sorted(PACKAGE.rglob("*.py")) if file != PACKAGE / "__init__.py"]


def layer(file):
    return file.relative_to(PACKAGE).parts[0].removesuffix(".py")


def imported(file):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{file} has a relative import"
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_imports_point_down():
    upward = [
        f"{file.relative_to(PACKAGE)} imports {'.'.join(name)}"
        for file in FILES
        for name in imported(file)
        if name[0] == "qcogni" and LAYERS.index(name[1]) < LAYERS.index(layer(file))
    ]
    assert upward == []


def test_only_the_interface_imports_streamlit():
    assert {layer(file) for file in FILES for name in imported(file) if name[0] == "streamlit"} == {"ui"}


@pytest.mark.parametrize(("part", "hidden"), [("causal", {"envs", "city"}), ("agents", {"city"})])
def test_a_part_knows_nothing_of_taxis_or_maps(part, hidden):
    used = {
        name[1] for file in FILES if layer(file) == part for name in imported(file) if name[0] == "qcogni"
    }
    assert used and not used & hidden


def test_help_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "qcogni", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    loaded = {line.split("|")[-1].strip().split(".")[0] for line in done.stderr.splitlines()}
    assert "qcogni" in loaded and "reproduce" in done.stdout
    assert not loaded & {"numpy", "pandas", "numba", "scipy", "streamlit", "gymnasium", "duckdb", "torch"}
