"""The real CausalNex as a second discovery engine.

CausalNex pins an old Python, an old NumPy and torch, but its ``from_pandas`` needs none of them. So it is
installed alone, in a folder of its own, and runs in a subprocess on the app's own libraries.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from qcogni import files
from qcogni.causal import notears
from qcogni.causal.constraints import Constraints
from qcogni.causal.patterns import Patterns
from qcogni.causal.problem import Problem
from qcogni.causal.structure import Structure, Weights
from qcogni.errors import InputError

VERSION = "0.12.2"
#: Its weights are least-squares coefficients, far smaller than the log odds of the default loss.
DEFAULT_THRESHOLD = notears.DEFAULT_THRESHOLD["least-squares"]
DEADLINE_S = 120.0

_INSTALL_DEADLINE_S = 300.0
_WORKER = Path(__file__).with_name("causalnex_worker.py")
#: Written last, once a trial fit has passed. A folder without it is not an installation.
_VERIFIED = "verified"


class NotInstalled(InputError):
    """A fit was asked for before `install`."""


def folder() -> Path:
    """Where CausalNex is, or would be, installed."""
    return files.home() / "engines" / f"causalnex-{VERSION}"


def is_installed() -> bool:
    return (folder() / _VERIFIED).is_file()


def install(progress: Callable[[str], object] = lambda message: None) -> Path:
    """Download CausalNex with pip, unless it is there already. ``progress`` is told of each stage."""
    target = folder()
    if is_installed():
        progress(f"CausalNex {VERSION} is already installed in {target}.")
        return target
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".partial-") as scratch:
            staged = Path(scratch) / target.name
            progress(f"Downloading CausalNex {VERSION}, without its dependencies.")
            pip = ["-m", "pip", "install", "--quiet", "--no-input", "--disable-pip-version-check"]
            alone = ["--no-user", "--no-deps", "--ignore-requires-python", "--only-binary=:all:"]
            package = ["--target", str(staged), f"causalnex=={VERSION}"]
            _python([*pip, *alone, *package], "", _INSTALL_DEADLINE_S, "Installing CausalNex")
            progress("Checking it with a small fit.")
            _fit(staged, {"rows": [[0, 0], [1, 1]], "counts": [1, 1], "tabu_edges": [[1, 0]]}, DEADLINE_S)
            (staged / _VERIFIED).touch()
            if not is_installed():  # another process may have finished first
                shutil.rmtree(target, ignore_errors=True)
                staged.rename(target)
    except OSError as error:
        if not is_installed():
            raise InputError(
                f"CausalNex cannot be installed in {target.parent}: {error.strerror}."
            ) from error
    progress(f"CausalNex {VERSION} is installed in {target}.")
    return target


def cannot_express(constraints: Constraints, label: Callable[[str], str] = str) -> tuple[str, ...]:
    """A sentence for each of these constraints that CausalNex has no way to state, and what is done instead.

    Tiers are not among them: they become the equivalent tabu edges.
    """
    return tuple(
        f"CausalNex cannot require {label(cause)} → {label(effect)}. It is fitted with the reverse forbidden, "
        "and the edge is kept afterwards whatever its weight."
        for cause, effect in constraints.required_edges
    )


def discover(patterns: Patterns, constraints: Constraints, *, deadline_s: float = DEADLINE_S) -> Structure:
    """A DAG that obeys the constraints, cut at their threshold. See ``DEFAULT_THRESHOLD`` for its scale."""
    return fit_weights(patterns, constraints, deadline_s=deadline_s).structure(constraints.w_threshold)


def fit_weights(patterns: Patterns, constraints: Constraints, *, deadline_s: float = DEADLINE_S) -> Weights:
    """CausalNex's weights, less the weakest edge of any cycle. ``fit_seconds`` is ``from_pandas`` alone."""
    problem = Problem.of(patterns, constraints)
    if not is_installed():
        raise NotInstalled("CausalNex is not installed. The command qcogni install-causalnex installs it.")
    request = {
        "rows": problem.columns.tolist(),
        "counts": patterns.counts.tolist(),
        "tabu_edges": np.argwhere(~problem.per_column(problem.allowed)).tolist(),
    }
    reply = _fit(folder(), request, deadline_s)
    coefficients = np.zeros((problem.columns.shape[1],) * 2)
    for cause, effect, weight in reply["edges"]:
        coefficients[cause, effect] = weight
    weights = problem.per_variable(coefficients)
    weights[~problem.acyclic(weights)] = 0.0
    return Weights(patterns.names, weights, problem.required, reply["converged"], reply["seconds"])


def _fit(package: Path, request: dict[str, Any], deadline_s: float) -> Any:
    advice = " It is slow on many rows with few constraints: use fewer rows, or add tiers or tabu edges."
    # -P keeps this folder off the worker's path, where this module would hide the real package.
    arguments = ["-P", str(_WORKER), str(package), str(deadline_s)]
    return json.loads(_python(arguments, json.dumps(request), deadline_s, "The CausalNex fit", advice))


def _python(arguments: list[str], stdin: str, deadline_s: float, job: str, when_late: str = "") -> str:
    """Run the app's own interpreter and return what it prints."""
    try:
        done = subprocess.run(
            [sys.executable, *arguments],
            input=stdin,
            capture_output=True,
            errors="replace",
            timeout=deadline_s,
        )
    except subprocess.TimeoutExpired:
        raise InputError(f"{job} was stopped at its deadline of {deadline_s:g} s.{when_late}") from None
    if done.returncode:
        lines = done.stderr.strip().splitlines() or [f"exit status {done.returncode}"]
        raise InputError(f"{job} failed: {lines[-1]}")
    return done.stdout
